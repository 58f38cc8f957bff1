package source

import (
	"time"

	"github.com/tickproof/tickproof/internal/goruntime"
)

// Standard returns a source whose counter and tick are both time.Since. Made
// inside a testing/synctest bubble, it follows the bubble's time.
func Standard() Source {
	s := standard{start: time.Now()}
	if _, outsideBubble := goruntime.Monotonic(s.start); outsideBubble {
		return datedStandard{s}
	}
	return s // in a bubble, the date is no clock of its own
}

type datedStandard struct{ standard }

func (datedStandard) Date() time.Time { return time.Now().Round(0) }

type standard struct {
	goruntime.OneClock
	start time.Time
}

func (s standard) Counter() uint64       { return uint64(time.Since(s.start)) }
func (s standard) TickCount() uint64     { return s.Counter() }
func (standard) Frequency() uint64       { return uint64(time.Second) }
func (standard) CPUClock() time.Duration { return processCPU() }
func (standard) Traits() Traits {
	return oneClockTraits("time.Since", "the program asked for the standard clock")
}
