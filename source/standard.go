package source

import "time"

// Standard returns a source whose counter and tick are both time.Since. Made
// inside a testing/synctest bubble, it follows the bubble's time.
func Standard() Source { return standard{time.Now()} }

type standard struct{ start time.Time }

func (s standard) Counter() uint64       { return uint64(time.Since(s.start)) }
func (s standard) TickCount() uint64     { return s.Counter() }
func (standard) Frequency() uint64       { return uint64(time.Second) }
func (standard) CPUClock() time.Duration { return processCPU() }
func (standard) Traits() Traits {
	return oneClock("time.Since", "the program asked for the standard clock")
}
