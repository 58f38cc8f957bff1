package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/hunt"
	"github.com/tickproof/tickproof/internal/timeline"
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
	return search(ctx, asJudge(check), opts)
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

// Shrink returns a smaller scenario on which check still fails, and that
// failure. A [*Violation] stays one of the same property. If s passes, it comes
// back as it is, with nil. Cancelling ctx gives the smallest so far.
func Shrink(ctx context.Context, check func(scenario.Scenario) error, s scenario.Scenario) (scenario.Scenario, error) {
	try := asJudge(check).try
	first, err := try(ctx, s, nil)
	if first.Failure == nil {
		return s, cmp.Or(err, first.SetAside)
	}
	return hunt.Shrink(ctx, try, s, first)
}

func search(ctx context.Context, j scenarioJudge, opts HuntOptions) (Finding, error) {
	budget := hunt.Budget{Seed: opts.Seed, Runs: opts.Runs, For: opts.For, Workers: opts.Workers}
	if opts.Workers <= 0 {
		budget.Workers = runtime.GOMAXPROCS(0)
	}
	if opts.Progress != nil {
		budget.Progress = func(p hunt.Progress) { opts.Progress(p.Runs) }
	}
	result, err := hunt.Timer(ctx, j.try, opts.Choice, budget)
	found := Finding{Runs: result.Runs, Failure: result.Failure, Scenario: result.Scenario}
	if result.Applied != nil {
		found.Judged = map[Property]int64{}
	}
	for property, n := range result.Applied {
		found.Judged[Property(property)] = n
	}
	if err == nil && result.Failure == nil && result.Judged == 0 {
		err = result.FirstSetAside
	}
	return found, err
}

// A scenarioJudge returns a failure, or an [ErrNoVerdict]. Its verdict may be empty.
type scenarioJudge func(scenario.Scenario) (Verdict, error)

func asJudge(check func(scenario.Scenario) error) scenarioJudge {
	return func(s scenario.Scenario) (Verdict, error) { return Verdict{}, check(s) }
}

func (j scenarioJudge) try(_ context.Context, s scenario.Scenario, _ []timeline.Clock) (o hunt.Outcome, _ error) {
	defer func() {
		if cause := recover(); cause != nil {
			o.Failure = fmt.Errorf("panic: %v", cause)
		}
	}()
	verdict, err := j(s)
	o.Applied = map[string]bool{}
	for _, r := range verdict.Results {
		if r.Status != NotChecked {
			o.Applied[string(r.Property)] = r.judged()
		}
	}
	switch {
	case errors.Is(err, ErrNotJudged):
		o.SetAside = err
	case errors.Is(err, ErrNoVerdict):
		return o, err
	default:
		o.Judged, o.Failure = true, err
	}
	if v, ok := errors.AsType[*Violation](err); ok {
		o.Way = string(v.Property)
	}
	return o, nil
}
