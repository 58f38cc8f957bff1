// Package hunt is the one search for a scenario that makes something fail.
//
// A client gives it a [Try]. The search takes scenarios in order until one fails
// (search.go), and shrinks that while it fails in the same way (shrink.go).
//
// [Timer] needs no more, since a scenario says when a timer is read, and a run
// depends on nothing else. A [Program] does its own reading, and can fail by itself.
// So its faults are aimed at the reads of a healthy run (learn.go, aim.go): first a
// fixed list (list.go, calendar.go), then at random (random.go). A failure is put down
// to a scenario only if it repeats, while healthy runs pass (confirm.go).
package hunt

import (
	"context"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// A Try makes one run under a scenario. If there are clocks to watch, that is a
// healthy run, and it notes their reads. An error leaves the hunt with no verdict.
type Try func(ctx context.Context, s scenario.Scenario, watch []timeline.Clock) (Outcome, error)

// An Outcome is what came of one run.
type Outcome struct {
	Failure error
	Way     string // two failures are the same if this is
	Hung    bool   // the failure is that the run took too long

	Judged   bool            // the scenario could have made it fail
	SetAside error           // why it neither passed nor failed
	Applied  map[string]bool // for each of a timer's properties, whether it was judged

	Length time.Duration    // of true time
	Reads  map[string]Reads // by the name of the machine, which may be ""

	// SawNewFile is for a run that was shown the times of a file that changed during it.
	// The kernel reads the date for those, at instants that are not among the reads.
	SawNewFile bool
}

// Reads are the true times at which each clock was read, in order.
type Reads = map[timeline.Clock][]time.Duration

// A Budget says which scenarios are tried, and for how long.
type Budget struct {
	Seed     uint64
	Runs     int64
	For      time.Duration  // of real time, and at least one run
	Least    int64          // runs that For does not cut short
	Workers  int            // default 1
	Progress func(Progress) // is never called by two goroutines at once
}

// Progress is how far a hunt has come.
type Progress struct {
	Stage string
	Runs  int64         // scenarios so far
	Left  time.Duration // if nothing is found; 0 where that cannot be told
}

// A Result is what a hunt learnt, whether or not it has a verdict.
type Result struct {
	Runs, Judged  int64 // scenarios up to the one that failed, and those that were judged and passed
	SetAside      Tally // by reason
	FirstSetAside error
	Applied       map[string]int64

	// Scenario is that of the finding or, beside an error, the one that gave it. It
	// has a name unless there is none.
	Scenario scenario.Scenario
	Failure  error // the finding
}

// A Tally counts things by name, in the order in which each first came.
type Tally []Count

// A Count is one entry of a [Tally].
type Count struct {
	Name string
	N    int64
}

func (t *Tally) add(name string) {
	const mostNames = 16 // a timer's reasons hold figures, and have no end
	if i := slices.IndexFunc(*t, func(c Count) bool { return c.Name == name }); i >= 0 {
		(*t)[i].N++
	} else if len(*t) < mostNames {
		*t = append(*t, Count{name, 1})
	}
}

// A run is a scenario, and what came of it.
type run struct {
	scenario scenario.Scenario
	Outcome
	err error
}

func (r run) failsLike(other run) bool { return r.err == nil && r.Failure != nil && r.Way == other.Way }

func (try Try) run(ctx context.Context, s scenario.Scenario) run {
	o, err := try(ctx, s, nil)
	return run{s, o, err}
}
