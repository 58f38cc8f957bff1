package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/hunt"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// Hunt fails t if a fault can make the property return an error, panic or deadlock.
// It shrinks that scenario, says how to run the test on it again, and returns it.
//
// Each run of the property has a bubble of its own, and the clock of a machine that
// suffers one scenario. The runs come one after another. The first two have no fault,
// and show when the property reads the clock, so that the faults of the others can
// fall among those reads. Hunt also fails if those runs fail, or if no fault was ever
// in force at a read.
//
// The same scenarios are tried every time. These flags of go test change that:
//
//	-tickproof.sim.runs N           try so many
//	-tickproof.sim.seed N           try others
//	-tickproof.sim.machine KEYS     start on this date, as with [Machine]
//	-tickproof.sim.inject SCENARIO  try only this one
func Hunt(t *testing.T, property func(*Clock) error, options ...Option) scenario.Scenario {
	t.Helper()
	h := newHunt(t, property, options)
	found, err := h.find()
	switch {
	case err != nil:
		t.Fatal(err)
	case found.Failure != nil && h.wantFailure:
		t.Log(h.report(found))
	case found.Failure != nil:
		t.Fatal(h.report(found))
	case h.wantFailure:
		t.Fatalf("a failure was wanted, but %s", h.report(found))
	default:
		t.Log(h.report(found))
	}
	return found.Scenario
}

type propertyHunt struct {
	settings
	t        *testing.T
	property func(*Clock) error

	healthy *outcome // the first run with no fault to pass
}

func newHunt(t *testing.T, property func(*Clock) error, options []Option) *propertyHunt {
	h := &propertyHunt{t: t, property: property}
	for _, option := range options {
		option(&h.settings)
	}
	h.runs = cmp.Or(*runsFlag, h.runs)
	return h
}

// find returns an error if it can give no verdict.
func (h *propertyHunt) find() (hunt.Report, error) {
	if h.runs < 0 {
		return hunt.Report{}, fmt.Errorf("%d is no number of runs", h.runs)
	}
	choice, err := scenario.Choose(nil, cmp.Or(*machineFlag, h.machine))
	if err != nil {
		return hunt.Report{}, err
	}
	if len(injectFlag) > 0 {
		return h.runInjected(choice)
	}
	program := hunt.Program{
		Try: h.try, Suffers: timeline.Bubble(0, bubbleStart), Date: bubbleStart, Zone: time.Local, Simulated: true,
		Faults: h.faults, Machine: choice.Apply(scenario.Scenario{}).Machine,
	}
	found, err := program.Hunt(h.t.Context(), hunt.Budget{Seed: *seedFlag, Runs: h.runs})
	return found, h.explain(found, err)
}

func (h *propertyHunt) runInjected(choice scenario.Choice) (found hunt.Report, err error) {
	injected := make([]scenario.Scenario, len(injectFlag))
	for i, name := range injectFlag {
		injected[i], err = scenario.Load(name)
		if err != nil {
			return found, err
		}
	}
	found.Runs, found.Scenario = 1, choice.Apply(scenario.Merge(injected...))
	if err := h.passWithoutInjected(choice.Apply(scenario.Scenario{})); err != nil {
		return found, h.explain(hunt.Report{}, err)
	}
	o, err := h.try(h.t.Context(), found.Scenario, nil)
	if err == nil && o.Failure == nil && !o.Judged && found.Scenario.Machine.Date.IsZero() {
		return found, hunt.ErrNotJudged
	}
	found.Failure = o.Failure
	if o.Failure == nil {
		found.Judged = 1
	}
	return found, h.explain(found, err)
}

// passWithoutInjected requires a healthy run to pass, on the given machine or else on the default one.
func (h *propertyHunt) passWithoutInjected(given scenario.Scenario) error {
	o, err := h.try(h.t.Context(), given, []timeline.Clock{timeline.Wall})
	switch {
	case err != nil:
		return err
	case o.Failure != nil && !given.Machine.Date.IsZero():
		return h.passWithoutInjected(scenario.Scenario{})
	case o.Failure != nil:
		return &hunt.HealthyError{Outcome: o}
	case len(h.healthy.reads) == 0:
		return hunt.ErrNoReads
	}
	return nil
}

// leastPatience is how long a run may take in real time.
const leastPatience = 20 * time.Second

func (h *propertyHunt) try(_ context.Context, s scenario.Scenario, watch []timeline.Clock) (hunt.Outcome, error) {
	tr := trial{scenario: s, mostCalls: 10_000_000, patience: arith.Forever, keepReads: watch != nil}
	if h.healthy != nil {
		tr.mostCalls, tr.patience = 100_000+100*h.healthy.calls, leastPatience+100*h.healthy.took
	}
	o, err := tr.run(h.t, h.property)
	if o.setAside != nil && (h.healthy == nil || len(injectFlag) > 0) {
		err = cmp.Or(err, errors.New(strings.TrimSpace(o.setAside.Error()+"\n"+o.goroutines)))
	}
	tried := hunt.Outcome{Failure: o.failure, Way: strconv.Itoa(int(o.ending)), Judged: o.faulted, SetAside: o.setAside, Length: o.length}
	if watch != nil {
		tried.Reads = map[string]hunt.Reads{"": {timeline.Wall: o.reads, timeline.Counter: o.reads}}
	}
	if h.healthy == nil && o.failure == nil {
		h.healthy = &o
	}
	return tried, err
}
