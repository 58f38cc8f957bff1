// Package trace records what a machine's clocks read, and reads it back.
//
// A trace is CSV with one row a [Sample]. [Record] samples a source at a steady
// rate, a [Recorder] keeps the latest samples of a running timer, and a [Writer]
// takes samples from anywhere. All three put the [Header] in leading # lines,
// and write whole lines, so that a trace is readable however the writing ends.
//
// A [Reader] gives back exactly what was written, in constant memory. It also
// reads a bare log from another program, as editors, shells and spreadsheets
// leave it. It does not guess in silence: a value that is damaged or ambiguous
// is an error of the form "name:line: cause; mend", and an estimated frequency
// or a doubtful last line is a warning.
//
// Format 1 stays readable in every later release. The file docs/traces.md has
// the format, the defaults for bare logs and the limits.
package trace

import (
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

// NoCore is the Core of a sample that was taken on an unknown core.
const NoCore = -1

// A Sample is one read of the counter, between two reads of the tick.
type Sample struct {
	Counter   uint64
	Tick      uint64 // read before the counter
	TickAfter uint64 // read after it; equal to Tick in a trace without that column
	Core      int    // below source.MaxCores, or NoCore
}

// A Header describes the clocks that a trace was taken from.
type Header struct {
	Frequency uint64 // counts per second, as the platform claimed
	Traits    source.Traits
	Injected  string // the scenario that was injected into the real clocks, if any
}

// wrapped drops the bits that a source left above its clocks' widths.
func (s Sample) wrapped(t source.Traits) Sample {
	s.Counter &= arith.Mask(t.CounterBits)
	s.Tick &= arith.Mask(t.TickBits)
	s.TickAfter &= arith.Mask(t.TickBits)
	return s
}

// take reads a sample. An unordered counter could run ahead of the first tick.
func take(src source.Source) Sample {
	s := Sample{Tick: src.TickCount(), Core: NoCore}
	if orderer, ok := src.(source.Orderer); ok {
		s.Counter = orderer.OrderedCounter()
	} else {
		s.Counter = src.Counter()
	}
	s.TickAfter = src.TickCount()
	return s
}
