package sim

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"
)

// watch waits outside the bubble for the run to end.
//
// Go does not count a wait for a mutex as idle. If the holder is asleep, or is held
// by a suspend, the bubble's time stands still for ever: it is jammed.
func (r *bubbleRun) watch(ended <-chan error) (outcome, error) {
	start := time.Now()
	var w watcher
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
		list, lasted := w.look(b)
		if lasted == 0 {
			continue
		}
		if result := r.judgeJam(b, list, lasted); result != nil {
			r.unjam(b, ended)
			return result.outcome, result.err
		}
	}
}

// A watcher remembers its last looks at a bubble.
type watcher struct {
	calls       int64
	stillSince  time.Time // the clock has not been called since then
	jammedSince time.Time
}

// look returns for how long the bubble has been seen to be jammed, if at all.
//
// A stack dump shows a jam, but takes time for every goroutine that earlier runs have
// left behind. Once those are many it is put off, and a jam behind a suspend is known
// without it, by the whole process having nothing to do.
func (w *watcher) look(b *beginning) (list []goroutine, lasted time.Duration) {
	now := time.Now()
	if calls := b.clock.usage.calls.Load(); calls != w.calls || w.stillSince.IsZero() {
		*w = watcher{calls: calls, stillSince: now}
		return nil, 0
	}
	const dumpTimeEach = 10 * time.Microsecond
	var jam bool
	if now.Sub(w.stillSince) > time.Duration(runtime.NumGoroutine())*dumpTimeEach {
		list = goroutinesOf(b.name)
		jam = jammed(list)
	} else {
		jam = b.clock.held.Load() > 0 && processIsIdle()
	}
	switch {
	case !jam:
		w.jammedSince = time.Time{}
		return nil, 0
	case w.jammedSince.IsZero():
		w.jammedSince = now
	}
	return list, now.Sub(w.jammedSince)
}

// processIsIdle reports whether the caller is the only goroutine that can run.
func processIsIdle() bool {
	counts := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(counts)
	return counts[0].Value.Uint64()+counts[1].Value.Uint64() <= 1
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
	case b.clock.held.Load() > 0, b.clock.hasWaits(), slices.ContainsFunc(list, goroutine.mayWaitForTime):
		return r.conclude(b.clock, outcome{setAside: errJammed, goroutines: describe(list)})
	case list == nil, lasted < 200*time.Millisecond:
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
	case <-ended: //nolint:errcheck // the run has been judged
	case <-time.After(time.Second):
	}
}
