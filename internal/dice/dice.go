// Package dice makes the random choices that scenarios are drawn from. It uses
// integers only, so a seed gives the same on every platform.
package dice

import (
	"math/bits"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// Dice return a number below n.
type Dice func(n uint64) uint64

// Seeded returns dice whose throws follow from a seed.
func Seeded(seed uint64) Dice {
	var throws uint64
	return func(n uint64) uint64 {
		throws++
		return arith.Mix(seed, throws) % n
	}
}

// OneOf draws one of the options.
func OneOf[T any](d Dice, options ...T) T { return options[d(uint64(len(options)))] }

// Sometimes is true one time in n.
func (d Dice) Sometimes(n uint64) bool { return d(n) == n-1 }

// Sign draws -1 or 1.
func (d Dice) Sign() time.Duration { return OneOf[time.Duration](d, -1, 1) }

// UpTo draws evenly from 0 to most.
func (d Dice) UpTo(most time.Duration) time.Duration { return time.Duration(d(uint64(most) + 1)) }

// Spread draws from least to most, each order of magnitude as often as another.
func (d Dice) Spread(least, most time.Duration) time.Duration {
	if most <= least {
		return least
	}
	from := least << d(uint64(bits.Len64(uint64(most/least))))
	return from + min(most-from, d.UpTo(from))
}
