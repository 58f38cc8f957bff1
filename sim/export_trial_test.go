package sim

import (
	"testing"
	"time"

	"github.com/tickproof/tickproof/scenario"
)

// An Outcome is what came of one run.
type Outcome struct {
	Failure, SetAside error
	Goroutines        string
	Calls             int64
}

// Try runs the property once.
func Try(t *testing.T, s scenario.Scenario, patience time.Duration, property func(*Clock) error) (Outcome, error) {
	o, err := trial{scenario: s, mostCalls: 10_000, patience: patience}.run(t, property)
	return Outcome{o.failure, o.setAside, o.goroutines, o.calls}, err
}
