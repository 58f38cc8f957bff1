package trace

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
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
func estimateFrequency(samples []Sample, t source.Traits) (uint64, error) {
	spans := cutSpans(samples, t)
	if len(spans) < minSpans {
		return 0, errors.New("the tick moves too little")
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.rate(), b.rate()) })
	median := spans[len(spans)/2]
	rate := median.rate()
	if rate == 0 {
		return 0, errors.New("the counter does not advance")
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
		return 0, errors.New("the counter keeps no steady rate against the tick")
	}
	return total.rate(), nil
}

// cutSpans cuts the rows where the tick has just moved, since its lag is least
// there. Spans are shared out by moves, so that one long gap cannot take them all.
func cutSpans(samples []Sample, t source.Traits) (spans []span) {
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
		open.counts += arith.Step(samples[i-1].Counter, samples[i].Counter, arith.Mask(t.CounterBits))
		switch units := arith.Step(samples[i-1].Tick, samples[i].Tick, arith.Mask(t.TickBits)); {
		case units < 0:
			open, openMoves = span{}, 0
		case units > 0:
			open.length = arith.Add(open.length, arith.Times(uint64(units), t.TickUnit))
			if openMoves++; openMoves >= len(moves)/maxSpans && open.length >= 2*t.TickStep {
				spans = append(spans, open)
				open, openMoves = span{}, 0
			}
		}
	}
	return spans
}
