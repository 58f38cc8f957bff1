package timer

import (
	"math"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

// Five blocks measure a rate to about 0.1%, and a fault has left them in under 3 s.
const (
	longestBlock = 440 * time.Millisecond
	blocks       = 5

	honestDivisor = 1900 // the contract's 500 ppm, and a little for rounding
)

// A history measures the counter against the tick, in blocks between marks.
//
// Its offset is the counter's time less the tick's. That rises and falls with
// the tick's lag, so a mark is made of the two samples in a stretch at which it
// is lowest and highest: those tie the clocks together most closely.
type history struct {
	step, unit, block time.Duration
	counted           time.Duration // the counter's time, wrapping
	due               time.Duration // the tick at which the next stretch starts
	stretch           stretch

	// Where the offset would be with no lag, if the counter is honest.
	honestLow, honestHigh, honestAt time.Duration

	length int // how many marks there are
	marks  [blocks + 1]mark
}

// A stretch is a mark being gathered.
type stretch struct {
	open                 bool
	start                time.Duration
	lowest, highest, gap time.Duration // offsets, and the longest time between samples
	mark
}

// A mark ties the two clocks together by two facts that hold at any rate.
type mark struct{ atMost, atLeast fact }

// A fact is a limit on the time at which the counter showed a count.
type fact struct {
	count uint64
	time  time.Duration
}

// A countedSample is a sample as the rule has counted it.
type countedSample struct {
	before, after   uint64 // all the counts so far
	tick, gap, took time.Duration
}

func (h *history) start(traits source.Traits) {
	// A fine tick measures as well over a shorter time.
	h.step, h.unit = traits.TickStep, traits.TickUnit
	h.block = max(time.Millisecond, longestBlock/time.Millisecond*min(h.step, time.Millisecond), 8*h.step)
}

// forget is for when the two clocks can no longer be lined up with the past.
func (h *history) forget() { h.length, h.stretch.open, h.due = 0, false, 0 }

// wants takes in the counter's time since the last sample, and reports whether this
// one falls in a stretch.
func (h *history) wants(tick, counted time.Duration) bool {
	h.counted += counted
	return h.stretch.open || tick >= h.due
}

// add takes in a sample that is wanted, and reports whether there is a new measurement.
func (h *history) add(c *countedSample) bool {
	before, after := h.counted-c.took-c.tick, h.counted-c.tick
	s := &h.stretch
	if !s.open {
		*s = stretch{open: true, start: c.tick, lowest: math.MaxInt64, highest: math.MinInt64}
		h.due = arith.Add(c.tick, h.block)
	}
	if before > s.highest {
		s.highest, s.atMost = before, fact{c.before, c.tick}
	}
	if after < s.lowest {
		s.lowest, s.atLeast = after, fact{c.after, c.tick}
	}
	s.gap = max(s.gap, c.gap+c.took)
	if c.tick-s.start < h.block/4 {
		return false
	}
	h.close(c.tick)
	return h.length > blocks
}

func (h *history) close(tick time.Duration) {
	s := &h.stretch
	s.open = false
	if h.length == 0 {
		h.assumeHonest()
	}
	drift, slack := (tick-h.honestAt)/honestDivisor, (tick-s.start+2*h.step)/honestDivisor
	h.honestLow, h.honestHigh = max(h.honestLow-drift, s.highest-h.step-slack), min(h.honestHigh+drift, s.lowest+slack)
	h.honestAt = tick

	s.atMost.time = arith.Add(s.atMost.time, h.regularLag())

	copy(h.marks[1:], h.marks[:])
	h.marks[0], h.length = s.mark, min(h.length+1, len(h.marks))
}

// regularLag returns the most that the tick lags if it is regular, which may be
// far below G: what the stretch has seen, and what can hide between its samples
// and in the tick's rounding. A tick that moves a unit at a time hardly rounds.
func (h *history) regularLag() time.Duration {
	seen, rounding := max(0, h.stretch.highest-h.stretch.lowest), h.unit
	if seen < 2*h.unit {
		rounding = min(h.unit, time.Millisecond)
	}
	return clamp(seen+h.stretch.gap+rounding, 0, h.step)
}

// disproved reports whether no honest counter could have made the marks since
// assumeHonest. Unlike the measurements, this holds for an irregular tick too. It turns
// true before a wrong rate can take the reading to the edge of the tick's band,
// because the rule tolerates more than honest drift.
func (h *history) disproved(grain time.Duration) bool { return h.honestLow > h.honestHigh+grain }

func (h *history) assumeHonest() {
	h.honestLow, h.honestHigh = h.stretch.lowest-longestStep, h.stretch.lowest+longestStep
}

// measure returns the counter's mean frequency over all the blocks.
func (h *history) measure() frequencies { return between(&h.marks[blocks], &h.marks[0]) }

// steady reports whether each block agrees with that mean.
func (h *history) steady() bool {
	mean := h.measure()
	for i := range blocks {
		if !between(&h.marks[i+1], &h.marks[i]).overlaps(mean) {
			return false
		}
	}
	return true
}
