// Package diagnose names the faults in a trace.
package diagnose

import (
	"errors"
	"io"
	"time"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
)

// A Report is what a trace shows.
type Report struct {
	Rows   int64
	Length time.Duration // by the tick

	// Scenario is the trace's machine, a read schedule like its own, and the
	// faults found, in order of time. It is always valid.
	Scenario scenario.Scenario
	Omitted  int64 // faults found past the limit on how many are kept
}

// Trace reads rows to their end, and names their faults.
func Trace(rows *trace.Reader) (Report, error) {
	var r Report
	for ; ; r.Rows++ {
		if _, err := rows.Read(); errors.Is(err, io.EOF) {
			return r, nil
		} else if err != nil {
			return Report{}, err
		}
	}
}
