package faultlist

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

// Later returns f for a machine that is already running, and that r reads: its
// at counts from now or, if it is a leap at a read, its read does.
func Later(f faults.Fault, now time.Duration, r *timeline.Reader) faults.Fault {
	if leap, ok := f.(faults.Leap); ok && leap.Read > 0 {
		clock := timeline.Counter
		if leap.Clock == faults.Wall {
			clock = timeline.Wall
		}
		leap.Read += int(r.Reads(clock))
		return leap
	}
	at, _ := f.Span()
	return with(f, "At", arith.Add(at, now))
}

// End returns faults that do what the list does up to and including a true time,
// and nothing after it. No clock moves back for that: a leap that has yet to be
// undone stays. They are for [Compile] only, since no file can say this.
func End(list []faults.Fault, at time.Duration) (past []faults.Fault) {
	for _, f := range list {
		if _, already := f.(ended); already {
			past = append(past, f)
		} else if from, _ := f.Span(); from <= at {
			past = append(past, ended{f, at})
		}
	}
	return past
}

type ended struct {
	faults.Fault
	at time.Duration
}

// Ended is how package faults sees through it.
func (e ended) Ended() (faults.Fault, time.Duration) { return e.Fault, e.at }
