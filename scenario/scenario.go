// Package scenario is a simulated machine, a schedule of reads and a list of
// faults: everything that a timer goes through in one run.
//
// A scenario is plain data. [Scenario.Marshal] and [Parse] turn it into a TOML
// file and back without loss, and a file saved by one release opens in every
// later one. [Catalogue] holds faults seen in the field, and [Generate] makes
// up new ones. A scenario gives the same clock values on every platform.
package scenario

import (
	"fmt"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/source"
)

// Limits on one scenario.
const (
	MaxFaults = 10_000
	MaxReads  = 1_000_000_000

	maxFrequency = 1_000_000_000_000
)

// A Scenario is one run. The zero value is 20 s on a healthy machine. The timer
// starts at true time 0.
type Scenario struct {
	Name   string `toml:"name"`
	Story  string `toml:"story"`  // one line on what happens
	Source string `toml:"source"` // where that was seen

	Machine source.Machine
	Reads   Reads
	Faults  []faults.Fault
}

// Build makes the scenario's machine, and injects the faults into it. The fake
// owns true time; a timer reads the faulty source.
func (s Scenario) Build() (*source.Fake, *faults.Source, error) {
	fake, err := s.fake()
	if err != nil {
		return nil, nil, err
	}
	faulty, err := faults.Inject(fake, fake.Now, s.Faults...)
	if err != nil {
		return nil, nil, err
	}
	return fake, faulty, nil
}

func (s Scenario) fake() (*source.Fake, error) {
	if s.Machine.Frequency > maxFrequency {
		return nil, &mistake{"machine", "frequency", "is over the limit of 1 THz"}
	}
	if len(s.Faults) > MaxFaults {
		return nil, &mistake{"fault", "", fmt.Sprintf("%d of them are over the limit of %d", len(s.Faults), MaxFaults)}
	}
	fake, err := source.NewFake(s.Machine)
	if err != nil {
		return nil, &mistake{"machine", "", err.Error()}
	}
	return fake, nil
}

// validateForAnyone finds the mistakes that do not depend on who suffers s.
func (s Scenario) validateForAnyone() error {
	if _, err := s.fake(); err != nil {
		return err
	}
	return faultlist.Check(timeline.Program(s.Machine.Uptime, s.Machine.Date), s.Faults...)
}

// validateAsWritten takes s to be for a timer, unless it names machines.
func (s Scenario) validateAsWritten() error {
	if len(faultlist.Names(s.Faults)) > 0 {
		return s.validateForAnyone()
	}
	return s.Validate()
}

// Validate reports why a timer cannot be run through the scenario. That includes
// a fault that would come after the last read.
func (s Scenario) Validate() error {
	if _, _, err := s.Build(); err != nil {
		return err
	}
	reads := s.reads()
	if err := reads.validate(); err != nil {
		return err
	}
	end := reads.end()
	for i, f := range s.Faults {
		if from, _ := f.Span(); from > end {
			return &faults.Error{Index: i, Kind: f.Kind(), Key: "at", Reason: fmt.Sprintf(
				"is %s, but the reads end at %s; make them last longer", text.Duration(from), text.Duration(end))}
		}
	}
	return nil
}

// End returns the true time at which the reads end.
func (s Scenario) End() time.Duration { return s.reads().end() }

// A mistake is in a table of the scenario, and perhaps in one key of it.
type mistake struct{ table, key, reason string }

func (m *mistake) Error() string {
	if m.key == "" {
		return m.table + ": " + m.reason
	}
	return m.table + ": " + m.key + " " + m.reason
}
