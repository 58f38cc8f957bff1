package timer

import (
	"math"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

const (
	// Five blocks measure a rate to about 0.1%, and a fault has left them
	// within six: under 3 s. Fifteen do three times better within 10 s.
	longestBlock = 460 * time.Millisecond
	recentBlocks = 5
	keptBlocks   = 15

	honestTolerance = 520 * ppm // the contract's 500, and a little for rounding
)

// A history measures the counter against the tick, in blocks between marks.
type history struct {
	step, block time.Duration
	due         time.Duration // the tick at which the next mark may be made
	previous    uint64        // the count before the previous sample's tick

	length int // how many marks there have been
	marks  [keptBlocks + 1]mark
}

// A mark ties the two clocks together by two facts that hold at any rate.
type mark struct{ atMost, atLeast fact }

// A fact is a limit on the time at which the counter showed a count.
type fact struct {
	count uint64
	time  time.Duration
}

func (h *history) start(step time.Duration) {
	// A fine tick measures as well over a shorter time.
	h.step, h.block = step, max(time.Millisecond, longestBlock/time.Millisecond*min(step, time.Millisecond))
}

// add takes in a sample, and reports whether there is a new measurement. Marks
// are made where the tick has just moved: with dense reads, the sample before
// then pins the time down much more closely than G.
func (h *history) add(before, after uint64, tick, ticked, gap time.Duration) bool {
	previous := h.previous
	h.previous = before
	if ticked == 0 || tick < h.due {
		return false
	}
	atMost := fact{before, arith.Add(tick, h.step)}
	if ticked > gap && h.length > 0 {
		atMost = fact{previous, atMost.time - ticked}
	}
	if h.length == 2*len(h.marks) {
		h.length = len(h.marks) // the same place in the ring, and no overflow
	}
	h.marks[h.length%len(h.marks)] = mark{atMost, fact{after, tick}}
	h.length++
	h.due = arith.Add(tick, h.block)
	return h.length > recentBlocks
}

// rulesOut reports whether the last n blocks, or as many as there are, were
// steadily outside f.
func (h *history) rulesOut(f frequencies, n int) bool {
	n = min(n, h.length-1)
	return !h.measure(n).overlaps(f) && h.steady(n)
}

// measure returns the counter's mean frequency over the last n blocks.
func (h *history) measure(n int) frequencies { return between(h.back(n), h.back(0)) }

// steady reports whether each of the last n blocks agrees with their mean.
func (h *history) steady(n int) bool {
	mean := h.measure(n)
	for i := range n {
		if !between(h.back(i+1), h.back(i)).overlaps(mean) {
			return false
		}
	}
	return true
}

func (h *history) back(n int) *mark { return &h.marks[(h.length-1-n)%len(h.marks)] }

// frequencies is a range that a true frequency is sure to lie in.
type frequencies struct{ low, high uint64 }

func around(frequency, tolerance uint64) frequencies {
	margin := arith.MulDiv(frequency, tolerance, math.MaxUint64)
	return frequencies{frequency - margin, frequency + min(margin, math.MaxUint64-frequency)}
}

func (f frequencies) overlaps(g frequencies) bool { return f.low <= g.high && g.low <= f.high }

// centre returns the middle of the range, and half its width as a tolerance.
func (f frequencies) centre() (middle, tolerance uint64) {
	middle = f.low + (f.high-f.low)/2
	return middle, arith.NewRatio(f.high-middle, middle).Fraction
}

func between(from, to *mark) frequencies {
	const wholeCounts = 2 // each end may be up to a count out
	high := frequency(from.atMost, to.atLeast, +wholeCounts)
	return frequencies{frequency(from.atLeast, to.atMost, -wholeCounts), max(high, high+1)}
}

// frequency is rounded down. Over no time at all it may be anything, and saturates.
func frequency(from, to fact, extraCounts int64) uint64 {
	counts := max(0, int64(to.count-from.count)+extraCounts)
	return arith.MulDiv(uint64(counts), uint64(time.Second), uint64(max(0, to.time-from.time)))
}
