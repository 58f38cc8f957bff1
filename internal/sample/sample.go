// Package sample reads a machine's clocks once, in the order that a trace has them.
package sample

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

// NoCore is trace.NoCore.
const NoCore = -1

// A Sample is trace.Sample, which says what its fields mean.
type Sample struct {
	Counter, Tick, TickAfter uint64
	Core                     int
	Wall                     time.Time
	Stepped                  time.Duration
}

// Take reads the counter between two reads of the tick, and the wall clock too
// unless date is nil.
func Take(src source.Source, date func() time.Time) Sample {
	s := Sample{Tick: src.TickCount(), Core: NoCore}
	if orderer, ok := src.(source.Orderer); ok {
		s.Counter = orderer.OrderedCounter() // any other read could run ahead of the first tick
	} else {
		s.Counter = src.Counter()
	}
	if date != nil {
		s.Wall = date().UTC()
	}
	s.TickAfter = src.TickCount()
	return s
}

// Wrapped drops the bits that a source left above its clocks' widths.
func (s Sample) Wrapped(t source.Traits) Sample {
	s.Counter &= arith.Mask(t.CounterBits)
	s.Tick &= arith.Mask(t.TickBits)
	s.TickAfter &= arith.Mask(t.TickBits)
	return s
}
