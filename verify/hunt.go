package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

// HuntOptions say how long [Hunt] goes on. With neither Runs nor For, that is
// until it finds something or is cancelled.
type HuntOptions struct {
	Seed     uint64
	Runs     int64
	For      time.Duration    // of real time, and at least one run; shrinking is not counted
	Workers  int              // default GOMAXPROCS
	Progress func(runs int64) // called after each scenario that passes, never by two goroutines at once
	Choice   scenario.Choice  // which faults, on what machine
}

// A Finding is the outcome of a hunt.
type Finding struct {
	Runs     int64             // how many scenarios were drawn, up to the one that failed
	Failure  error             // what check says of Scenario; nil if nothing was found
	Scenario scenario.Scenario // shrunk

	// Judged is how many of the runs held or broke each property that was
	// checked. Only [Subject.Hunt] can know it.
	Judged map[Property]int64
}

// Hunt draws scenarios from a seed until check fails or panics on one, and
// shrinks that. The function must be safe for concurrent use. If it depends on
// the scenario alone, a seed gives the same finding for any number of workers.
//
// Cancelling ctx is no error: a failure is returned as far as it was shrunk. The
// only error is an [ErrNoVerdict]: one from check, with the scenario that gave
// it, or an [ErrNotJudged] if check returned that for every scenario.
func Hunt(ctx context.Context, check func(scenario.Scenario) error, opts HuntOptions) (Finding, error) {
	return search(ctx, func(s scenario.Scenario) (Verdict, error) { return Verdict{}, check(s) }, opts)
}

// Hunt is the function [Hunt] for a timer. It leaves out the faults of clocks
// that the timer never reads, unless they were chosen by name, and counts what
// was judged. If nothing is found, and one of the subject's Properties never
// applied, the error is an [ErrNotJudged].
func (sub Subject) Hunt(ctx context.Context, opts HuntOptions) (Finding, error) {
	// A timer that cannot be run fails again in the hunt, which then has a scenario to show.
	if unread, err := sub.Unread(); err == nil {
		opts.Choice = opts.Choice.Without(unread...)
	}
	found, err := search(ctx, func(s scenario.Scenario) (Verdict, error) {
		verdict, err := Run(sub, s, nil)
		return verdict, cmp.Or(err, verdict.conclusion())
	}, opts)
	for _, p := range sub.Properties {
		if err == nil && found.Failure == nil && found.Runs > 0 && found.Judged[p] == 0 {
			err = fmt.Errorf("%w: %s applied in none of the %d scenarios", ErrNotJudged, p, found.Runs)
		}
	}
	return found, err
}

// Unread returns the clocks that the timer does not read, in short runs with
// leaps both ways, an idle gap and a reset. Any error is an [ErrNoVerdict].
func (sub Subject) Unread() ([]faults.Clock, error) {
	s := scenario.Scenario{
		Machine: source.Machine{Uptime: time.Hour},
		Reads:   scenario.Reads{Every: time.Millisecond, Burst: 300, Idle: time.Minute, For: 61 * time.Second, Resets: []time.Duration{time.Minute}},
		Faults:  []faults.Fault{faults.Leap{At: 100 * time.Millisecond, By: time.Second}, faults.Leap{At: 200 * time.Millisecond, By: -2 * time.Second}},
	}
	_, asked, err := simulate(sub, s, nil)
	if err == nil {
		// A timer may choose its clocks by the machine. If it cannot run on this one, a hunt will say so.
		s.Machine.TickPeriod, s.Machine.Frequency, s.Machine.CounterBits = 1, 32_768, 32
		_, elsewhere, _ := simulate(sub, s, nil)
		asked |= elsewhere
	}
	return slices.DeleteFunc([]faults.Clock{faults.Counter, faults.Tick, faults.Wall}, asked.has), err
}

func search(ctx context.Context, run func(scenario.Scenario) (Verdict, error), opts HuntOptions) (Finding, error) {
	h := hunt{run: run, opts: opts, began: time.Now(), end: math.MaxInt64, finished: map[int64]outcome{}}
	if opts.Runs > 0 {
		h.end = opts.Runs
	}
	if opts.Workers <= 0 {
		opts.Workers = runtime.GOMAXPROCS(0)
	}
	var workers sync.WaitGroup
	for range opts.Workers {
		workers.Go(func() { h.work(ctx) })
	}
	workers.Wait()

	found := Finding{Runs: h.counted, Judged: h.judged}
	switch {
	case h.failure == nil && h.passed == 0:
		return found, h.notJudged
	case h.failure == nil, ctx.Err() != nil && errors.Is(h.failure, ErrNoVerdict):
		return found, nil
	case errors.Is(h.failure, ErrNoVerdict):
		found.Scenario = h.draw(h.end)
		return found, h.failure
	}
	check := func(s scenario.Scenario) error {
		_, err := run(s)
		return err
	}
	found.Scenario, found.Failure = shrink(ctx, check, opts.Choice, h.draw(h.end), h.failure)
	return found, nil
}

type hunt struct {
	run   func(scenario.Scenario) (Verdict, error)
	opts  HuntOptions
	began time.Time

	mu       sync.Mutex
	next     int64
	end      int64 // the first run not to be drawn, or the lowest that has failed
	failure  error
	finished map[int64]outcome // but not yet counted

	counted, passed int64
	judged          map[Property]int64
	notJudged       error // the first
}

type outcome struct {
	verdict Verdict
	err     error
}

// plainRuns keep to the widths of a PC's clocks. Few timers expect a narrow counter, and that
// finding would otherwise hide those that any PC can show.
const plainRuns = 500

func (h *hunt) draw(run int64) scenario.Scenario {
	s := h.opts.Choice.Random(arith.Mix(h.opts.Seed, uint64(run)))
	if run < plainRuns {
		if s.Machine.CounterBits = 0; s.Machine.TickBits < 32 {
			s.Machine.TickBits = 0
		}
		s = h.opts.Choice.Apply(s)
	}
	s.Name = fmt.Sprintf("seed-%d-run-%d", h.opts.Seed, run+1)
	return s
}

// work takes runs in order and finishes each, so that the lowest one to fail is
// always found, whichever worker is quickest.
func (h *hunt) work(ctx context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.next < h.end && ctx.Err() == nil && !h.outOfTime() {
		run := h.next
		h.next++
		h.mu.Unlock()
		var o outcome
		o.err = attempt(func(s scenario.Scenario) (err error) {
			o.verdict, err = h.run(s)
			return err
		}, h.draw(run))
		h.mu.Lock()
		if o.err != nil && !errors.Is(o.err, ErrNotJudged) && run < h.end {
			h.end, h.failure = run, o.err
		}
		h.finished[run] = o
		h.count()
	}
}

// outOfTime is never true before the first run: a hunt of none would look like a pass.
func (h *hunt) outOfTime() bool {
	return h.next > 0 && h.opts.For > 0 && time.Since(h.began) >= h.opts.For
}

// count takes in finished runs in order, and none past the one that failed, so
// that the figures do not depend on the workers.
func (h *hunt) count() {
	for o, ok := h.finished[h.counted]; ok && h.counted <= h.end; o, ok = h.finished[h.counted] {
		delete(h.finished, h.counted)
		h.counted++
		for _, r := range o.verdict.Results {
			h.countResult(r)
		}
		switch {
		case o.err == nil:
			h.passed++
		case errors.Is(o.err, ErrNotJudged):
			h.notJudged = cmp.Or(h.notJudged, o.err)
		default:
			return
		}
		if h.opts.Progress != nil {
			h.opts.Progress(h.counted)
		}
	}
}

func (h *hunt) countResult(r Result) {
	if h.judged == nil {
		h.judged = map[Property]int64{}
	}
	if r.judged() {
		h.judged[r.Property]++
	} else if r.Status != NotChecked {
		h.judged[r.Property] += 0 // so that it is listed
	}
}

func attempt(check func(scenario.Scenario) error, s scenario.Scenario) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return check(s)
}
