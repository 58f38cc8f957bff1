package tickproof_test

// What the timer promises when the tick is not sound, in the contract's four points.

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

// Point 1. A jump of over 1 s is not waited out, whether it stays or is undone.
func TestTimerRunsOnAfterALongJump(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := wideMachine(t).readEvery(between(100*us, 50*ms))
		leap := faults.Leap{
			Clock: pick(t, "clock", faults.Tick, faults.Both), At: d.someReads(), For: pick(t, "for", 0, d.someReads()),
			By: signed(between(1200*ms, 10*day)).Draw(t, "by"),
		}
		d.Faults, d.Reads.For = []faults.Fault{leap}, leap.At+leap.For+2*time.Second
		m := measure(t, ours, d.Scenario)
		require.LessOrEqual(t, m.frozen, 2*m.verdict.Bound+2*d.Reads.Every+unchecked(ours), "%s", d.Marshal())
	})
}

// Point 2. Every reading keeps the bound.
func TestTimerCrossesAStepBackOfTheTick(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := wideMachine(t).readEvery(between(100*us, 10*ms))
		by := between(2*(d.step+d.Reads.Every), day).Draw(t, "by")
		d.Faults, d.Reads.For = []faults.Fault{faults.Leap{Clock: faults.Tick, At: d.someReads(), By: -by}}, 100*d.Reads.Every
		m := measure(t, ours, d.Scenario)
		require.Positive(t, m.verdict.Corrections)
		require.LessOrEqual(t, m.worst, m.verdict.Bound+d.twoCounts(), "%s", d.Marshal())
	})
}

// Point 2. Dips leave the reading within the bound.
func TestTimerIsLeftNoErrorByDipsOfTheTick(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := wideMachine(t).readEvery(between(us, 2*time.Second))
		d.withPassingLeaps(faults.Tick, negative(d.jumpsUpTo(time.Hour)))
		if ours.Window == 0 { // the fast path measures from its last check
			d.withDrift()
		}
		m := measure(t, ours, d.Scenario)
		require.LessOrEqual(t, m.last, m.verdict.Bound+d.twoCounts(), "%s", d.Marshal())
	})
}

// Point 3. The error stays within the largest spike and the bound.
func TestTimerDoesNotAddUpSpikesOfTheTick(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := wideMachine(t).readEvery(between(us, 2*time.Second))
		largest := d.withPassingLeaps(faults.Tick, d.jumpsUpTo(900*ms))
		d.withDrift()
		m := measure(t, ours, d.Scenario)
		require.LessOrEqual(t, m.worst, largest+m.verdict.Bound+d.twoCounts(), "%s", d.Marshal())
	})
}

// Point 3. So it does where both clocks step, either way, and come back, but for the counter's drift.
func TestTimerDoesNotAddUpStepsOfBothClocks(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := wideMachine(t).readEvery(between(us, 2*time.Second))
		largest := d.withPassingLeaps(faults.Both, signed(d.jumpsUpTo(900*ms)))
		drifted := d.withDrift()
		m := measure(t, ours, d.Scenario)
		require.LessOrEqual(t, m.worst, largest+drifted+m.verdict.Bound+d.twoCounts(), "%s", d.Marshal())
	})
}

func TestTimerIsOffByOneStrobeOfBothClocks(t *testing.T) {
	strobe := faults.Leap{Clock: faults.Both, At: time.Second, Every: 20 * ms, For: 5 * time.Second, By: 200 * ms}
	back := strobe
	back.At, back.By = strobe.At+10*ms, -strobe.By
	s := scenario.Scenario{Machine: source.Machine{Frequency: 1e9, TickPeriod: us}, Faults: []faults.Fault{strobe, back}}
	for _, form := range exactForms() {
		m := measure(t, form, s)
		require.Equal(t, [2]time.Duration{200 * ms, 0}, [2]time.Duration{m.worst, m.last}, form.Name)
	}
}

// Point 4, of one long spike. The judge holds every other mixture to that point.
func TestALongSpikeCostsItsSizeAndNoPause(t *testing.T) {
	s := scenario.Scenario{
		Machine: source.Machine{Frequency: 1e9, TickPeriod: us},
		Faults:  []faults.Fault{faults.Glitch{Clock: faults.Tick, At: time.Second, By: 20 * time.Minute}},
	}
	for _, form := range everyForm() {
		m := measure(t, form, s)
		assert.InDelta(t, 20*time.Minute, m.last, float64(2*m.verdict.Bound), form.Name)
		assert.LessOrEqual(t, m.frozen, 2*ms, form.Name)
	}
}

// After a reset, the tick is the witness again: a counter that then fails costs a read or two.
func TestTimerRunsOnAfterAReset(t *testing.T) {
	reset := func(clock faults.Clock, at time.Duration) faults.Fault { return faults.Reset{Clock: clock, At: at} }
	const first, second = time.Second, 2 * time.Second
	for name, list := range map[string][]faults.Fault{
		"of both clocks":                  {reset(faults.Both, first)},
		"of the counter, and the tick":    {reset(faults.Counter, first), reset(faults.Tick, second)},
		"of the tick, and the counter":    {reset(faults.Tick, first), reset(faults.Counter, second)},
		"of the tick, and a stall":        {reset(faults.Tick, first), faults.Stall{At: second}},
		"of the tick, and a slow counter": {reset(faults.Tick, first), faults.Rate{At: second, Factor: 0.5}},
		"of both, and a dip":              {reset(faults.Both, first), faults.Glitch{Clock: faults.Tick, At: second, By: -5 * ms}},
	} {
		for _, period := range []time.Duration{us, 15625 * us} {
			s := scenario.Scenario{
				Machine: source.Machine{Frequency: 1e9, TickPeriod: period, Uptime: day},
				Reads:   scenario.Reads{Every: ms, For: 12 * time.Second},
				Faults:  list,
			}
			for _, form := range everyForm() {
				m := measure(t, form, s)
				assert.LessOrEqual(t, m.worst, 2*ms+2*m.verdict.Bound+unchecked(form), "%s, every %s: %s", name, period, form.Name)
			}
		}
	}
}

// unchecked is how long the fast path may leave the counter unread.
func unchecked(form verify.Subject) time.Duration {
	if form.Window == 0 {
		return 0
	}
	return 100 * ms
}

func (d *draft) readEvery(gaps *rapid.Generator[time.Duration]) *draft {
	d.Reads.Every = gaps.Draw(d.t, "every")
	return d
}

// jumpsUpTo leaves out those that can hide within the bound of some form, and two counts.
func (d *draft) jumpsUpTo(largest time.Duration) *rapid.Generator[time.Duration] {
	return between(3*d.step+45*us+d.twoCounts(), largest)
}

// someReads draws a length of time that holds up to twenty reads.
func (d *draft) someReads() time.Duration {
	return between(d.Reads.Every, 20*d.Reads.Every).Draw(d.t, "length")
}

// withDrift returns how far the counter drifts in the whole run.
func (d *draft) withDrift() time.Duration {
	ppm := pick(d.t, "ppm", 0, 499, -499, 83)
	if ppm != 0 {
		d.Faults = append(d.Faults, faults.Drift{PPM: ppm})
	}
	return (d.Reads.For * time.Duration(ppm) / 1e6).Abs()
}

// withPassingLeaps adds leaps that are each undone in one piece, with a read between every two jumps.
func (d *draft) withPassingLeaps(clock faults.Clock, sizes *rapid.Generator[time.Duration]) (largest time.Duration) {
	var end time.Duration
	for range rapid.IntRange(1, 60).Draw(d.t, "leaps") {
		leap := faults.Leap{Clock: clock, By: sizes.Draw(d.t, "by"), At: end + d.someReads(), For: d.someReads()}
		d.Faults = append(d.Faults, leap)
		end, largest = leap.At+leap.For, max(largest, leap.By.Abs())
	}
	d.Reads.For = end + 20*d.Reads.Every
	return largest
}
