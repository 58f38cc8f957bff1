package timer

import (
	"math"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// frequencies is a range that the counter's true frequency lies in.
type frequencies struct{ low, high uint64 }

func around(frequency, tolerance uint64) frequencies {
	margin := arith.MulDiv(frequency, tolerance, math.MaxUint64)
	return frequencies{frequency - margin, frequency + min(margin, math.MaxUint64-frequency)}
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

// overlaps is false of an empty range, which a fault within a mark can give.
func (f frequencies) overlaps(g frequencies) bool { return max(f.low, g.low) <= min(f.high, g.high) }

// centre returns the middle of the range, and half its width as a tolerance.
func (f frequencies) centre() (middle, tolerance uint64) {
	middle = f.low + (f.high-f.low)/2
	return middle, arith.NewRatio(f.high-middle, middle).Fraction
}
