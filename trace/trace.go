// Package trace records what a machine's clocks read, and reads it back.
//
// A trace is CSV with one row a [Sample]. [Record] samples a source at a steady
// rate, a [Recorder] keeps the latest samples of a running timer, and a [Writer]
// takes samples from anywhere. All three put the [Header] in leading # lines,
// and write whole lines, so that a trace is readable however the writing ends.
//
// A [Reader] gives back exactly what was written, in constant memory. It also
// reads another program's log of one, two or three of the clocks: the counter,
// the tick and the wall clock. It does not guess in silence: a value that is
// damaged or ambiguous is an error of the form "name:line: cause; mend", and
// what it took each column for, an estimated frequency, records that it passed
// over and a doubtful last line are warnings.
//
// Format 1 stays readable in every later release. The file docs/traces.md has
// the format, the shapes of log that are read, and the limits.
package trace

import (
	"time"

	"github.com/tickproof/tickproof/internal/sample"
	"github.com/tickproof/tickproof/source"
)

// NoCore is the Core of a sample that was taken on an unknown core.
const NoCore = -1

// A Sample is one read of the counter, between two reads of the tick. A clock
// that the trace lacks is zero.
type Sample struct {
	Counter   uint64
	Tick      uint64    // read before the counter
	TickAfter uint64    // read after it; equal to Tick in a trace without that column
	Core      int       // below source.MaxCores, or NoCore
	Wall      time.Time // in UTC; read between the two ticks

	// Stepped is how far a time service says, in a log of the wall clock alone, that
	// it has stepped that clock since the sample before. A [Writer] does not keep it.
	Stepped time.Duration
}

// A Header describes the clocks that a trace was taken from.
type Header struct {
	Frequency uint64 // counts per second, as the platform claimed
	Traits    source.Traits
	Injected  string // the scenario that was injected into the real clocks, if any

	NoCounter, NoTick bool          // the trace lacks that clock
	WallStep          time.Duration // the most by which the wall clock lags; 0 if the trace lacks it
}

// HasWall reports whether the trace has a wall clock.
func (h Header) HasWall() bool { return h.WallStep > 0 }

func take(src source.Source, date func() time.Time) Sample { return Sample(sample.Take(src, date)) }

func (s Sample) wrapped(t source.Traits) Sample { return Sample(sample.Sample(s).Wrapped(t)) }
