package arith

import (
	"math"
	"math/bits"
	"time"
)

// A Ratio is a number with 64 bits on each side of the point. It turns counts
// into nanoseconds without a division.
type Ratio struct{ Whole, Fraction uint64 }

// NewRatio returns a / b, rounded up so that a whole product is never one
// short. Division by zero saturates.
func NewRatio(a, b uint64) Ratio {
	if b == 0 {
		return Ratio{math.MaxUint64, math.MaxUint64}
	}
	fraction, rest := bits.Div64(a%b, 0, b)
	if rest != 0 {
		fraction++
	}
	return Ratio{a / b, fraction}
}

// Mul returns n x r + carry in whole nanoseconds, and the fraction left over.
// Passing that to the next call keeps a long sum from gathering rounding errors.
func (r Ratio) Mul(n, carry uint64) (product time.Duration, rest uint64) {
	over, whole := bits.Mul64(n, r.Whole)
	part, fraction := bits.Mul64(n, r.Fraction)
	rest, carry = bits.Add64(fraction, carry, 0)
	whole, carry = bits.Add64(whole, part, carry)
	if over|carry|whole>>63 != 0 {
		return Forever, 0
	}
	return time.Duration(whole), rest
}

// Part is Mul for a ratio under 1, given by its Fraction, and a d that is not negative.
func Part(d time.Duration, fraction, carry uint64) (part time.Duration, rest uint64) {
	whole, rest := bits.Mul64(uint64(d), fraction)
	rest, carry = bits.Add64(rest, carry, 0)
	return time.Duration(whole + carry), rest
}
