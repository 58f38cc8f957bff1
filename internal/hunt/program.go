package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tickproof/tickproof/faults"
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
	Date      time.Time      // at which it starts, unless a scenario says otherwise
	Zone      *time.Location // its local one; default UTC
	Simulated bool           // its runs cost little, and the machine's speed plays no part in them

	Faults  []string       // kinds, clocks and sets, as the user gave them
	Machine source.Machine // as the user gave it
}

// A Report is the [Result] of a hunt in a program.
type Report struct {
	Result
	Tried      Tally    // the scenarios that passed, by topic
	LeftOut    []string // each with its reason
	Machines   []string // the named ones, which alone were faulted
	OutOfReach bool     // it reads clocks, but none that the chosen faults touch

	OnCalendar bool // the finding is a date or an uptime that the hunt chose
	Failed, Of int  // how often the finding's scenario failed when it was made sure of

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

	list           []scenario.Scenario
	onGivenMachine bool // that is where it fails, so healthy runs go without it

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
	h.search.passed = func(s scenario.Scenario) { h.Tried.add(h.topic(s)) }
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
	h.home.Machine = h.Machine
	err = h.learn(ctx)
	if healthy, neverPassed := errors.AsType[*HealthyError](err); neverPassed && h.Machine != (source.Machine{}) {
		return h.blameMachine(ctx, healthy)
	}
	if err != nil {
		return err
	}
	if err := h.makePlan(ctx); err != nil {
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
		if err != nil && !errors.Is(err, ErrFlaky) {
			h.search.Scenario = failed.scenario
		}
		if err != nil || h.search.Failure != nil {
			return err
		}
	}
}

// blameMachine makes the date or the uptime that the user gave the finding, if the
// program passes without.
func (h *programHunt) blameMachine(ctx context.Context, healthy *HealthyError) error {
	failed := run{scenario: h.home, Outcome: healthy.Outcome}
	failed.scenario.Name = "given-machine"
	h.home, h.onGivenMachine = scenario.Scenario{}, true
	h.failsAlone, h.Chances, h.ByChance = false, 0, nil
	if err := h.learn(ctx); err != nil {
		return err
	}
	if err := h.investigate(ctx, failed); err != nil || h.search.Failure != nil {
		return err
	}
	return h.flaky()
}

// settleBudget makes the default cover the fixed list, and some random scenarios.
func (h *programHunt) settleBudget() {
	const (
		simulatedRuns = 1000
		leastRandom   = 20
	)
	least := int64(len(h.list)) + leastRandom
	switch b := &h.search.Budget; {
	case b.Runs > 0 || b.For > 0:
	case h.Simulated:
		b.Runs = max(simulatedRuns, least)
	case h.OutOfReach:
		b.Runs = least
	default:
		b.For, b.Least = 10*time.Second, least
	}
}

func (h *programHunt) draw(n int64) scenario.Scenario {
	if n < int64(len(h.list)) {
		return h.list[n]
	}
	return h.random(dice.Seeded(arith.Mix(h.search.Seed, uint64(n))))
}

// try counts a run as judged if it reads a clock that was set, though nothing else befell it.
func (h *programHunt) try(ctx context.Context, s scenario.Scenario, watch []timeline.Clock) (Outcome, error) {
	h.allRuns.Add(1)
	o, err := h.Try(ctx, s, watch)
	seesDate := !s.Machine.Date.IsZero() && h.isRead(faults.Wall) && (!h.named() || !h.isDated(s)) // there the leaps have to show
	seesUptime := s.Machine.Uptime != 0 && h.isRead(faults.Counter) && !h.Simulated
	o.Judged = o.Judged || seesDate || seesUptime
	return o, err
}

func (h *programHunt) enter(stage string) {
	if h.search.Progress != nil {
		h.search.Progress(Progress{Stage: stage, Runs: h.search.Result.Runs})
	}
}

// unfound says why a hunt that found nothing is no pass, if it is none.
func (h *programHunt) unfound(ctx context.Context) error {
	h.noteUntried()
	h.OutOfReach = h.OutOfReach && h.search.Judged == 0
	switch aside := h.search.SetAside; {
	case h.search.Judged > 0, h.OutOfReach && h.search.Result.Runs > 0:
		return nil
	case len(aside) > 0:
		return fmt.Errorf("nothing was tested: %d scenarios were set aside, because %s", aside[0].N, aside[0].Name)
	}
	return cmp.Or(ctx.Err(), ErrNotJudged)
}
