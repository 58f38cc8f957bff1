package judge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickproof/tickproof/internal/judge"
)

const (
	fall       = "leap clock=tick at=1s by=-1h"
	freshStart = 2 * (bound + 2) // two bounds, each with two counts
	drift      = 2 * ms          // 0.1% of a run
)

func TestEachLieOfTheTickWidensTheLimitByItsSize(t *testing.T) {
	for name, c := range map[string]struct {
		run
		widened time.Duration
	}{
		"no lie":                     {under(), 0},
		"a lie of the counter":       {under("leap at=1s by=1h", "stall at=1.5s"), 0},
		"one that no read meets":     {under("leap clock=tick at=1000.2ms by=1h for=0.5ms"), 0},
		"a leap":                     {under("leap clock=tick at=1s by=3s"), 3 * sec},
		"a leap of both clocks":      {under("leap clock=both at=1s by=3s"), 3 * sec},
		"two leaps":                  {under("leap clock=tick at=1s by=3s", "leap clock=tick at=1.5s by=1s"), 4 * sec},
		"a step that reads no lower": {under("leap clock=tick at=1s by=-30us"), 30 * us},
		"a leap and its end":         {under("leap clock=tick at=1s by=30us for=100ms"), 60 * us},
		"a stall":                    {under("stall clock=tick at=1s for=100ms"), 100 * ms},
		"one part in a million":      {under("drift clock=tick ppm=1"), 2 * us},
		"a slow tick":                {under("rate clock=tick at=1s factor=0.5"), sec / 2},
	} {
		t.Run(name, func(t *testing.T) { c.limitEndsAt(t, c.widened) })
	}
}

func TestATickThatReadsLowerCostsAFreshStartAndNotItsSize(t *testing.T) {
	for name, c := range map[string]struct {
		run
		widened time.Duration
	}{
		"once":                    {under(fall), freshStart + drift},
		"twice":                   {under(fall, "leap clock=tick at=1.5s by=-1h"), 2*freshStart + drift},
		"the end of a leap":       {under("leap clock=tick at=1s by=3s for=100ms"), 3*sec + freshStart + drift},
		"with the counter's leap": {under("leap at=0.5s by=7ms", fall), 7*ms + freshStart + drift},
		"or its later stall":      {under(fall, "stall at=1.5s for=100ms"), 100*ms + freshStart + drift},
		"in both clocks":          {under("leap clock=both at=1s by=-3s"), 3*sec + freshStart + drift},
	} {
		t.Run(name, func(t *testing.T) { c.limitEndsAt(t, c.widened) })
	}
}

// A timer may have met either value first, in that read and again in the next.
func TestAJumpWithinAReadCostsItsSizeAndTwoFreshStarts(t *testing.T) {
	const took = 100 * us
	under("leap clock=tick at=20us by=3s").starting(took).limitEndsAt(t, 3*sec+2*(freshStart+2*took)+drift)
	under("glitch clock=tick at=1s by=-3s call=2").limitEndsAt(t, 3*sec+2*freshStart+drift)
}

func TestAGapOfHalfTheCountersWrapCountsAsItsLie(t *testing.T) {
	const half = 1 << 23
	oneGap := func(length time.Duration) run {
		return under("leap clock=tick at=1ms by=-1h").on("counter_bits=24").each(length).until(length)
	}
	oneGap(half-1).limitEndsAt(t, freshStart+(half-1)/1000)
	oneGap(half).limitEndsAt(t, freshStart+half/1000+half+2*half)
}

func TestAFreshStartCostsTheTimersOwnBound(t *testing.T) {
	under(fall).claiming(judge.Claim{Bound: ms}).endsAt(t, judge.Bounded, ms+2*(ms+2)+drift)
	under(fall).claiming(judge.Claim{Bound: 1}).endsAt(t, judge.Bounded, 1+2*(2*step+2)+drift) // but at least two steps
}

func TestBoundedIsHeldOnlyWithinTheTimersOwnBound(t *testing.T) {
	r := under("leap clock=tick at=1s by=3s")
	for _, property := range []int{judge.Bounded, judge.Live} {
		for _, side := range []time.Duration{1, -1} {
			assert.Zero(t, r.outcome(t, property, side*bound), "held")
			excused := r.outcome(t, property, side*(bound+1))
			assert.Equal(t, judge.Outcome{Detail: "the tick lied, which added up to 3s to the bound"}, excused)
		}
	}
}
