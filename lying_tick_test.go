package tickproof_test

// What the timer promises when the tick is not sound.

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

// However many faults come and go again, on the tick or on both clocks, the error
// stays within the largest of them plus the bound. Those of over half the counter's
// wrap can add one wrap.
func TestTimerErrorsNeverAddUp(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := machineThatWrapsSlowly(t)
		clocks := [][]faults.Clock{{faults.Tick}, {faults.Both}, {faults.Tick, faults.Both}}[rapid.IntRange(0, 2).Draw(t, "clocks")]
		largest := d.withPassingFaults(signed(between(d.step+31*us, time.Minute)), clocks...)
		if wrap := arith.Duration(arith.Mask(d.Machine.CounterBits), d.Machine.Frequency); largest+d.Reads.Every >= wrap/2 {
			largest += wrap
		}
		m := measure(t, ours, d.Scenario)
		require.LessOrEqual(t, m.worst, largest+m.verdict.Bound+d.twoCounts(), "%s", d.Marshal())
	})
}

// After a low tick and an honest counter, the error is within the bound.
func TestTimerIsLeftNoErrorByALowTick(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := machineThatWrapsSlowly(t)
		d.withPassingFaults(rapid.Map(between(d.step+31*us, time.Minute), func(by time.Duration) time.Duration { return -by }), faults.Tick)
		if ppm := rapid.IntRange(-499, 499).Draw(t, "ppm"); ppm != 0 {
			d.Faults = append(d.Faults, faults.Drift{PPM: ppm})
		}
		m := measure(t, ours, d.Scenario)
		require.LessOrEqual(t, m.last, m.verdict.Bound+d.twoCounts(), "%s", d.Marshal())
	})
}

// So it is if the tick comes back little by little, in leaps or by running fast.
func TestTimerIsLeftNoErrorByATickThatCatchesUp(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := wideMachine(t)
		d.Machine.CounterBits, d.Machine.TickBits = 64, 64
		unit := min(d.step, ms)
		every := between(max(d.twoCounts(), unit/10)+us, 50*ms).Draw(t, "every")
		piece := between(every/100, 50*every).Draw(t, "piece").Truncate(unit) + unit
		pieces := (every+d.step)/piece + time.Duration(rapid.IntRange(1, 500).Draw(t, "more pieces")) // enough to read lower
		from, length, period := 3*every+d.step, pieces*every, d.Machine.TickPeriod
		periods := length.Truncate(period) + period // a coarse tick has a rate only over whole ones
		d.Faults = []faults.Fault{faults.Leap{Clock: faults.Tick, At: 2 * every, By: -pieces * piece}, pick[faults.Fault](t, "return",
			faults.Leap{Clock: faults.Tick, At: from, By: piece, Every: every, For: length},
			faults.Rate{Clock: faults.Tick, At: from, Factor: 1 + float64(pieces*piece)/float64(periods), For: periods})}
		d.Reads = scenario.Reads{Every: every, For: from + periods + 20*every + 3*d.step}
		m := measure(t, ours, d.Scenario)
		unseen := unit // rounding can leave the tick that much low
		if piece <= 4*max(d.step, d.twoCounts()/2) {
			unseen += d.twoCounts()/2 + length/1000 // such pieces can pass for rounding and drift
		}
		require.LessOrEqual(t, m.last, m.verdict.Bound+d.twoCounts()+unseen, "%s", d.Marshal())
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

// Where faults overlap, the error stays within the most that a clock is off. A step
// back of both clocks that is far longer than any gap so far is taken for a reset,
// and that can cost its size once.
func TestTimerErrorsNeverAddUpWhereFaultsOverlap(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d, every := wideMachine(t), between(us, 10*ms).Draw(t, "every")
		d.Machine.CounterBits, d.Machine.TickBits = 64, 64
		clocks := []faults.Clock{faults.Tick, faults.Counter, faults.Both}[:rapid.IntRange(1, 3).Draw(t, "clocks")]
		idle := pick(t, "idle first", 0, time.Minute)
		least := between(d.step+31*us, 100*ms).Draw(t, "least")
		var longestStep time.Duration
		moves := []move{{}}
		for range rapid.IntRange(2, 4).Draw(t, "strobes") {
			strobe := faults.Glitch{
				Clock: pick(t, "clock", clocks...), By: signed(between(least, 50*least)).Draw(t, "by"),
				At: idle + between(every, 50*every).Draw(t, "at"), Every: between(3*every, 9*every).Draw(t, "period"), Reads: pick(t, "reads", 1, 2),
			}
			d.Faults, longestStep = append(d.Faults, strobe), longestStep+strobe.By.Abs()
			moves = d.withOrWithout(strobe, moves)
		}
		if slices.ContainsFunc(moves, d.passesForDrift) {
			t.Skip("the contract excepts such a leap")
		}
		for i := range time.Duration(1000) {
			d.Reads.At = append(d.Reads.At, idle+i*every)
		}

		limit := d.twoCounts() + largestLie(t, d.Scenario)
		if len(clocks) > 1 && idle == 0 {
			limit += longestStep
		}
		m := measure(t, ours, d.Scenario)
		require.LessOrEqual(t, m.worst, limit+m.verdict.Bound, "%s", d.Marshal())
	})
}

// Each leap of the counter hides its gap's drift. Were that taken from the timer's
// count of its gains every time, the reading would creep ahead.
func TestTimerDoesNotCreepBesideLeapsOfTheCounter(t *testing.T) {
	const start, every = time.Minute, 512_007
	s := scenario.Scenario{Machine: source.Machine{Frequency: 3_579_545, TickPeriod: 1}, Faults: []faults.Fault{
		faults.Glitch{At: start + 2_048_031, By: -512_006, Reads: 2, Every: 1_536_025},
		faults.Glitch{At: start + 1_024_030, By: 512_008, Reads: 2, Every: 3_072_043, Clock: faults.Tick},
		faults.Glitch{At: start + 2_048_032, By: 16_384_193, Reads: 2, Every: 3_072_612},
	}}
	for i := range time.Duration(1000) {
		s.Reads.At = append(s.Reads.At, start+i*every)
	}
	m := measure(t, builtin("tickproof"), s)
	assert.LessOrEqual(t, m.worst, largestLie(t, s)+m.verdict.Bound)
}

// These have each exceeded the largest lie in some form of the timer.
func TestStrobesThatOverlapDoNotAddUp(t *testing.T) {
	const start = time.Minute
	strobe := func(clock faults.Clock, by, first, period time.Duration, reads int) faults.Fault {
		return faults.Glitch{Clock: clock, By: by, At: start + first, Every: period, Reads: reads}
	}
	for name, c := range map[string]struct {
		frequency uint64
		every     time.Duration
		faults    []faults.Fault
	}{
		"a leap that only the fast path met ends in pieces": {3_579_545, us, []faults.Fault{
			strobe(faults.Tick, 124*us, 2*us, 3*us, 2), strobe(faults.Tick, 62*us, 2*us, 3*us, 1), strobe(faults.Counter, 124*us, us, 3*us, 1),
		}},
		"a count is far longer than a step of the tick": {32_768, 76_354, []faults.Fault{
			strobe(faults.Tick, 1_018_632, 3*76_354, 5*76_354, 2), strobe(faults.Both, 1_018_632, 76_354, 5*76_354, 2),
		}},
	} {
		s := scenario.Scenario{Machine: source.Machine{Frequency: c.frequency, TickPeriod: 1}, Faults: c.faults}
		for i := range time.Duration(1000) {
			s.Reads.At = append(s.Reads.At, start+i*c.every)
		}
		for _, form := range everyForm() {
			m := measure(t, form, s)
			assert.LessOrEqual(t, m.worst, largestLie(t, s)+m.verdict.Bound+arith.Duration(2, c.frequency), "%s: %s", name, form.Name)
		}
	}
}

func TestLowTicksLeaveNoMoreErrorThanTheTicksLag(t *testing.T) {
	low := func(by, at, length time.Duration) faults.Fault {
		return faults.Leap{Clock: faults.Tick, By: -by, At: at, For: length}
	}
	for name, c := range map[string]struct {
		until  time.Duration
		faults []faults.Fault
	}{
		"down many steps, and up again": {200 * ms, []faults.Fault{
			faults.Leap{Clock: faults.Tick, By: -time.Second, At: 10 * ms, Every: ms, For: 40 * ms},
			faults.Leap{Clock: faults.Tick, By: time.Second, At: 100 * ms, Every: ms, For: 40 * ms},
		}},
		"down at once, and up in many pieces": {2 * time.Second, []faults.Fault{
			faults.Leap{Clock: faults.Tick, By: -100 * time.Second, At: 10 * ms},
			faults.Leap{Clock: faults.Tick, By: 100 * ms, At: 100 * ms, Every: ms, For: time.Second},
		}},
		"nearly as low as the last": {6 * ms, []faults.Fault{low(80*ms, 2*ms, ms), low(50*ms, 4*ms, ms)}},
	} {
		s := scenario.Scenario{Machine: source.Machine{Frequency: 1e9, TickPeriod: 15625 * us, Uptime: time.Hour + 15*ms}, Reads: scenario.Reads{Every: ms, For: c.until}, Faults: c.faults}
		for _, form := range everyForm() {
			assert.LessOrEqual(t, measure(t, form, s).last, s.Machine.TickPeriod, "%s: %s", name, form.Name)
		}
	}
}

// Only the counter measures the gaps in which a fault comes and goes, and it drifts in them.
func TestTimerIsLeftNoDriftByFaultsThatPass(t *testing.T) {
	for _, ppm := range []int{-499, 499} {
		for _, clock := range []faults.Clock{faults.Tick, faults.Both} {
			for _, by := range []time.Duration{-3 * time.Second, 3 * time.Second} {
				s := scenario.Scenario{
					Machine: source.Machine{Frequency: 1e9, TickPeriod: us},
					Reads:   scenario.Reads{Every: time.Second, For: 10 * time.Minute},
					Faults:  []faults.Fault{faults.Drift{PPM: ppm}, faults.Glitch{Clock: clock, By: by, At: 5 * time.Second, Every: 10 * time.Second}},
				}
				for _, form := range everyForm() {
					m := measure(t, form, s)
					assert.LessOrEqual(t, m.last, m.verdict.Bound, "%s: %s", form.Name, s.Marshal())
				}
			}
		}
	}
}

// The lag hides drift from the measure of each step, so the steps do not sum to their end.
func TestTimerIsLeftNoDriftByStepsThatEndTogether(t *testing.T) {
	const steps, apart = 6, 50 * time.Second
	s := scenario.Scenario{
		Machine: source.Machine{Frequency: 1e9, TickPeriod: 10 * ms},
		Faults: []faults.Fault{
			faults.Drift{PPM: 499},
			faults.Leap{Clock: faults.Tick, By: -time.Second, At: apart + us, Every: apart, For: steps * apart},
			faults.Leap{Clock: faults.Tick, By: steps * time.Second, At: (steps+1)*apart + us},
		},
	}
	for at := apart; at <= (steps+1)*apart; at += apart {
		s.Reads.At = append(s.Reads.At, at, at+9*ms)
	}
	s.Reads.At = append(s.Reads.At, (steps+1)*apart+time.Second)
	for _, form := range everyForm() {
		m := measure(t, form, s)
		assert.LessOrEqual(t, m.last, m.verdict.Bound, form.Name)
	}
}

// On a coarse counter, the end of a leap must not pass for the end of the small gain before it.
func TestALeapAfterASmallLowTickLeavesNoError(t *testing.T) {
	for _, c := range []struct {
		phase, every, low time.Duration
		leap              faults.Leap
	}{
		{11 * us, 8 * us, 56 * us, faults.Leap{Clock: faults.Tick, By: 200 * us, At: 700 * us, For: 120 * us}},
		{23 * us, 5 * us, 77 * us, faults.Leap{Clock: faults.Both, By: 240 * us, At: 700 * us, For: 20 * us}},
	} {
		s := scenario.Scenario{
			Machine: source.Machine{Frequency: 32_768, TickPeriod: 1, Uptime: time.Hour + c.phase},
			Reads:   scenario.Reads{Every: c.every, For: 2 * ms},
			Faults:  []faults.Fault{faults.Leap{Clock: faults.Tick, By: -c.low, At: 500 * us, For: 4 * c.every}, c.leap},
		}
		m := measure(t, builtin("tickproof"), s)
		assert.LessOrEqual(t, m.last, m.verdict.Bound, "%s", s.Marshal())
	}
}

// Each second low tick is shorter than the first, by less than a long read hides.
func TestLowTicksOfTwoSizesDoNotAddUpBesideLongReads(t *testing.T) {
	const round = 100 * ms
	s := scenario.Scenario{
		Machine: source.Machine{Frequency: 1e9, TickPeriod: us},
		Reads:   scenario.Reads{Every: 10 * ms, For: 20 * round},
		Faults: []faults.Fault{
			faults.Glitch{Clock: faults.Tick, By: -50 * ms, At: 10 * ms, Every: round},
			faults.Preempt{By: 2 * ms, At: 30 * ms, Every: round, Call: 1},
			faults.Glitch{Clock: faults.Tick, By: -49 * ms, At: 40 * ms, Every: round},
		},
	}
	m := measure(t, builtin("tickproof"), s)
	assert.LessOrEqual(t, m.last, m.verdict.Bound)
}

func TestAStaleRateDoesNotWearALeapAway(t *testing.T) {
	s := scenario.Scenario{
		Machine: source.Machine{Frequency: 1e9, TickPeriod: us},
		Reads:   scenario.Reads{Every: 10 * ms, For: 3 * time.Second},
		Faults: []faults.Fault{
			faults.Rate{Factor: 0.9, For: time.Second},
			faults.Leap{Clock: faults.Tick, By: time.Second, At: time.Second + 11*ms, For: 200 * ms},
		},
	}
	m := measure(t, builtin("tickproof"), s)
	assert.LessOrEqual(t, m.last, m.verdict.Bound)
}

// The counter wraps in every gap, so it cannot show the first leap, which is carried.
func TestTicksDoNotAddUpWhereTheCounterAlwaysWraps(t *testing.T) {
	const every, largest = 10 * ms, 525 << 24 // whole wraps
	s := scenario.Scenario{
		Machine: source.Machine{Frequency: 1e9, CounterBits: 24, TickPeriod: us},
		Reads:   scenario.Reads{Every: every, For: time.Second},
		Faults: []faults.Fault{
			faults.Leap{Clock: faults.Tick, By: largest, At: 95 * ms, For: every},
			faults.Leap{Clock: faults.Tick, By: -5 * time.Second, At: 115 * ms, For: every},
			faults.Leap{Clock: faults.Tick, By: 500 * ms, At: 505 * ms, For: every},
		},
	}
	for _, form := range exactForms() {
		m := measure(t, form, s)
		assert.LessOrEqual(t, m.worst, largest+m.verdict.Bound, form.Name)
	}
}

func TestHighTicksDoNotAddUpBesideAWrongRate(t *testing.T) {
	s := scenario.Scenario{
		Machine: source.Machine{Frequency: 1e9, TickPeriod: us},
		Reads:   scenario.Reads{Every: ms, For: 40 * time.Second},
		Faults: []faults.Fault{
			faults.Rate{Factor: 2},
			faults.Glitch{Clock: faults.Tick, At: 10 * time.Second, By: time.Second, Every: 5 * time.Second}, // time to learn the rate
		},
	}
	for _, form := range exactForms() {
		assert.Less(t, measure(t, form, s).worst, time.Second+2*ms, form.Name)
	}
}

// Each read takes several wraps of the counter, so the tick is all that the timer has.
func TestLowTicksDoNotAddUpWhereTheCounterIsOfNoUse(t *testing.T) {
	s := scenario.Scenario{
		Machine: source.Machine{Frequency: 1e9, CounterBits: 24, TickPeriod: us},
		Reads:   scenario.Reads{Every: 100 * ms, For: 10 * time.Second},
		Faults:  []faults.Fault{faults.Slow{By: 1100 * us}, faults.Glitch{Clock: faults.Tick, At: 250 * ms, By: -time.Second, Every: time.Second}},
	}
	for _, form := range exactForms() {
		m := measure(t, form, s)
		assert.LessOrEqual(t, m.last, m.verdict.Bound, form.Name)
	}
}

// Standing still for the whole of a step would keep errors from adding up, and
// after these faults it would stop the timer for a day.
func TestTimerRunsOnAfterAReset(t *testing.T) {
	reset := func(clock faults.Clock, at time.Duration) faults.Fault { return faults.Reset{Clock: clock, At: at} }
	for name, c := range map[string]struct {
		faults []faults.Fault
		lost   time.Duration // at most
	}{
		"of both clocks":               {[]faults.Fault{reset(faults.Both, time.Second)}, 2 * ms},
		"of the counter, and the tick": {[]faults.Fault{reset(faults.Counter, time.Second), reset(faults.Tick, 2*time.Second)}, 2 * ms},
		"of the tick, and the counter": {[]faults.Fault{reset(faults.Tick, time.Second), reset(faults.Counter, 2*time.Second)}, 2 * ms},
		"of the tick, and a stall":     {[]faults.Fault{reset(faults.Tick, time.Second), faults.Stall{At: 2 * time.Second}}, 8 * (ms + us)},
		"of both, and a low tick":      {[]faults.Fault{reset(faults.Both, time.Second), faults.Glitch{Clock: faults.Tick, At: 2 * time.Second, By: -5 * ms}}, 13 * ms},
	} {
		s := scenario.Scenario{Machine: source.Machine{Frequency: 1e9, TickPeriod: us, Uptime: day}, Faults: c.faults}
		m := measure(t, builtin("tickproof"), s)
		assert.LessOrEqual(t, m.worst, c.lost+m.verdict.Bound, name)
	}
}

// A slow counter after a reset looks like a tick that is catching up. The timer goes by the counter, but no slower.
func TestTimerKeepsASlowCountersPaceAfterAReset(t *testing.T) {
	for _, period := range []time.Duration{us, ms, 15625 * us} {
		s := scenario.Scenario{
			Machine: source.Machine{Frequency: 1e9, TickPeriod: period, Uptime: day},
			Reads:   scenario.Reads{Every: ms, For: 12 * time.Second},
			Faults:  []faults.Fault{faults.Reset{Clock: faults.Tick, At: time.Second}, faults.Rate{At: 2 * time.Second, Factor: 0.5}},
		}
		for _, form := range everyForm() {
			m := measure(t, form, s)
			assert.LessOrEqual(t, m.worst, 5*time.Second+8*m.verdict.Bound, "%s: %s", period, form.Name)
		}
	}
}

// withPassingFaults adds leaps that are undone again, one after another.
func (d *draft) withPassingFaults(sizes *rapid.Generator[time.Duration], clocks ...faults.Clock) (largest time.Duration) {
	every := between(us, 50*ms).Draw(d.t, "every")
	var at time.Duration
	for range rapid.IntRange(1, 30).Draw(d.t, "faults") {
		leap := faults.Leap{Clock: pick(d.t, "clock", clocks...), By: sizes.Draw(d.t, "by"), For: between(every, 20*every).Draw(d.t, "for")}
		leap.At = at + between(every, 20*every).Draw(d.t, "after")
		d.Faults, at, largest = append(d.Faults, leap), leap.At+leap.For, max(largest, leap.By.Abs())
	}
	d.Reads = scenario.Reads{Every: every, For: at + 20*every}
	return largest
}

// A move is how far the two clocks can jump between reads.
type move struct{ tick, counter time.Duration }

// withOrWithout adds the moves in which a strobe begins or ends too.
func (d *draft) withOrWithout(strobe faults.Glitch, moves []move) []move {
	var by move
	if strobe.Clock != faults.Counter {
		by.tick = strobe.By
	}
	if f := d.Machine.Frequency; strobe.Clock != faults.Tick {
		by.counter = arith.SignedDuration(int64(arith.Counts(strobe.By, f)), f)
	}
	for _, m := range moves {
		moves = append(moves, move{m.tick + by.tick, m.counter + by.counter}, move{m.tick - by.tick, m.counter - by.counter})
	}
	return moves
}

// passesForDrift reports whether the tick gains on the counter by over a count, but by under 0.1%.
func (d *draft) passesForDrift(m move) bool {
	gain := m.tick - m.counter
	return gain > d.twoCounts()/2 && gain <= m.tick/1000
}

// largestLie returns how far from true time either clock is at any read.
func largestLie(t tester, s scenario.Scenario) (largest time.Duration) {
	for _, clock := range []func(source.Source) (value, perSecond uint64){
		func(src source.Source) (uint64, uint64) { return src.Counter(), src.Frequency() },
		func(src source.Source) (uint64, uint64) {
			return src.TickCount(), uint64(time.Second / src.Traits().TickUnit)
		},
	} {
		bare := verify.Subject{New: func(src source.Source) (verify.Timer, error) {
			b := &bareClock{read: func() (uint64, uint64) { return clock(src) }}
			b.Reset()
			return b, nil
		}}
		largest = max(largest, run(t, bare, s, nil).WorstError.Abs())
	}
	return largest
}

// A bareClock shows a clock as it is, below zero too.
type bareClock struct {
	read func() (value, perSecond uint64)
	zero uint64
}

func (b *bareClock) Reset() { b.zero, _ = b.read() }

func (b *bareClock) Elapsed() time.Duration {
	value, perSecond := b.read()
	return arith.SignedDuration(int64(value-b.zero), perSecond)
}
