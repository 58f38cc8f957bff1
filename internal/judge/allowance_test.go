package judge_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/judge"
)

func TestEachAllowanceEndsWhereItShould(t *testing.T) {
	const (
		back   = "leap clock=tick at=1s by=-1h"
		counts = 2 // allowed once the tick has read lower
	)
	for name, c := range map[string]struct {
		run
		ahead, behind time.Duration // on top of the bound
	}{
		"a lying counter":           {under("leap at=1s by=1h", "stall at=1.5s"), 0, 0},
		"a lying wall clock":        {under("leap clock=wall at=1s by=-1h"), 0, 0},
		"1 ppm beside an hour":      {under("drift clock=tick ppm=1", "leap at=1s by=1h"), 2 * us, 0},
		"a slow tick":               {under("rate clock=tick factor=0.9"), 0, 200 * ms},
		"a leap forward":            {under("leap clock=tick at=1s by=3ms"), 3 * ms, 0},
		"lost ticks":                {under("stall clock=tick at=1s for=7ms"), 0, 7 * ms},
		"late ticks":                {under("late-ticks at=1s"), 0, sec},
		"late ticks that caught up": {under("late-ticks at=1s for=500ms"), 0, 0},
		"a lie that no read meets":  {under("leap clock=tick at=1.0001s by=1h for=100us"), 0, 0},

		"a step back that reads lower": {under(back), counts, counts},
		"one that does not":            {under("leap clock=tick at=1s by=-10ms").each(10 * ms), counts, 10*ms + counts},
		"one that only just does":      {under("leap clock=tick at=1s by=-10ms").each(10*ms - 1), counts, counts},
		"two in one gap":               {under(back, back), counts, counts},
		"one within a read":            {under("leap clock=tick at=1.00005s by=-1h").taking(100 * us), bound + 200*us + 1100 + 2*counts, 2*(1100*us+1) + bound + 200*us + 2*counts},

		// The counter has strayed by 1 ns in each of 1000 gaps, and 1 ns more in the gap of each step.
		"97 steps back at 1 ppm":           {under("leap clock=tick at=30ms by=-1s every=10ms for=970ms", "drift ppm=1"), 990 + 97 + counts, 990 + counts},
		"a step back after a counter leap": {under("leap at=0.5s by=1h", back), bound + 2*counts, bound + 2*counts},
		"a counter leap in the same gap":   {under("leap at=1s by=3ms", back), 3*ms + bound + 2*counts, bound + 2*counts},
		"a counter stall in the same gap":  {under("stall at=999.5ms for=300us", back), bound + 2*counts, 300*us + bound + 2*counts},
		"a stall that may undo the step":   {under(back, "stall at=1.5s for=1ms"), counts + step, ms + bound + 2*counts + step},

		"drift, which does not":                   {under(back, "drift at=1.5s ppm=-500"), counts, counts},
		"a low tick":                              {under("glitch clock=tick at=1s by=-1s"), us + counts, counts},
		"a high tick":                             {under("glitch clock=tick at=1s by=1s"), sec + bound + 2*counts, counts},
		"a hundred high ticks":                    {under("glitch clock=tick at=10ms by=1s every=10ms for=1s"), 2*sec + bound + 2*counts, counts},
		"a strobe on both clocks":                 {under("leap clock=both at=1s by=200ms every=20ms for=0.5s", "leap clock=both at=1.01s by=-200ms every=20ms for=0.5s"), 400*ms + bound + 2*counts, counts},
		"two of half the counter's wrap":          {under("glitch clock=both at=1s by=3s every=10ms for=20ms").on("counter_bits=32"), 1<<32 + 3*sec + bound + 2*counts, counts},
		"a leap that passes for drift":            {under("leap clock=tick at=1s by=1ms").each(sec), 2 * ms, 0},
		"one that is too large to":                {under("leap clock=tick at=1s by=2ms").each(sec), 2 * ms, 0},
		"a dip in every read":                     {under("glitch clock=tick at=1s by=-1ms reads=9999 call=2"), 2001*us + bound + 2*counts, ms + counts},
		"low ticks beside a fast counter":         {under("glitch clock=tick at=1s by=-1s every=10ms for=30ms", "rate factor=2"), 6003*us + 3*bound + 4*counts, counts},
		"low ticks too small to see end":          {under("glitch clock=tick at=15ms by=-5ms every=100ms for=300ms", "stall at=1ms for=1us every=100ms").on("tick_period=10ms"), 4*(20*ms+5*us) - bound + 5*ms + 3*us + 4*counts, 4*(20*ms+5*us) - bound + 4*counts},
		"drift after a step back in a long read":  {under(back, "drift at=1.5s ppm=500").taking(50 * us), 100*us + counts, 100*us + counts},
		"a fast path's stale tick":                {under("leap clock=tick at=0.3s by=2ms", back).byTheTick(), 2*ms + bound + 2*counts, 2*ms + bound + 2*counts},
		"the same, but low":                       {under("leap clock=tick at=0.3s by=-2ms", "leap at=0.5s by=3ms", back).each(10 * ms).byTheTick(), 3*ms + bound + 2*counts, 2*ms + bound + 2*counts},
		"high ticks that the counter vouches for": {under("leap clock=tick at=1s by=3ms for=5ms", "leap at=1s by=3ms", "leap clock=tick at=1.5s by=3ms for=5ms", "leap at=1.5s by=3ms"), 6*ms + 2*bound + 3*counts, 2*bound + 3*counts},
		"a step back that may end a leap":         {under("stall at=0.5s for=3ms", back), bound + 2*counts, 3*ms + bound + 2*counts},
		"a fast path's stale counter":             {under("leap at=0.5s by=3ms", back).byTheTick(), 3*ms + bound + 2*counts, bound + 2*counts},
	} {
		t.Run(name, func(t *testing.T) { c.boundEndsAt(t, c.ahead, c.behind) })
	}
}

func TestLiesBesideAStepBackAllowNoMoreThanTheirSize(t *testing.T) {
	const (
		back   = "leap clock=tick at=1s by=-1h"
		counts = 2
		blur   = bound + 2*counts // after the clocks have strayed
	)
	for name, c := range map[string]struct {
		run
		ahead, behind time.Duration // on top of the bound
	}{
		"a counter that fell further before":                   {under("leap at=0.5s by=-5ms", "leap clock=tick at=0.5s by=-3ms", back), blur, 5*ms + blur},
		"one that falls further later":                         {under(back, "leap at=1.5s by=-5ms", "leap clock=tick at=1.5s by=-3ms").taking(100 * us), 400*us + blur + step, 5800*us + 2*blur - counts + step},
		"drift that a fast path has yet to meet":               {under("drift ppm=-400", "leap clock=tick at=1s by=-200us", "leap clock=tick at=1.5s by=-1h").each(100 * us).byTheTick().checkedFrom(sec), 2*blur - counts, 200_040 + 2*blur - counts},
		"a later leap forward":                                 {under(back, "leap clock=tick at=1.5s by=3ms"), 3*ms + counts, bound + 2*counts},
		"a fast tick in the same gap":                          {under("rate clock=tick at=999ms for=1ms factor=2", back), ms + blur, blur},
		"a slow tick in the read before":                       {under("rate clock=tick at=999ms for=100us factor=0.5", back).taking(100 * us), 200*us + blur, 300*us + blur},
		"a counter leap as it is undone":                       {under("leap clock=tick at=1s by=-1s for=500ms", "leap at=1.5s by=3ms"), 3*ms + us + counts + step, counts},
		"a tick that is low in one call":                       {under("glitch clock=tick at=2s by=-1s call=1"), us + blur, ms + 1 + counts},
		"a dip in the same read":                               {under("glitch clock=tick at=1s by=-2ms call=2", back), us + blur, 3*ms + bound + blur + 5},
		"a dip between a gain and the step":                    {under("stall at=0.5s for=3ms", "glitch clock=tick at=0.7s by=-2ms call=2", back), 2*us + 2*blur - counts, 5*ms + blur},
		"a low tick that ends within a read":                   {under("leap clock=tick at=1s by=-1s for=500.05ms").taking(100 * us), 2*1100 + bound + 200*us + 2*counts, counts},
		"drift beside a later leap":                            {under(back, "leap clock=tick at=1.5s by=3ms", "drift at=1.4s ppm=-500"), 3*ms + counts, 500 + bound + 2*counts},
		"a high tick as a read begins":                         {under("leap clock=tick at=1s by=2ms for=1ns").taking(us), 2*ms + 4*us + blur + counts, counts},
		"a stall after a long read":                            {under(back, "stall clock=tick at=1.5002s for=50us").taking(100 * us), 50*us + counts, 100*us + counts},
		"a rise within a later read":                           {under(back, "leap clock=tick at=1.50005s by=3ms").taking(100 * us), 3*ms + 1100 + 200*us + blur, 3*(200*us+blur) + 2*200*us - 4},
		"one in the read of a step that ends a gain":           {under("stall at=0.5s for=3ms", "leap clock=tick at=0.7s by=-3ms", "leap clock=tick at=0.70005s by=2ms", back).taking(100 * us), 2*ms + 1100 + 200*us + blur, 5*ms + 200*us + blur},
		"a leap, then drift, that a fast path has yet to meet": {under("leap clock=tick at=0.3s by=1ms", "drift ppm=-400", back).byTheTick().checkedFrom(500 * ms), ms + blur, 200*us + 400 + blur},
		"the same after a fast tick":                           {under("rate clock=tick at=0.3s for=1ms factor=2", "drift ppm=-400", back).byTheTick().checkedFrom(500 * ms), ms + blur, 200*us + 400 + blur},
		"a stall that a fast path meets late":                  {under("stall at=0.3s for=3ms", back).byTheTick().checkedFrom(500 * ms), blur, 3*ms + blur},
		"leaps far below a counter's wrap":                     {under("leap at=1.5s by=1ms", "leap clock=tick at=1.5s by=5ms for=100ms").on("counter_bits=32"), 5*ms + blur, counts},
	} {
		t.Run(name, func(t *testing.T) { c.boundEndsAt(t, c.ahead, c.behind) })
	}
}

func TestALeapPassesForDriftIfTheCounterVouchesForTheRest(t *testing.T) {
	const leap = 5 * ms
	for name, c := range map[string]struct {
		took, stalled time.Duration
		most          time.Duration // that the tick can gain over the bound
	}{
		"in a gap of a second": {most: 500*us + 2},
		"between long reads":   {took: 100 * us, most: 500*us + 50 + 200*us + 2},
		"beside a lost tick":   {stalled: 100 * us, most: 500*us + 100*us + 2},
	} {
		t.Run(name, func(t *testing.T) {
			over := func(gain time.Duration) run {
				r := under("leap clock=tick at=1.5s by=5ms", fmt.Sprintf("leap at=1.5s by=%dns", leap-bound-gain))
				if c.stalled > 0 {
					r.faults = append(r.faults, fmt.Sprintf("stall clock=tick at=1.6s for=%dns", c.stalled))
				}
				return r.each(sec).taking(c.took)
			}
			plain, drift := c.took+bound+leap, (sec+c.took)/1000
			hidden := min(2*c.took, bound+1) // long reads hide so small a gain, and drift vouches for it
			over(0).endsAt(t, judge.Bounded, plain+min(hidden, bound))
			over(1).endsAt(t, judge.Bounded, plain+hidden+drift)
			over(c.most).endsAt(t, judge.Bounded, plain+drift)
			over(c.most+1).endsAt(t, judge.Bounded, plain)
		})
	}
}

func TestAHighCallPassesForDriftBesideALeapOfBothClocks(t *testing.T) {
	const blur = bound + 4
	high := func(by time.Duration) run {
		return under("leap clock=both at=2s by=3ms", fmt.Sprintf("glitch clock=tick at=2s by=%dns call=1", by)).each(sec)
	}
	high(ms).endsAt(t, judge.Bounded, bound+3*ms+3*ms+ms+ms+blur)
	high(ms+1).endsAt(t, judge.Bounded, bound+3*ms+3*ms+ms+1+blur)
}

func TestTheErrorOfAStepStaysIfTheLeapThatItEndsWasUnseen(t *testing.T) {
	const counts = 2
	gaining := func(by time.Duration) run {
		return under("leap clock=tick at=1s by=3ms for=5ms", fmt.Sprintf("leap at=1s by=%dns", 3*ms-by))
	}
	gaining(bound).endsAt(t, judge.Bounded, -2*bound-2*counts)
	gaining(bound+counts+501).endsAt(t, judge.Bounded, -bound-counts) // any less passes for drift
}

func TestAHighTickOfUpToTwoCountsIsUnseen(t *testing.T) {
	const counts = 200 * us
	high := func(by time.Duration) run {
		return under(fmt.Sprintf("leap clock=tick at=1s by=%dns for=10us", by), "leap at=1.000005s by=1ms").on("frequency=10000").each(5 * us).until(sec + 20*us)
	}
	high(bound+counts).endsAt(t, judge.Bounded, -bound-counts-(bound+counts))
	high(bound+counts+3).endsAt(t, judge.Bounded, -bound-counts) // any less passes for drift
}

func TestFaultsWithinFaultsCountAtTheirJointSize(t *testing.T) {
	const outer, next, blur = "leap clock=tick at=1s by=2ms for=300ms", "leap clock=tick at=1.5s by=20ms", bound + 2
	inner := "leap clock=tick at=1.1s by=7ms for=10ms"
	under(outer, inner, next).endsAt(t, judge.Bounded, bound+2+9*ms+2*blur+20*ms)
	under(outer, inner, "leap clock=tick at=1.2s by=7ms for=10ms", next).endsAt(t, judge.Bounded, bound+2+9*ms+2*blur+20*ms)
}

func TestARiseThatLongReadsHideIsVouchedForByTheNextGap(t *testing.T) {
	const reads, drift, counts = 200 * us, 1100, 2
	risen := func(by time.Duration, counterAt string) time.Duration {
		r := under(fmt.Sprintf("leap clock=tick at=0.9995s by=%dns", by), "leap at="+counterAt+" by=1ms").taking(reads / 2)
		return r.outcome(t, judge.Bounded, time.Hour).Reading.Bound - bound - by - drift
	}
	for _, at := range []string{"0.9985s", "1.0005s"} {
		assert.Equal(t, 50*us, risen(50*us, at), at)
		assert.Equal(t, reads, risen(reads+bound+counts, at), at)
		assert.Zero(t, risen(reads+bound+counts+1, at), at)
	}
	assert.Equal(t, reads/2+reads/2, risen(reads, "1.0015s"), "the read between hides no more than its length, and the first no more of the drift")
}

func TestWhatDriftAndLagCanHide(t *testing.T) {
	const (
		low, back = "leap clock=tick at=1s by=-1s", "leap clock=tick at=1.5s by=-1h"
		counts    = 2
		blur      = bound + 2*counts // of a step after the clocks have strayed
		drift     = us               // that a gap can hide
	)
	for name, c := range map[string]struct {
		run
		ahead, behind time.Duration // on top of the bound
	}{
		"a remainder that could be drift": {under(low, "leap clock=tick at=1.5s by=999.99ms"), 999_990*us + counts, blur + 2*drift},
		"one that could not":              {under(low, "leap clock=tick at=1.5s by=999.98ms"), 999_980*us + counts, blur},

		"drift before a gain":       {under("drift ppm=-2 for=1s", "leap clock=tick at=1.2s by=3ms", back), 3*ms + blur, blur + 2*us},
		"more of it than is hidden": {under("drift ppm=-20 for=1s", "leap clock=tick at=1.2s by=3ms", back), 3*ms + blur, blur + bound + counts},

		"a small rise, and a gain within the bound": {under("leap clock=tick at=1s by=4us", "leap at=1.5s by=5004ns"), 4 * us, 0},
		"one a little over it":                      {under("leap clock=tick at=1s by=4us", "leap at=1.5s by=6004ns"), 5 * us, 0},
		"one far over it":                           {under("leap clock=tick at=1s by=4us", "leap at=1.5s by=1s"), 8 * us, 0},
	} {
		t.Run(name, func(t *testing.T) { c.boundEndsAt(t, c.ahead, c.behind) })
	}
}

func TestAHighCallDoesNotUseUpEarlierDrift(t *testing.T) {
	const high, back, counts = "glitch clock=tick at=0.5s by=2ms call=2", "leap clock=tick at=1s by=-1h", 2
	under(high, back).endsAt(t, judge.Bounded, -bound-2*ms-counts)
	under(high, back, "drift ppm=1").endsAt(t, judge.Bounded, -bound-2*ms-counts-us) // a whole second of it
	under(high, back, "leap at=0.5s by=1us").endsAt(t, judge.Bounded, -bound-2*ms-counts)
}

func TestAHighCallDoesNotShowThatALowTickHasEnded(t *testing.T) {
	const counts, blur = 2, bound + 2
	low := func(by time.Duration) run {
		return under("leap at=1us by=1ms", fmt.Sprintf("leap clock=tick at=10us by=-%dns for=10us", by),
			"glitch clock=tick at=20us by=2ms call=2").each(us).until(30 * us)
	}
	low(bound+counts).endsAt(t, judge.Bounded, -bound-counts-2*blur) // the step and the call each leave their error
	low(bound+counts+1).endsAt(t, judge.Bounded, -bound-counts)
}

func TestAnErrorFromBeforeAHighTickStays(t *testing.T) {
	const high, counts, blur = "leap clock=tick at=1s by=3ms for=5ms", 2, bound + 2
	under(high).endsAt(t, judge.Bounded, -bound-counts)
	under(high, "leap at=0.5s by=1ms").endsAt(t, judge.Bounded, -bound-counts-blur)
	under(high, "leap clock=tick at=0.5s by=-1us").endsAt(t, judge.Bounded, -bound-counts-blur-us)
	under(high, "leap clock=tick at=0.5s by=-1us for=5ms").endsAt(t, judge.Bounded, -bound-counts)
	under(high, "leap at=0.5s by=1ms", "leap clock=tick at=1.5s by=3ms for=5ms").endsAt(t, judge.Bounded, -bound-counts-blur)
	under(high, "leap clock=tick at=1.5s by=-1h").endsAt(t, judge.Bounded, -bound-counts-blur)

	const unseenFall = "leap clock=tick at=0.4s by=-1us for=200ms"
	under(high, unseenFall, "leap at=0.5s by=1ms").endsAt(t, judge.Bounded, -bound-counts-blur)
	under(high, unseenFall, "leap at=0.5s by=1ms for=5ms").endsAt(t, judge.Bounded, -bound-counts)
}

func TestTheErrorOfALowTickStaysOnlyIfTheCounterStaysAhead(t *testing.T) {
	const counts, blur = 2, bound + 2
	threeLowTicks := func(counter ...string) run {
		return under(append(counter, "leap at=0.5s by=1ms",
			"leap clock=tick at=1s by=-1s every=100ms for=300ms", "leap clock=tick at=1.01s by=1s every=100ms for=300ms")...)
	}
	const once = bound + counts + 2*us + 2*blur // one that has ended, one that has not, and 0.1% of each return's gap
	threeLowTicks().endsAt(t, judge.Bounded, once)
	threeLowTicks("glitch at=1.005s by=1ms every=100ms").endsAt(t, judge.Bounded, once)
	threeLowTicks("leap at=1.005s by=1ms every=100ms").endsAt(t, judge.Bounded, bound+counts+3*us+3*blur)
	threeLowTicks("leap at=1.005s by=1ms every=100ms").endsAt(t, judge.Bounded, -bound-counts)
}

func TestACounterThatFallsUnseenHidesAsMuchOfAStep(t *testing.T) {
	const counts, blur = 200 * us, bound + 200*us
	both := func(counter, tick time.Duration) run {
		return under(fmt.Sprintf("leap at=0.1s by=%v for=5ms", counter), fmt.Sprintf("leap clock=tick at=0.1s by=%v for=5ms", tick)).on("frequency=10000").until(sec)
	}
	both(1100*us, 1105*us).endsAt(t, judge.Bounded, -bound-counts-blur)
	both(1100*us, 1100*us).endsAt(t, judge.Bounded, -bound-counts)
	both(1100*us, 1100*us+2*blur).endsAt(t, judge.Bounded, -bound-counts)
	both(1200*us, 1205*us).endsAt(t, judge.Bounded, -bound-counts)
}

func TestStepsThatEndTogetherMayHaveBeenMeasuredShort(t *testing.T) {
	const counts, blur = 2, bound + 2
	steps := []string{"leap at=0.1s by=1ms every=200ms for=500ms", "leap clock=tick at=0.2s by=-10ms every=200ms for=500ms", "leap clock=tick at=0.7s by=30ms"}
	under(steps...).endsAt(t, judge.Bounded, -bound-counts)
	under(append(steps, "leap clock=tick at=1s by=-1h")...).endsAt(t, judge.Bounded, -bound-counts-blur-2*blur)
}

func TestALargeAllowanceIsNotCalledHeld(t *testing.T) {
	lost := func(length string) run { return under("stall clock=tick at=1s for=" + length) }
	require.Equal(t, judge.Outcome{}, lost("5002ns").outcome(t, judge.Bounded, 0))
	require.Equal(t, judge.Outcome{Detail: "the tick lied, which added up to 5us to the bound"}, lost("5003ns").outcome(t, judge.Bounded, 0))
	require.Empty(t, under("leap clock=tick at=1s by=5002ns").outcome(t, judge.Bounded, 0).Detail)
	require.Contains(t, under("leap clock=tick at=1s by=5003ns").outcome(t, judge.Bounded, 0).Detail, "the tick lied")
}

func TestAReadingsBoundIsTheWiderSide(t *testing.T) {
	for _, fault := range []string{"leap clock=tick at=1s by=3ms", "stall clock=tick at=1s for=3ms"} {
		require.Equal(t, bound+3*ms, under(fault).outcome(t, judge.Bounded, time.Hour).Reading.Bound, fault)
	}
}

func TestANarrowCounterMayHaveStrayedAtAnyStepBack(t *testing.T) {
	const (
		step  = 5 * ms
		whole = 2*step + 5*us // the bound
	)
	r := under("leap clock=tick at=1s by=-1h").on("counter_bits=24 tick_unit=1ns tick_period=5ms")
	r.endsAt(t, judge.Bounded, 2*whole+4)
}

func TestTheJudgeForgetsAllButTheFirstOfManyLevels(t *testing.T) {
	// The tick climbs to 20 ms, falls to a level that it passed, and climbs again by as much.
	climb := func(fall string) run {
		return under("leap clock=tick at=0.1s by=1ms every=10ms for=200ms", "leap clock=tick at=1s by=-"+fall, "leap clock=tick at=1.5s by=2ms for=10ms")
	}
	const blur = bound + 4
	climb("20ms").endsAt(t, judge.Bounded, bound+20*ms+2*ms+blur)
	climb("18ms").endsAt(t, judge.Bounded, bound+20*ms+2*ms+2*blur-2)
}
