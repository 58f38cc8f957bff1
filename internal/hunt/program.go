package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/dice"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

// A Program reads its own clocks: it is a command, or Go code under package sim.
type Program struct {
	Try       Try
	Suffers   timeline.Machine
	Date      time.Time // at which it starts, unless a scenario says otherwise
	Simulated bool      // its runs cost little, and the machine's speed plays no part in them

	Faults  []string       // kinds, clocks and sets, as the user gave them
	Machine source.Machine // as the user gave it
}

// A Report is the [Result] of a hunt in a program.
type Report struct {
	Result
	Length     time.Duration // of a healthy run, in true time
	OutOfReach bool          // it reads clocks, but none that the chosen faults touch

	Failed, Of int // how often the finding's scenario failed when it was made sure of

	AllRuns   int64 // of the program, in every stage
	Chances   int   // how often it failed with no scenario to blame
	ByChance  error // the first such failure
	ChanceWas scenario.Scenario
}

// Reasons for no verdict.
var (
	ErrFlaky     = errors.New("it is flaky")
	ErrNoReads   = errors.New("it read no clock")
	ErrNotJudged = errors.New("no fault was ever in force at a read of a clock, so nothing was tested")
)

type programHunt struct {
	Program
	plan
	search search
	Report

	watched []timeline.Clock
	took    time.Duration // a healthy run, in real time
	varies  bool          // two healthy runs differ
	longest time.Duration // of the healthy runs, in true time
	doubt
}

// CheckFaults returns the error that [Program.Hunt] would give for the choice of faults.
func (p Program) CheckFaults() error {
	_, err := p.selectFaults()
	return err
}

// Hunt looks for a scenario that makes the program fail. An error means that there
// is no verdict. Cancelling ctx keeps a failure that has repeated.
func (p Program) Hunt(ctx context.Context, budget Budget) (Report, error) {
	h := &programHunt{Program: p, search: search{Budget: budget}}
	h.search.try, h.search.draw = h.try, h.draw
	err := h.hunt(ctx)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = errors.New("the hunt ended before any scenario had finished")
	}
	h.Result, h.AllRuns = h.search.Result, h.allRuns.Load()
	return h.Report, err
}

func (h *programHunt) hunt(ctx context.Context) (err error) {
	h.selection, err = h.selectFaults()
	if err != nil {
		return err
	}
	h.home.Machine, h.date = h.Machine, cmp.Or(h.Machine.Date, h.Date)
	if err := h.learn(ctx); err != nil {
		return err
	}
	h.settleBudget()
	for {
		failed := h.search.untilFailure(ctx)
		if failed == nil {
			return h.unfound(ctx)
		}
		err := failed.err
		if err == nil {
			err = h.investigate(ctx, *failed)
		}
		if err != nil {
			h.search.Scenario = failed.scenario
		}
		if err != nil || h.search.Failure != nil {
			return err
		}
	}
}

// learn takes aim from two healthy runs.
func (h *programHunt) learn(ctx context.Context) error {
	h.enter("with no fault")
	h.watched = h.watch()
	first, err := h.passHealthy(ctx)
	if err != nil {
		return err
	}
	if !readsAny(first) {
		h.watched = everyClock
	}
	second, err := h.passHealthy(ctx)
	if err != nil {
		return err
	}
	if !readsAny(second) {
		return ErrNoReads
	}
	h.Length, h.end = second.Length, second.Length
	h.varies = !h.Simulated || first.Length != second.Length || !slices.Equal(first.Reads[""][timeline.Wall], second.Reads[""][timeline.Wall])
	h.targets = targetsOf(first, second, h.varies)
	h.longestSuspend = max(time.Second, arith.Times(4, min(h.end, year)))
	h.chooseDrawers()
	if len(h.drawers) == 0 {
		return errors.New("none of the chosen faults can be given to it")
	}
	h.OutOfReach = !slices.ContainsFunc(h.drawers, h.reaches)
	return nil
}

func readsAny(o Outcome) bool {
	for _, reads := range o.Reads {
		for _, times := range reads {
			if len(times) > 0 {
				return true
			}
		}
	}
	return false
}

// reaches reports whether a drawer's faults may touch a clock that is read.
func (h *programHunt) reaches(d drawer) bool {
	return d.kind == "slew" || d.kind == "suspend" || !slices.Contains(h.watched, timeline.Counter) ||
		slices.ContainsFunc(h.targets, func(t target) bool { return t.aim(d.clock).reads > 0 })
}

func (h *programHunt) settleBudget() {
	const (
		simulatedRuns = 1000
		leastRuns     = 20
	)
	switch b := &h.search.Budget; {
	case b.Runs > 0 || b.For > 0:
	case h.Simulated:
		b.Runs = simulatedRuns
	case h.OutOfReach:
		b.Runs = leastRuns
	default:
		b.For = max(10*time.Second, leastRuns*h.took)
	}
}

func (h *programHunt) draw(n int64) scenario.Scenario {
	return h.random(dice.Seeded(arith.Mix(h.search.Seed, uint64(n))))
}

func (h *programHunt) try(ctx context.Context, s scenario.Scenario, watch []timeline.Clock) (Outcome, error) {
	h.allRuns.Add(1)
	return h.Try(ctx, s, watch)
}

func (h *programHunt) enter(stage string) {
	if h.search.Progress != nil {
		h.search.Progress(Progress{Stage: stage, Runs: h.search.Result.Runs})
	}
}

// unfound says why a hunt that found nothing is no pass, if it is none.
func (h *programHunt) unfound(ctx context.Context) error {
	h.OutOfReach = h.OutOfReach && h.search.Judged == 0
	switch aside := h.search.SetAside; {
	case h.search.Judged > 0, h.OutOfReach && h.search.Result.Runs > 0:
		return nil
	case len(aside) > 0:
		return fmt.Errorf("nothing was tested: %d scenarios were set aside, because %s", aside[0].N, aside[0].Name)
	}
	return cmp.Or(ctx.Err(), ErrNotJudged)
}
