// Package programhunt looks for the smallest clock fault that makes a command fail.
//
// The search and the shrinking are [verify.Hunt]'s. This package adds what a real
// program needs: faults aimed at the reads of a healthy run, a limit on how long a
// run may take, and doubt. Real programs fail for reasons of their own, so a failure
// is put down to a fault only if it comes again and again with it, and never without.
package programhunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

// Options have defaults that follow from the length of a healthy run. Workers defaults to 1.
type Options struct {
	verify.HuntOptions                                // but for Progress
	Timeout            time.Duration                  // a run that takes longer has hung
	Progress           func(stage string, runs int64) // before each run of the command, never by two goroutines at once
}

// An Outcome is what a hunt learnt, whether or not it has a verdict.
type Outcome struct {
	Healthy, Timeout time.Duration
	OutOfReach       bool // the command reads clocks, but none that the chosen faults touch

	Runs, Judged int64              // scenarios drawn, and those that the command passed with a fault in force
	Scenario     *scenario.Scenario // under which it failed
	Failure      *Failure           // the finding or, with an error, the failure that left no verdict
	Warnings     []string
}

// ErrFlaky is the error for a command whose failures do not follow from the faults.
var ErrFlaky = errors.New("it is flaky")

const (
	hangFactor   = 5
	leastTimeout = time.Second
	leastHunt    = 10 * time.Second
	leastRuns    = 20 // that a hunt of the default length has time for

	// Shrinking ends after the longer of these.
	shrinkTime = 30 * time.Second
	shrinkRuns = 100
)

// Hunt runs a command under one scenario after another. An error means that there
// is no verdict. Cancelling ctx keeps a failure that has repeated.
func Hunt(ctx context.Context, argv []string, opts Options) (Outcome, error) {
	return (&hunt{trace: ptrace.Run, argv: argv, opts: opts}).run(ctx)
}

type hunt struct {
	trace func(context.Context, ptrace.Job) (ptrace.Result, error)
	argv  []string
	opts  Options

	mu          sync.Mutex
	out         Outcome
	stage       string
	commandRuns int64
	escaped     bool
	unrepeated  *Failure
	first       *Failure            // to have repeated
	tried       map[string]*Failure // see failsAlike
	shrinkEnd   time.Time
}

func (h *hunt) run(ctx context.Context) (Outcome, error) {
	h.out.Timeout, h.tried = h.opts.Timeout, map[string]*Failure{}
	err := h.search(ctx)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = errors.New("the hunt ended before any scenario had finished")
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		h.out.Failure = failure
	}
	return h.out, err
}

func (h *hunt) search(ctx context.Context) error {
	opts := h.opts.HuntOptions
	aim, err := h.learn(ctx)
	if err != nil {
		return err
	}
	opts.Choice, opts.Workers, opts.Progress = opts.Choice.Aimed(aim), max(1, opts.Workers), nil
	if opts.Runs == 0 && opts.For == 0 {
		if opts.For = max(leastHunt, leastRuns*h.out.Healthy); h.out.OutOfReach {
			opts.Runs = leastRuns
		}
	}
	h.stage = "hunting"
	hunting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	found, err := verify.Hunt(hunting, func(s scenario.Scenario) error {
		err := h.check(hunting, s)
		if _, failed := err.(*Failure); err != nil && !failed && !errors.Is(err, verify.ErrNotJudged) { //nolint:errorlint // a wrapped one is no finding
			stop(err) // shrinking would pass over it
			return verify.ErrNotJudged
		}
		return err
	}, opts)
	h.out.Runs = found.Runs

	switch failure, _ := errors.AsType[*Failure](found.Failure); {
	case hunting.Err() != nil && ctx.Err() == nil:
		return context.Cause(hunting)
	case failure != nil:
		return h.conclude(ctx, failure)
	case found.Failure != nil:
		return found.Failure
	case h.unrepeated != nil:
		if h.out.Scenario = &h.unrepeated.scenario; ctx.Err() != nil {
			return fmt.Errorf("under one scenario it %w, which had not been seen to repeat", h.unrepeated)
		}
		return fmt.Errorf("%w: under one scenario it %w, but not again", ErrFlaky, h.unrepeated)
	case h.escaped:
		return errors.New("nothing was found, but part of the command kept the real clocks")
	case h.out.Judged == 0:
		return cmp.Or(ctx.Err(), errors.New("no fault was in force at any of its reads"))
	}
	return err
}

// learn runs the command twice with no fault. The first run may fill caches, so
// the second is the one to aim at.
func (h *hunt) learn(ctx context.Context) (scenario.Aim, error) {
	watch := Reach(h.opts.Choice)
	if len(watch) == 0 {
		return scenario.Aim{}, errors.New("none of the chosen faults can be given to a real program")
	}
	h.stage = "with no fault"
	first, err := h.runHealthy(ctx, watch)
	if err != nil {
		return scenario.Aim{}, err
	}
	reached := watch
	if len(first.Reads) == 0 {
		watch = []timeline.Clock{timeline.Counter, timeline.Wall, timeline.Boot}
	}
	h.out.Healthy = first.Length
	second, err := h.runHealthy(ctx, watch)
	if err != nil {
		return scenario.Aim{}, err
	}
	aim := scenario.Aim{Wall: second.Reads[timeline.Wall], Counter: second.Reads[timeline.Counter], End: second.Length, ByRead: true}
	if len(aim.Counter) == 0 {
		aim.Counter = second.Reads[timeline.Boot]
	}
	h.out.Healthy = second.Length
	h.out.Timeout = cmp.Or(h.out.Timeout, max(leastTimeout, hangFactor*max(first.Length, second.Length)))
	if len(second.Reads) == 0 {
		return aim, errors.New("it read no clock")
	}
	h.out.OutOfReach = !slices.ContainsFunc(reached, func(c timeline.Clock) bool { return len(second.Reads[c]) > 0 })
	return aim, nil
}

// Reach returns the clocks that a choice's faults touch. Watching any other would
// slow the healthy run, and spoil the aim.
func Reach(choice scenario.Choice) (clocks []timeline.Clock) {
	const samples = 50
	reads := []time.Duration{time.Millisecond, time.Second}
	choice = choice.Aimed(scenario.Aim{Wall: reads, Counter: reads})
	for seed := range uint64(samples) {
		touched, _ := ptrace.Touched(scenario.Scenario{Faults: choice.Random(seed).Faults})
		clocks = append(clocks, touched...)
	}
	return slices.Compact(slices.Sorted(slices.Values(clocks)))
}
