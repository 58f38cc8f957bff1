// Package arith is the integer arithmetic that the other packages share.
// Every result is exact or saturates, unless its comment says that it wraps,
// and is the same on every platform.
package arith

import (
	"math"
	"math/bits"
	"time"
)

// Forever is the longest duration, at which results saturate.
const Forever time.Duration = math.MaxInt64

// Add returns a + b.
func Add(a, b time.Duration) time.Duration {
	sum := a + b
	if (sum^a)&(sum^b) >= 0 {
		return sum
	}
	if b < 0 {
		return math.MinInt64
	}
	return Forever
}

// Sub returns a - b.
func Sub(a, b time.Duration) time.Duration {
	difference := a - b
	if (a^b)&(a^difference) >= 0 {
		return difference
	}
	if b < 0 {
		return Forever
	}
	return math.MinInt64
}

// Times returns n x unit, for a unit that is not negative.
func Times(n uint64, unit time.Duration) time.Duration {
	hi, lo := bits.Mul64(n, uint64(unit))
	if hi != 0 || lo > math.MaxInt64 {
		return Forever
	}
	return time.Duration(lo)
}

// MulDiv returns a x b / c, rounded down. Division by zero saturates.
func MulDiv(a, b, c uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	if hi >= c {
		return math.MaxUint64
	}
	quotient, _ := bits.Div64(hi, lo, c)
	return quotient
}

// Duration returns how long a counter takes over so many counts, rounded down.
func Duration(counts, frequency uint64) time.Duration {
	return time.Duration(min(MulDiv(counts, uint64(time.Second), frequency), math.MaxInt64))
}

// SignedDuration is Duration for a counter that may have gone back. It rounds
// toward zero.
func SignedDuration(counts int64, frequency uint64) time.Duration {
	if counts < 0 {
		return -Duration(uint64(-counts), frequency)
	}
	return Duration(uint64(counts), frequency)
}

// Counts returns how far a counter moves in d, rounded toward zero. It wraps
// at 64 bits as a counter does, so a negative d gives a step back.
func Counts(d time.Duration, frequency uint64) uint64 {
	const second = uint64(time.Second)
	magnitude := uint64(d)
	if d < 0 {
		magnitude = -magnitude
	}
	hi, lo := bits.Mul64(magnitude, frequency)
	counts := lo / second
	if hi != 0 {
		counts, _ = bits.Div64(hi%second, lo, second)
	}
	if d < 0 {
		return -counts
	}
	return counts
}

// Mask returns the highest value of a clock that is 1 to 64 bits wide.
func Mask(width int) uint64 {
	return math.MaxUint64 >> (uint(64-width) % 64)
}

// Step returns the shortest way from one value of a wrapping clock to another.
// Exactly half a wrap counts as forward, where an int64 can hold it.
func Step(from, to, mask uint64) int64 {
	forward := (to - from) & mask
	if forward > mask/2+1 {
		return int64(forward | ^mask)
	}
	return int64(forward)
}

// Mix returns the nth number of a seeded random sequence (SplitMix64).
// Having no state, it can skip over years of simulated time at no cost.
func Mix(seed, n uint64) uint64 {
	z := seed + (n+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
