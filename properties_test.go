package tickproof_test

// The contract, as properties. Package verify judges each run against true time.
// For a long run: go test -run 'Timer|Exact|Ogre' -rapid.checks 100000 -rapid.seed 0

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
	"github.com/tickproof/tickproof/verify"
	"github.com/tickproof/tickproof/verify/verifytest"
)

// Whatever both clocks do, no reading is negative or below an earlier one.
func TestTimerIsMonotonic(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		s := verifytest.Scenarios().Draw(t, "scenario")
		requireStatus(t, verify.Held, verify.Monotonic, ours, s)
	})
}

// While the tick is sound, the counter may do anything: every reading is within
// Bound of true time, and Bound is at most 2G + 5 µs, a G more with Exact, and two
// windows more with the fast path.
func TestTimerIsBounded(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		s := anyMachine(t).readAnyhow().with(counterFaults)
		verdict := requireHeldUnlessFooled(t, verify.Bounded, ours, s.Scenario)
		require.LessOrEqual(t, verdict.Bound, 3*s.step+5*us+2*ours.Window)
	})
}

// Under the same conditions, two equal readings are at most 2 x Bound apart.
func TestTimerIsLive(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		s := anyMachine(t).readAnyhow().with(counterFaults)
		requireHeldUnlessFooled(t, verify.Live, ours, s.Scenario)
	})
}

// With a counter that is honest to 500 ppm, every interval is right within 0.2%,
// and nothing is corrected: not idle gaps, wraps, long uptimes or preemption.
func TestTimerIsSmooth(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		s := machineThatWrapsSlowly(t).readAnyhow().with(noFaults)
		verdict := requireStatus(t, verify.Held, verify.Smooth, ours, s.Scenario)
		require.Zero(t, verdict.Corrections)
	})
}

// Read densely, the timer is smooth again 3 s after a leap or glitch, within 1%
// 10 s after a stall, and within 2% 10 s after a change of rate.
func TestTimerRecovers(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		s := machineThatWrapsSlowly(t).withFaultToRecoverFrom()
		requireStatus(t, verify.Held, verify.Recovers, ours, s.Scenario)
	})
}

// No mixture of faults that hunt can draw breaks any promise that applies.
func TestTimerKeepsEveryPromise(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		s := verifytest.Scenarios().Draw(t, "scenario")
		require.NoError(t, run(t, ours, s, nil).Err(), "%s", s.Marshal())
	})
}

// Ogre's rule does what it was written for.
func TestOgreKeepsItsBoundUnderQ274323(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		requireStatus(t, verify.Held, verify.Bounded, builtin("ogre"), q274323(t))
	})
}

func TestOgreIsSavedFromMigrationByPinning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := migration(t, signed(between(time.Microsecond, 2*time.Second)).Draw(t, "skew"))
		requireStatus(t, verify.Held, verify.Monotonic, builtin("ogre"), s)
		requireStatus(t, verify.Held, verify.Bounded, builtin("ogre"), s)
	})
}

// The checks can fail: the harness catches what it must.

func TestOgreGoesBackwardsWhenPinningIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := migration(t, -59*time.Millisecond)
		s.Faults = append(s.Faults, faults.RefusePin{})
		verdict := requireStatus(t, verify.Broken, verify.Monotonic, builtin("ogre"), s)
		require.InDelta(t, 59*time.Millisecond-s.Reads.Every, verdict.WorstBackStep, float64(2*time.Microsecond))
	})
}

func TestNaiveBreaksOnALeap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		requireStatus(t, verify.Broken, verify.Bounded, builtin("naive"), q274323(t))
	})
}

func TestEachPropertyHasABaselineThatBreaksIt(t *testing.T) {
	for _, c := range []struct {
		property        verify.Property
		timer, scenario string
	}{
		{verify.Monotonic, "naive", "lost-carry"},
		{verify.Bounded, "clamp", "q274323"},
		{verify.Live, "clamp", "allwinner-a64"},
		{verify.Smooth, "tick", "healthy"},
		{verify.Recovers, "ogre", "frequency-scaling"},
	} {
		s, _ := scenario.Named(c.scenario)
		requireStatus(t, verify.Broken, c.property, builtin(c.timer), s)
		requireStatus(t, verify.Held, c.property, builtin("tickproof"), s)
	}
}

// everyForm is our timer as it is built in, and what timer.New gives with and without Exact.
func everyForm() []verify.Subject {
	exact := timerWith(timer.Exact())
	exact.Name += " with Exact"
	forms := []verify.Subject{timerWith(), exact}
	for _, sub := range verify.Builtins() {
		if strings.HasPrefix(sub.Name, "tickproof") {
			forms = append(forms, sub)
		}
	}
	return forms
}

func checkAnyForm(t *testing.T, property func(*rapid.T, verify.Subject)) {
	forms := everyForm()
	rapid.Check(t, func(t *rapid.T) {
		form := forms[rapid.IntRange(0, len(forms)-1).Draw(t, "form")]
		t.Log(form.Name)
		property(t, form)
	})
}

func timerWith(opts ...timer.Option) verify.Subject {
	return verify.Subject{Name: "timer.New", New: func(src source.Source) (verify.Timer, error) { return timer.New(src, opts...) }}
}

func builtin(name string) verify.Subject {
	sub, _ := verify.Builtin(name)
	return sub
}

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	require.TestingT
	SkipNow()
}

// run skips a scenario whose reads are over before the timer has started.
func run(t tester, sub verify.Subject, s scenario.Scenario, observe func(verify.Reading)) verify.Verdict {
	verdict, err := verify.Run(sub, s, observe)
	if errors.Is(err, verify.ErrNotJudged) {
		t.SkipNow()
	}
	require.NoError(t, err)
	return verdict
}

// requireStatus takes "not promised" for a failure, so no property passes idly.
func requireStatus(t tester, want verify.Status, p verify.Property, sub verify.Subject, s scenario.Scenario) verify.Verdict {
	verdict := run(t, sub, s, nil)
	require.Equal(t, want, verdict.Result(p).Status, "%s: %s\n%s", p, verdict.Result(p).Detail, s.Marshal())
	return verdict
}

// requireHeldUnlessFooled allows for the fast path's one exception: unchecked
// reads of a counter that has lost time. All the other reads are still judged.
func requireHeldUnlessFooled(t *rapid.T, p verify.Property, sub verify.Subject, s scenario.Scenario) verify.Verdict {
	verdict := run(t, sub, s, nil)
	if sub.Window == timer.Window && verdict.Result(p).Detail == "the counter fooled the fast path" {
		return verdict
	}
	return requireStatus(t, verify.Held, p, sub, s)
}
