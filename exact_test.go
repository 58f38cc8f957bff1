package tickproof_test

// What the timer promises beyond its bound: exactness and healing.

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
	"github.com/tickproof/tickproof/verify"
)

// While both clocks are honest, the reading is the counter's, however reads are spaced.
func TestExactIsTheHonestCounter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := machineThatWrapsSlowly(t).readAnyhow().with(preemptionsOfReads)
		forms := []verify.Subject{timerWith(timer.Exact()), timerWith(timer.Exact(), timer.FastPath())}
		if s.step > us {
			forms = append(forms, exactForms()...)
		}
		for _, form := range forms {
			require.LessOrEqual(t, measure(t, form, s.Scenario).worst, arith.Duration(1, s.Machine.Frequency)+3, "%s", s.Marshal())
		}
	})
}

// With reads 1 ms apart, a leap or a glitch costs at most 2 ms, and is healed to
// within 1 ms. A jump forward of under a step looks just like a longer gap between
// two reads, so until the tick next moves it costs its own size. One of under 2 ms
// may never take the tick's lag out of its step, and then it stays.
func TestExactHealsALeapOrAGlitch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := readEachMillisecond(t, 4*time.Second)
		at, by := between(200*ms, time.Second).Draw(t, "at"), d.size()
		d.Faults = []faults.Fault{pick[faults.Fault](t, "fault",
			faults.Leap{At: at, By: by}, faults.Glitch{At: at, By: by}, faults.Glitch{At: at, By: by, Reads: 3})}
		worst, last := 2*ms, ms
		if by > 0 && by < d.step+2*ms {
			worst = max(worst, by)
		}
		if by > 0 && by < 2*ms {
			last = max(last, by)
		}
		for _, form := range exactForms() {
			m := measure(t, form, d.Scenario)
			require.LessOrEqual(t, m.worst, worst+us, "%s", d.Marshal())
			require.LessOrEqual(t, m.last, last+us, "%s", d.Marshal())
		}
	})
}

func TestExactMakesFortyLeapsCostAtMostThreeMilliseconds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, at := readEachMillisecond(t, 0), 200*ms
		for range 40 {
			at += between(2*d.step, 100*ms).Draw(t, "gap")
			d.Faults = append(d.Faults, faults.Leap{At: at, By: signed(between(d.step+3*ms, time.Hour)).Draw(t, "by")})
		}
		d.Reads.For = at + 200*ms
		for _, form := range exactForms() {
			require.LessOrEqual(t, measure(t, form, d.Scenario).worst, 3*ms, "%s", d.Marshal())
		}
	})
}

// Cores 3 ms apart give at most 5 ms of error or of freeze, and so on for any skew.
func TestExactCorrectsNoWorseThanTheFault(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, skew := readEachMillisecond(t, 3*time.Second), pick(t, "skew", 3*ms, between(us, 40*ms).Draw(t, "other skew"))
		d.Faults = []faults.Fault{faults.Migrate{
			At: between(200*ms, time.Second).Draw(t, "at"), Every: between(ms, 500*ms).Draw(t, "every"),
			Offsets: []time.Duration{0, pick(t, "offset", skew, -skew)},
		}}
		for _, form := range exactForms() {
			m := measure(t, form, d.Scenario)
			require.LessOrEqual(t, max(m.worst, m.frozen), skew+2*ms, "%+v\n%s", m, d.Marshal())
		}
	})
}

func TestExactMakesNoRowOfTheCatalogueWorse(t *testing.T) {
	compared := 0
	for _, s := range scenario.Catalogue() {
		if plain := measure(t, timerWith(), s); plain.verdict.Result(verify.Bounded).Status == verify.Held {
			assert.LessOrEqual(t, measure(t, builtin("tickproof"), s).worst, plain.worst+ms, s.Name)
			compared++
		}
	}
	require.Greater(t, compared, 20)
}

func exactForms() []verify.Subject {
	return []verify.Subject{builtin("tickproof"), builtin("tickproof-fast"), builtin("tickproof-clock")}
}

// A measurement is a run's errors, which are not negative.
type measurement struct {
	worst, last time.Duration
	frozen      time.Duration // the longest time between two equal readings
	verdict     verify.Verdict
}

// measure also requires that no promise is broken.
func measure(t tester, sub verify.Subject, s scenario.Scenario) measurement {
	var m measurement
	var first verify.Reading // of the equal ones
	m.verdict = run(t, sub, s, func(r verify.Reading) {
		if r.Zero || r.Value != first.Value {
			first = r
		}
		m.worst, m.last, m.frozen = max(m.worst, r.Error.Abs()), r.Error.Abs(), max(m.frozen, r.Call-first.Return)
	})
	require.NoError(t, m.verdict.Err(), "%s", s.Marshal())
	return m
}

// readEachMillisecond draws a machine with a coarse tick and a fine counter.
func readEachMillisecond(t *rapid.T, length time.Duration) *draft {
	d := draftOn(t, source.Machine{
		Frequency:  pick[uint64](t, "frequency", 10e6, 3_579_545, 2.2e9),
		TickPeriod: pick(t, "tick period", 15625*us, 10*ms, 20*ms),
		Uptime:     between(us, year).Draw(t, "uptime"),
	})
	d.Reads = scenario.Reads{Every: ms, For: length}
	return d
}

func (d *draft) twoCounts() time.Duration { return arith.Duration(2, d.Machine.Frequency) }

// preemptionsOfReads leaves New and Reset alone: a timer cannot tell which instant
// of a long one its zero was.
func preemptionsOfReads(d *draft) []faults.Fault {
	if len(d.Reads.Resets) > 0 {
		return nil
	}
	return []faults.Fault{faults.Preempt{At: 1 + d.instant(), By: between(us, time.Second).Draw(d.t, "pause"), Every: d.Reads.For / 10}}
}
