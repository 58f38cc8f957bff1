package sim

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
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

func refuse(list []faults.Fault, i int, reason string) error {
	return &faults.Error{Index: i, Kind: list[i].Kind(), Reason: reason}
}

// movesWaits reports whether a wait can end at another true time than it should.
func movesWaits(tl *timeline.Timeline) bool {
	return tl.Touches(timeline.Counter) || tl.Asleep(0) != arith.Forever
}
