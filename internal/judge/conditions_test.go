package judge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickproof/tickproof/internal/judge"
)

func TestEachConditionEndsWhereItShould(t *testing.T) {
	const leap = "leap at=1s by=1s"
	for name, c := range map[string]struct {
		property        int
		applies, waived run
		why             string
	}{
		"the tick is read in each half of its wrap": {
			judge.Bounded, under().on("tick_bits=31").each(1<<30 - 1), under().on("tick_bits=31").each(1 << 30), "half the way round",
		},
		"a fast tick is too": {
			judge.Bounded, under("rate clock=tick factor=2").on("tick_bits=31").each(1<<29 - 1).until(1<<29 - 1),
			under("rate clock=tick factor=2").on("tick_bits=31").each(1 << 29).until(1 << 29), "half the way round",
		},
		"and so is one that catches up": {
			judge.Bounded, under("late-ticks for=1s").on("tick_bits=31").each(536870911).until(2 * 536870911), under("late-ticks for=1s").on("tick_bits=31").each(1 << 29).until(1 << 30), "half the way round",
		},
		"within the earlier read": {
			judge.Bounded, under("late-ticks for=500.05ms").on("tick_bits=31").each(500 * ms).until(sec).taking(100 * us),
			under("late-ticks for=600.05ms").on("tick_bits=31").each(600 * ms).until(1200 * ms).taking(100 * us), "half the way round",
		},
		"or the later": {
			judge.Bounded, under("late-ticks for=1000.05ms").on("tick_bits=31").each(50 * ms).until(sec).taking(100 * us),
			under("late-ticks for=1100.05ms").on("tick_bits=31").each(50 * ms).until(1100 * ms).taking(100 * us), "half the way round",
		},
		"even by so much that it seems to lose": {
			judge.Bounded, under("late-ticks for=1s").on("tick_bits=31").each(50 * ms), under("late-ticks for=2s").on("tick_bits=31").each(50 * ms), "half the way round",
		},
		"the tick does not step back by 292 years within a read": {
			judge.Bounded, under("leap clock=tick at=1.00005s by=-1s every=10us for=20us").taking(100 * us),
			under("leap clock=tick at=1.00005s by=-2562047h every=10us for=20us").taking(100 * us), "146 years",
		},
		"a leap of the tick is under half its wrap": {
			judge.Bounded, under("leap clock=tick at=1s by=1072741822ns").on("tick_bits=31"), under("leap clock=tick at=1s by=1072741824ns").on("tick_bits=31"), "half the way round",
		},
		"the tick does not fall in New": {
			judge.Smooth, under("leap clock=tick at=3s by=-1h").starting(us), under("leap clock=tick at=1us by=-1h").starting(us), "the tick jumped",
		},
		"or rise":                           {judge.Smooth, under("leap clock=tick at=3s by=1h").starting(us), under("leap clock=tick at=1us by=1h").starting(us), "the tick jumped"},
		"the counter does not leap":         {judge.Smooth, under("leap at=3s by=1ns"), under("leap at=2s by=1ns"), "the counter lied"},
		"or stall":                          {judge.Smooth, under("stall at=3s"), under("stall at=1s for=1ns"), "the counter lied"},
		"or glitch":                         {judge.Smooth, under("glitch at=3s by=1ns"), under("glitch at=2s by=1ns"), "the counter lied"},
		"even in one call":                  {judge.Smooth, under("glitch at=3s by=1ns call=2"), under("glitch at=2s by=1ns call=2"), "the counter lied"},
		"a glitch is over at the next read": {judge.Recovers, under("glitch at=1s by=1s").until(4*sec + 2*ms), under("glitch at=1s by=1s").until(4*sec + ms), "the run ended"},
		"10 s pass after a stall":           {judge.Recovers, under("stall at=1s for=1s").until(12*sec + ms), under("stall at=1s for=1s").until(12 * sec), "the run ended"},
		"or one of the tick":                {judge.Recovers, under("late-ticks at=1s for=1s").until(12*sec + 2*ms), under("late-ticks at=1s for=1s").until(12*sec + ms), "the run ended"},
		"or a change of rate":               {judge.Recovers, under("rate at=1s factor=2").until(11*sec + ms), under("rate at=1s factor=2").until(11 * sec), "the run ended"},
		"and 3 s after a later leap": {
			judge.Recovers, under("rate factor=2", "stall for=1s", "leap at=9s by=1s").until(12*sec + ms), under("rate factor=2", "stall for=1s", "leap at=9s by=1s").until(12 * sec), "the run ended",
		},
		"the tick does not leap":           {judge.Smooth, under("leap clock=tick at=3s by=1ms"), under("leap clock=tick at=1s by=1ms"), "the tick jumped"},
		"or step back":                     {judge.Smooth, under("leap clock=tick at=3s by=-1h"), under(fall), "the tick jumped"},
		"even by too little to read lower": {judge.Smooth, under("leap clock=tick at=3s by=-1ns"), under("leap clock=tick at=1s by=-1ns"), "the tick jumped"},
		"the tick does not stall":          {judge.Smooth, under("late-ticks at=3s"), under("late-ticks at=1s for=1ms"), "stalled"},
		"the counter drifts by 500 ppm":    {judge.Smooth, under("drift ppm=-500"), under("drift ppm=-501"), "the counter lied"},
		"the tick drifts by 500 ppm":       {judge.Smooth, under("drift clock=tick ppm=500"), under("drift clock=tick ppm=501"), "wrong rate"},
		"both do, together": {
			judge.Smooth, under("drift clock=tick ppm=1", "drift ppm=499"), under("drift clock=tick ppm=1", "drift ppm=500"), "the counter lied",
		},
		"the counter takes four steps to wrap": {
			judge.Smooth, under().on("counter_bits=24 tick_unit=1ns tick_period=4194304ns"), under().on("counter_bits=24 tick_unit=1ns tick_period=4194305ns"), "four steps",
		},
		"there is a fault":     {judge.Recovers, under(leap).until(5 * sec), under("drift ppm=500").until(5 * sec), "no fault"},
		"the run lasts":        {judge.Recovers, under(leap).until(4*sec + ms), under(leap).until(4 * sec), "the run ended"},
		"reads are 1 ms apart": {judge.Recovers, under(leap).until(5 * sec), under(leap).until(5 * sec).each(ms + 1), "over 1 ms apart"},
		"the tick's step is 20 ms": {
			judge.Recovers, under(leap).until(5 * sec).on("tick_period=20ms"), under(leap).until(5 * sec).on("tick_period=20000001ns tick_unit=1ns"), "over 20 ms",
		},
		"the rate is up to 3": {judge.Recovers, under("rate factor=3").until(11 * sec), under("rate factor=3.000000001").until(11 * sec), "outside 1/3 to 3"},
		"the rate is from 1/3": {
			judge.Recovers, under("rate factor=0.333333333").until(11 * sec), under("rate factor=0.333333332").until(11 * sec), "outside 1/3 to 3",
		},
		"the tick only goes forward": {
			judge.Recovers, under("leap clock=tick at=1s by=1s").until(5 * sec), under("leap clock=tick at=1s by=-1s").until(5 * sec), "stepped back",
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.True(t, c.applies.outcome(t, c.property, time.Hour).Broken, c.applies.outcome(t, c.property, time.Hour).Detail)
			waived := c.waived.outcome(t, c.property, time.Hour)
			assert.False(t, waived.Broken, waived.Detail)
			assert.Contains(t, waived.Detail, c.why)
		})
	}
}

func TestTheLiesMustFitInADuration(t *testing.T) {
	const longest = "leap clock=tick at=1s by=4611686018427387903ns"
	assert.Contains(t, under(longest).outcome(t, judge.Bounded, time.Hour).Detail, "the tick lied")
	assert.Contains(t, under(longest, "leap clock=tick at=1.5s by=1ns").outcome(t, judge.Bounded, time.Hour).Detail, "146 years")
}

// A count of this counter is under a nanosecond.
func TestTheLeastLieOfAFastCounterIsSeen(t *testing.T) {
	for _, fault := range []string{"glitch at=1s by=1ns", "glitch at=1s by=1ns call=2", "glitch at=1s by=-1ns call=2"} {
		assert.Equal(t, "the counter lied", under(fault).on("frequency=1500000000").outcome(t, judge.Smooth, 0).Detail, fault)
	}
}

func TestACounterMayRunTooSlowlyToMeasure(t *testing.T) {
	const crawl = "rate factor=0.001"
	r := under(crawl, crawl, crawl, "migrate offsets=[0s,0s] ppm=[-500,0]")
	r.limitEndsAt(t, 0)
}

func TestReadsNeedBeDenseOnlyFromTheFault(t *testing.T) {
	recovers := func(fault string, first, took time.Duration) string {
		j := under(fault).begin(t, judge.Recovers)
		j.Read(&judge.Reading{Call: first, Return: first + took, Value: first}, judge.Checked)
		for at := first + ms; at < 6*sec; at += ms {
			j.Read(&judge.Reading{Call: at, Return: at, Value: at}, judge.Checked)
		}
		return j.Outcome(judge.Recovers).Detail
	}
	const leap, sparse = "leap at=1s by=1s", "reads were over 1 ms apart"
	assert.Empty(t, recovers(leap, sec/2, 0))
	assert.Empty(t, recovers(leap, sec+ms, 0))
	assert.Equal(t, sparse, recovers(leap, sec+ms+1, 0))
	assert.Equal(t, sparse, recovers(leap, sec+ms, 1))
}
