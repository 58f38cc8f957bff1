package sim

import (
	"fmt"
	"slices"
	"time"
)

// watch waits outside the bubble for the run to end.
//
// Go does not count a wait for a mutex as idle. If the holder is asleep, or is held
// by a suspend, the bubble's time stands still for ever, and only a stack dump shows it.
// A dump is slow, so the looks grow rarer, and are skipped while the clock is in use.
func (r *bubbleRun) watch(ended <-chan error) (outcome, error) {
	start := time.Now()
	var lastCalls int64
	var jammedSince time.Time
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		select {
		case crash := <-ended:
			if result := r.result.Load(); result != nil {
				return result.outcome, result.err
			}
			return outcome{}, crash
		case <-time.After(pause):
		}
		b := r.begun.Load()
		if b == nil {
			continue
		}
		if time.Since(start) > r.patience {
			return outcome{}, fmt.Errorf("%w\n%s", errHung, describe(goroutinesOf(b.name)))
		}
		if calls := b.clock.usage.calls.Load(); calls != lastCalls {
			lastCalls, jammedSince = calls, time.Time{}
			continue
		}
		list := goroutinesOf(b.name)
		switch {
		case !jammed(list):
			jammedSince = time.Time{}
		case jammedSince.IsZero():
			jammedSince = time.Now()
		default:
			if result := r.judgeJam(b, list, time.Since(jammedSince)); result != nil {
				r.unjam(b, ended)
				return result.outcome, result.err
			}
		}
	}
}

// judgeJam returns nil while the mutex may just be held by a goroutine outside the
// bubble. The more that a mistake would cost, the longer it waits.
func (r *bubbleRun) judgeJam(b *beginning, list []goroutine, lasted time.Duration) *result {
	if result := r.result.Load(); result != nil {
		return result
	}
	switch {
	case len(r.scenario.Faults) == 0 && lasted < 2*time.Second: // this run decides the whole hunt
		return nil
	case slices.ContainsFunc(list, goroutine.mayWaitForTime) || b.clock.hasWaits():
		return r.conclude(b.clock, outcome{setAside: errJammed, goroutines: describe(list)})
	case lasted < 200*time.Millisecond:
		return nil
	}
	return r.conclude(b.clock, deadlock(describe(list)))
}

// unjam lets the goroutines that a suspend holds go on, so that the run can end and
// give up its mutexes. Without the patch there is no way into a bubble.
func (r *bubbleRun) unjam(b *beginning, ended <-chan error) {
	if b.door == nil || b.clock.held.Load() == 0 {
		return
	}
	b.door(func() { r.release(b.clock) })
	select {
	case <-ended:
	case <-time.After(time.Second):
	}
}
