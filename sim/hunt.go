package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

// Hunt fails t if a fault can make the property return an error, panic or deadlock.
// It shrinks that scenario, says how to run the test on it again, and returns it.
//
// Each run of the property has a bubble of its own, and the clock of a machine that
// suffers one scenario. The runs come one after another. The first has no fault,
// and shows when the property reads the clock, so that the faults of the others can
// fall among those reads. Hunt also fails if that run fails, or if no fault was ever
// in force at a read. If the property installs its clock, the faults that
// [Clock.Install] refuses are left out, unless they were chosen by name.
//
// The same scenarios are tried every time. These flags of go test change that:
//
//	-tickproof.sim.runs N           try so many
//	-tickproof.sim.seed N           try others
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

type hunt struct {
	settings
	t        *testing.T
	property func(*Clock) error

	healthy outcome
	judged  int64   // runs that passed with a fault in force at a read
	ending  *ending // of the first run to fail
}

func newHunt(t *testing.T, property func(*Clock) error, options []Option) *hunt {
	h := &hunt{t: t, property: property}
	for _, option := range options {
		option(&h.settings)
	}
	h.runs = cmp.Or(*runsFlag, h.runs, 1000)
	return h
}

// find returns an error if it can give no verdict.
func (h *hunt) find() (verify.Finding, error) {
	if h.runs < 0 {
		return verify.Finding{}, fmt.Errorf("%d is no number of runs", h.runs)
	}
	choice, err := scenario.Choose(h.faults, h.machine)
	if err != nil {
		return verify.Finding{}, err
	}
	if err := h.runHealthy(choice.Apply(scenario.Scenario{})); err != nil {
		return verify.Finding{}, err
	}
	var found verify.Finding
	if len(injectFlag) > 0 {
		found, err = h.runInjected(choice)
	} else {
		found, err = verify.Hunt(h.t.Context(), h.check, verify.HuntOptions{Seed: *seedFlag, Runs: h.runs, Workers: 1, Choice: choice.Aimed(h.aim())})
	}
	switch {
	case err != nil:
		return found, fmt.Errorf("%w%s", err, h.describe(found.Scenario))
	case found.Failure == nil && h.judged == 0:
		return found, errors.New("no fault was ever in force at a read of the clock, so nothing was tested")
	case found.Failure == nil || len(injectFlag) > 0:
		return found, nil
	case len(found.Scenario.Faults) == 0:
		return found, fmt.Errorf("the property passed with no fault, and later failed with none, so it depends on more than its clock: %w", found.Failure)
	}
	return found, h.confirm(found)
}

// confirm keeps a fault from being blamed for what the property does by chance.
func (h *hunt) confirm(found verify.Finding) error {
	const tries = 10
	for range tries {
		if h.check(found.Scenario) == nil {
			return fmt.Errorf("the property both failed and passed under one scenario, so it depends on more than its clock, "+
				"such as on random numbers or the order of its goroutines: %w%s", found.Failure, h.describe(found.Scenario))
		}
	}
	return nil
}

// runHealthy runs the property with no fault, to see when it reads the clock.
func (h *hunt) runHealthy(s scenario.Scenario) (err error) {
	h.healthy, err = trial{scenario: s, mostCalls: 10_000_000, patience: arith.Forever, keepReads: true}.run(h.t, h.property)
	switch failure := cmp.Or(h.healthy.failure, h.healthy.leftOver); {
	case err != nil:
		return err
	case failure != nil:
		return fmt.Errorf("the property fails with no fault: %w", failure)
	case len(h.healthy.reads) == 0:
		return errors.New("the property never read its clock, so no fault could be in force at a read: pass the clock to your code, or install it")
	}
	return nil
}

// aim goes on past the last read, since the times that timers send show faults too.
func (h *hunt) aim() scenario.Aim {
	aim := scenario.Aim{Wall: h.healthy.reads, Counter: h.healthy.reads, End: h.healthy.length}
	if h.healthy.installed {
		aim.Counter, aim.StaysAwake = nil, !slices.Contains(h.faults, "suspend")
	}
	return aim
}

func (h *hunt) runInjected(choice scenario.Choice) (found verify.Finding, err error) {
	for _, name := range injectFlag {
		s, err := load(name)
		if err != nil {
			return found, err
		}
		m := &found.Scenario.Machine
		m.Date, m.Uptime = cmp.Or(m.Date, s.Machine.Date), cmp.Or(m.Uptime, s.Machine.Uptime)
		found.Scenario.Faults = append(found.Scenario.Faults, s.Faults...)
	}
	found.Runs, found.Scenario = 1, choice.Apply(found.Scenario)
	if found.Failure = h.check(found.Scenario); errors.Is(found.Failure, verify.ErrNoVerdict) {
		return found, found.Failure
	}
	return found, nil
}

// leastPatience is a variable for the sake of tests.
var leastPatience = 20 * time.Second

// check does not mind goroutines that are left over, since a fault may just have kept them waiting.
func (h *hunt) check(s scenario.Scenario) error {
	o, err := trial{scenario: s, mostCalls: 100_000 + 100*h.healthy.calls, patience: leastPatience + 100*h.healthy.took}.run(h.t, h.property)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", verify.ErrNoVerdict, err)
	case o.failure == nil:
		if o.faulted {
			h.judged++
		}
		return nil
	case h.ending != nil && *h.ending != o.ending:
		return nil // shrinking must not stray to another bug, such as a suspend that never ends
	}
	h.ending = &o.ending
	return o.failure
}
