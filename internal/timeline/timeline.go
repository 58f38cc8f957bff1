// Package timeline is a list of faults, compiled. It says what each clock shows
// at a true time, when it first reaches a value, and what has been done to it.
//
// A [Timeline] is immutable, and owns no time and no lock: each client brings
// its own true time. So a fault is written once, and means the same to a timer
// in the harness, to Go code in a bubble and to a traced program. What depends
// on the order of reads is kept by the client, in a [Reader].
//
// All arithmetic is in integers, and gives the same values on every platform.
package timeline

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// Never stands for the time of something that has not happened.
const Never time.Duration = -1

// A Clock is a place in a [Machine]'s list of clocks.
type Clock int

// The clocks, in the order in which machines list them. Faults can name the first three.
const (
	Counter Clock = iota
	Tick
	Wall
	Boot // the counter, but it always counts sleep
	Raw  // the counter, but no slew reaches it; only a program has it
)

// A Timeline is what the faults do to one machine.
type Timeline struct {
	clocks   []clock
	cores    *Cores
	sleeps   index[stretches]
	refusals index[Span]
	costs    index[cost]
	pauses   []mark
}

// A clock is what the faults do to one clock.
type clock struct {
	Spec
	origin uint64 // what the honest clock showed at true time 0, where that matters
	start  uint64 // added from the first, to make it wrap

	jumps    jumps
	waiting  []waitingJump
	glitches []mark
	curve    curve
	holds    index[Span] // it stands still, then catches up
}

// Touches reports whether any fault can ever make the clock lie.
func (tl *Timeline) Touches(c Clock) bool {
	k := &tl.clocks[c]
	return len(k.jumps.items)+len(k.waiting)+len(k.glitches) > 0 || k.paced() || k.Suffers == Counter && tl.cores != nil
}

// Paces reports whether the clock ever stops or changes its speed.
func (tl *Timeline) Paces(c Clock) bool { return tl.clocks[c].paced() }

func (k *clock) paced() bool { return len(k.curve.segments)+len(k.holds.items) > 0 }

// Clocks returns how many clocks there are.
func (tl *Timeline) Clocks() int { return len(tl.clocks) }

// Spec describes a clock.
func (tl *Timeline) Spec(c Clock) *Spec { return &tl.clocks[c].Spec }

// Origin returns what the honest clock showed at true time 0. It is known only
// for a clock that is reset, wraps or changes its pace.
func (tl *Timeline) Origin(c Clock) uint64 { return tl.clocks[c].origin }

// Shows returns the time that a clock shows at t, counted from what it would
// honestly have shown at 0: for an honest clock, t itself. Glitches belong to
// reads, and cores to threads, so neither is in it.
func (tl *Timeline) Shows(c Clock, t time.Duration) time.Duration {
	jumped, _ := tl.clocks[c].jumps.sum(t)
	return tl.shows(c, t, jumped)
}

func (tl *Timeline) shows(c Clock, t time.Duration, jumped uint64) time.Duration {
	paced, _ := tl.Paced(c, t)
	return arith.Add(paced, tl.clocks[c].Duration(jumped))
}

// Paced returns what Shows would if the clock never jumped, and its speed.
func (tl *Timeline) Paced(c Clock, t time.Duration) (time.Duration, Speed) {
	k := &tl.clocks[c]
	if hold, held := k.heldAt(t); held {
		t = hold.From
	}
	return k.curve.at(t)
}

// heldAt returns the earliest of the holds that t is in.
func (k *clock) heldAt(t time.Duration) (hold Span, held bool) {
	for hold := range k.holds.during(t, t) {
		if hold.has(t) {
			return *hold, true
		}
	}
	return Span{}, false
}

// Jumped returns the sum of a clock's jumps up to t, in its own units and
// wrapping, and when the next one is.
func (tl *Timeline) Jumped(c Clock, t time.Duration) (sum uint64, next time.Duration) {
	k := &tl.clocks[c]
	sum, next = k.jumps.sum(t)
	return k.start + sum, next
}

// Stepped returns the value at t of a clock that moves in steps, given its
// honest value then, and leaving out jumps. Going by the clock's own time keeps
// it moving in steps, whatever its pace.
func (tl *Timeline) Stepped(c Clock, honest uint64, t time.Duration) uint64 {
	k := &tl.clocks[c]
	if !k.paced() {
		return honest
	}
	units := k.Units(t)
	units += uint64(arith.Step(k.origin+units, honest, k.Mask()))
	shown, _ := tl.Paced(c, time.Duration(units)*k.Unit)
	return honest + k.Units(shown) - units
}

// Reaches returns the first true time, from from on, at which the clock shows
// value or more, or [arith.Forever] if there is none.
//
// Endless steps back can put that off for any length of time. The search then
// ends early, with sure false, at a time before which the value is not reached.
func (tl *Timeline) Reaches(c Clock, value, from time.Duration) (t time.Duration, sure bool) {
	const mostHops = 1000
	t = from
	for range mostHops {
		if t == arith.Forever || tl.Shows(c, t) >= value {
			return t, true
		}
		t = tl.mightReach(c, value, t)
	}
	return t, false
}

// mightReach returns when the clock would reach a value if it never stepped
// back, or when the next fault begins to move it, whichever comes first.
func (tl *Timeline) mightReach(c Clock, value, from time.Duration) time.Duration {
	k := &tl.clocks[c]
	jumped, next := k.jumps.sum(from)
	wanted := arith.Sub(value, k.Duration(jumped))
	if !k.paced() && wanted < next {
		return wanted
	}
	early, late := from, k.jumps.nextStart(from)
	for late-early > 1 {
		t := early + (late-early)/2
		paced, _ := tl.Paced(c, t)
		if arith.Add(paced, k.jumps.between(&k.Spec, from, t).Gained) >= wanted {
			late = t
		} else {
			early = t
		}
	}
	return late
}
