// Package faults describes the ways in which clocks go wrong, as plain data,
// and injects them into any [source.Source].
//
// Faults compose: leaps add up and rates multiply. Each is placed in true time
// or by scheduled read, so a list of faults means the same for every timer,
// however many clock calls it makes. The same faults give the same clock values
// on every platform.
//
// These fields mean the same in every kind that has them:
//
//   - Clock is the clock that is hit. The zero value is the counter.
//   - At is the true time at which the fault starts. A jump at 0 comes just
//     after, so that a timer started at 0 suffers it.
//   - For is how long it lasts, or goes on repeating. Zero is to the end.
//   - Every, if not zero, repeats it at that period. A stall or a suspend then
//     lasts For each time, and repeats to the end.
//   - Seed, if not zero, moves each repeat to a random instant of its period.
//   - On, if not empty, names the one machine of a cluster that suffers it.
//     Timers and package sim have no named machines, and refuse it.
//
// The struct tags are the keys of a scenario file.
package faults

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// A Fault is one of this package's structs.
type Fault interface {
	// Kind returns the fault's name in a scenario file.
	Kind() string
	// Span returns the true times at which the fault starts and ends. One that
	// never ends gives the longest Duration.
	Span() (from, to time.Duration)

	install(*plan)
}

// A Kind is one entry of [Kinds].
type Kind struct {
	Zero    Fault  // the zero value of its struct
	Summary string // one line
}

// Kinds lists every kind of fault.
func Kinds() []Kind {
	return []Kind{
		{Leap{}, "a clock jumps forward or back, for good or for a while"},
		{Glitch{}, "a clock is wrong for a read or a few, then right again"},
		{Stall{}, "a clock stops and never makes up the time; on the tick, lost ticks"},
		{LateTicks{}, "the tick stops, then catches up"},
		{Rate{}, "a clock runs at another speed"},
		{Drift{}, "a clock runs a few parts in a million fast or slow"},
		{Slew{}, "NTP runs the date and the system's other clocks fast or slow, but not the raw counter"},
		{Reset{}, "a clock starts again from zero"},
		{Wrap{}, "an honest clock reaches the top of its width"},
		{Migrate{}, "the thread moves between cores whose counters disagree"},
		{RefusePin{}, "pinning to a core fails"},
		{Suspend{}, "the machine sleeps, and each clock counts that or not"},
		{Preempt{}, "time passes between two clock calls of one read"},
		{Slow{}, "every clock call takes a while"},
	}
}

// A Clock says which of a source's clocks a fault hits.
type Clock int

// The clocks. They are independent: a fault of one moves no other.
const (
	Counter Clock = iota
	Tick
	Both // the counter and the tick
	Wall // the date
)

var clockNames = [...]string{"counter", "tick", "both", "wall"}

func (c Clock) String() string {
	if c < Counter || c > Wall {
		return "Clock(" + strconv.Itoa(int(c)) + ")"
	}
	return clockNames[c]
}

// UnmarshalText is the inverse of String.
func (c *Clock) UnmarshalText(text []byte) error {
	i := slices.Index(clockNames[:], string(text))
	if i < 0 {
		return fmt.Errorf(`%.40q is no clock; write "counter", "tick", "both" or "wall"`, text)
	}
	*c = Clock(i)
	return nil
}

// An Error is a fault that cannot be injected.
type Error struct {
	Index  int    // its place in the list, from 0
	Kind   string // its kind
	Key    string // the field that is wrong, as a scenario file spells it; may be empty
	Reason string
}

func (e *Error) Error() string {
	if e.Key == "" {
		return fmt.Sprintf("fault %d (%s): %s", e.Index+1, e.Kind, e.Reason)
	}
	return fmt.Sprintf("fault %d (%s): %s %s", e.Index+1, e.Kind, e.Key, e.Reason)
}
