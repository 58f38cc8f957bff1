package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/unwrap"
)

const (
	maxLookAheadRows = 1 << 18
	maxSpans         = 16
	minSpans         = 3 // the fewest that can outvote a fault
)

// A span is a stretch of rows, as each clock measured it.
type span struct {
	counts int64
	length time.Duration
}

func (s span) rate() uint64 {
	return arith.MulDiv(uint64(max(s.counts, 0)), uint64(time.Second), uint64(s.length))
}

// estimateFrequency returns the counter's rate over the spans that agree with
// the median one, which leaves out those with a leap or a stall. It sums them
// because the tick's lag at the end of one span cancels at the start of the next.
func estimateFrequency(samples []Sample, h Header) (uint64, error) {
	t, other := h.Traits, "tick"
	if h.NoTick {
		samples, other = wallAsTick(samples), "wall clock"
		t.TickStep = h.WallStep
	}
	spans := cutSpans(samples, &unwrap.Clocks{Traits: t})
	if len(spans) < minSpans {
		return 0, fmt.Errorf("the %s moves too little", other)
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.rate(), b.rate()) })
	median := spans[len(spans)/2]
	rate := median.rate()
	if rate == 0 {
		return 0, errors.New("the counter does not advance, or by under one count a second")
	}
	var total span
	agreeing := 0
	for _, s := range spans {
		// The length of each of the two may be out by a tick step.
		tolerance := min(arith.MulDiv(rate, 2*uint64(t.TickStep), uint64(min(s.length, median.length))), rate/2)
		if max(s.rate(), rate)-min(s.rate(), rate) > tolerance {
			continue
		}
		agreeing++
		if s.counts <= math.MaxInt64-total.counts && s.length <= arith.Forever-total.length {
			total = span{total.counts + s.counts, total.length + s.length}
		}
	}
	if agreeing <= len(spans)/2 {
		return 0, fmt.Errorf("the counter keeps no steady rate against the %s", other)
	}
	return total.rate(), nil
}

func wallAsTick(samples []Sample) []Sample {
	samples = slices.Clone(samples)
	for i, s := range samples {
		samples[i].Tick = uint64(s.Wall.Sub(samples[0].Wall))
	}
	return samples
}

// cutSpans cuts the rows where the tick has just moved, since its lag is least
// there. Spans are shared out by moves, so that one long gap cannot take them all.
func cutSpans(samples []Sample, c *unwrap.Clocks) (spans []span) {
	var moves []int
	for i := 1; i < len(samples); i++ {
		if samples[i].Tick != samples[i-1].Tick {
			moves = append(moves, i)
		}
	}
	if len(moves) == 0 {
		return nil
	}
	var open span
	openMoves := 0
	for i := moves[0] + 1; i < len(samples); i++ {
		open.counts += c.Counts(samples[i-1].Counter, samples[i].Counter, 0)
		switch ticked := c.Ticked(samples[i-1].Tick, samples[i].Tick); {
		case ticked < 0:
			open, openMoves = span{}, 0
		case ticked > 0:
			open.length = arith.Add(open.length, ticked)
			if openMoves++; openMoves >= len(moves)/maxSpans && open.length >= 2*c.Traits.TickStep {
				spans = append(spans, open)
				open, openMoves = span{}, 0
			}
		}
	}
	return spans
}
