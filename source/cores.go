package source

import (
	"iter"
	"math/bits"
)

// MaxCores is how many cores a [CoreSet] can tell apart.
const MaxCores = 1024

// A CoreSet is an affinity mask: core n is bit n%64 of word n/64. It is a
// plain value so that pinning need not allocate.
type CoreSet [MaxCores / 64]uint64

// Cores returns the set of the given cores, less any outside 0 to MaxCores-1.
func Cores(cores ...int) CoreSet {
	var s CoreSet
	for _, core := range cores {
		if core >= 0 && core < MaxCores {
			s[core/64] |= 1 << (core % 64)
		}
	}
	return s
}

// Has reports whether core is in the set.
func (s CoreSet) Has(core int) bool {
	return core >= 0 && core < MaxCores && s[core/64]>>(core%64)&1 == 1
}

// Lowest returns the lowest core of the set, or 0 if it is empty.
func (s CoreSet) Lowest() int {
	for core := range s.All() {
		return core
	}
	return 0
}

// All yields the cores of the set, lowest first.
func (s CoreSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
