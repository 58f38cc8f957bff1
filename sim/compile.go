package sim

import (
	"time"

	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

// compile returns the timeline of a machine that starts on a date.
func compile(s scenario.Scenario, date time.Time) (*timeline.Timeline, error) {
	if _, err := source.NewFake(s.Machine); err != nil {
		return nil, err
	}
	return faultlist.Compile(timeline.Bubble(s.Machine.Uptime, date), s.Faults...)
}
