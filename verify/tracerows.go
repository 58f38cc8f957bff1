package verify

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/diagnosis"
	"github.com/tickproof/tickproof/internal/unwrap"
	"github.com/tickproof/tickproof/trace"
)

// lookAheadRows is how far the diagnosis runs ahead of the timer. A clock that
// has stopped is known for a liar only some rows later.
const lookAheadRows = 1 << 16

// rowsAhead reads a trace ahead of its replay, and gives each row both a counter
// and a tick.
type rowsAhead struct {
	reader   *trace.Reader
	header   trace.Header
	analysis *diagnosis.Analysis
	trusted  faults.Clock

	recorded, shown unwrap.Clocks
	last            trace.Sample  // as recorded
	forward         time.Duration // the trusted clock's steps forward, in all

	rows        []trace.Sample
	read, taken int64
	err         error
}

func newRowsAhead(reader *trace.Reader) *rowsAhead {
	h := reader.Header()
	a := &rowsAhead{reader: reader, header: h, analysis: diagnosis.NewAnalysis(h), trusted: diagnosis.Trusted(h)}
	a.recorded = unwrap.Clocks{Frequency: h.Frequency, Traits: h.Traits}
	if a.shown = a.recorded; h.NoCounter {
		a.shown.Frequency, a.shown.Traits.CounterBits = uint64(time.Second), 64
	}
	if h.NoTick {
		a.shown.Traits.TickUnit, a.shown.Traits.TickBits = time.Nanosecond, 64
	}
	return a
}

// peek returns the next rows, or none at the end or after an error.
func (a *rowsAhead) peek() []trace.Sample {
	for a.err == nil && len(a.rows) < lookAheadRows {
		var s trace.Sample
		if s, a.err = a.reader.Read(); a.err == nil {
			a.analysis.Add(s, 0)
			a.rows = append(a.rows, a.complete(s))
		} else if a.read > 0 {
			a.analysis.Finish()
		}
	}
	return a.rows
}

func (a *rowsAhead) take() (s trace.Sample) {
	s, a.rows = a.rows[0], a.rows[1:]
	a.taken++
	return s
}

// lied reports whether the trusted clock has been wrong, by the last row taken.
func (a *rowsAhead) lied() bool {
	first := a.analysis.FirstLie()
	return first != 0 && first <= a.taken
}

func (a *rowsAhead) complete(s trace.Sample) trace.Sample {
	if a.read++; a.read == 1 {
		a.last = s
	}
	var step time.Duration
	switch a.trusted {
	case faults.Tick:
		step = a.recorded.Ticked(a.last.Tick, s.Tick)
	case faults.Counter:
		step = a.recorded.Counted(a.last.Counter, s.Counter, 0)
	default:
		step = arith.Sub(s.Wall.Sub(a.last.Wall), s.Stepped)
	}
	a.last, a.forward = s, arith.Add(a.forward, max(0, step))
	if a.header.NoCounter {
		s.Counter = uint64(a.forward)
	}
	if a.header.NoTick {
		s.Tick, s.TickAfter = uint64(a.forward), uint64(a.forward)
	}
	return s
}
