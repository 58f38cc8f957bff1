// Package diagnose names the faults in a trace, and makes of them a scenario
// that does on a simulated machine what the recorded one did.
//
// It names leaps, glitches, stalls, changes of rate, cores whose counters
// disagree, and the first wrap of each clock. An honest trace has no faults but
// wraps: a clock may drift by 0.1%, and a row may be preempted for as long as
// its second tick shows. A clock that reads lower than before is always named.
// Where rows are close together, any other fault that stands apart from the
// rest is found if it is larger than about four tick steps.
//
// A trace has no true time, and a leap of one clock looks just like a stall of
// another. So the tick is trusted over the counter, and either over the wall
// clock, unless it steps back, plainly stands still, or is outvoted by the other
// two. A fault that all the clocks share is not seen. Times are the trusted
// clock's, from the first row, with what it lost put back.
//
// A trace of any length takes constant memory, and gives the same report on
// every platform. The file docs/diagnosis.md says how exact the results are.
package diagnose

import (
	"errors"
	"io"
	"time"

	"github.com/tickproof/tickproof/internal/diagnosis"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
)

// A Report is what a trace shows.
type Report struct {
	Rows   int64
	Length time.Duration // by the trusted clock

	// Scenario is the trace's machine, a read schedule like its own, and the
	// faults found, in order of time. It is always valid.
	Scenario scenario.Scenario
	Omitted  int64 // faults found past the first 1,000, and left out

	// BackAtLeast is the longest step back from row to row in a trace of one clock,
	// but for those that a time service told of. The time between the rows comes on top.
	BackAtLeast time.Duration
}

// Trace reads rows to their end, and names their faults. Its only errors are
// those of rows.
func Trace(rows *trace.Reader) (Report, error) {
	a := NewAnalysis(rows.Header())
	for {
		s, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return a.Finish(), nil
		}
		if err != nil {
			return Report{}, err
		}
		a.Add(s)
	}
}

// An Analysis is [Trace] for samples that come one at a time.
type Analysis struct{ inner *diagnosis.Analysis }

// NewAnalysis starts on the clocks h, which must pass [source.Validate].
func NewAnalysis(h trace.Header) *Analysis { return &Analysis{diagnosis.NewAnalysis(h)} }

// Add takes the next sample.
func (a *Analysis) Add(s trace.Sample) { a.inner.Add(s, 0) }

// Finish ends the analysis, which must have had a sample.
func (a *Analysis) Finish() Report { return Report(a.inner.Finish()) }
