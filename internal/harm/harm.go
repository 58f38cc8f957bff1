// Package harm is how the checker asks package faults what it has done. It is
// internal so that the contract's bookkeeping can change without breaking users.
package harm

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

// Never stands for the time of something that has not happened.
const Never time.Duration = -1

// A Speed is how many nanoseconds a clock shows in a second of true time.
type Speed int64

// TrueSpeed is the speed of an honest clock.
const TrueSpeed Speed = 1e9

// Over returns what a clock of this speed shows after d.
func (s Speed) Over(d time.Duration) time.Duration {
	if s == TrueSpeed {
		return d
	}
	return time.Duration(min(arith.MulDiv(uint64(d), uint64(s), uint64(TrueSpeed)), uint64(arith.Forever)))
}

// Times returns the speed of a clock that has both.
func (s Speed) Times(other Speed) Speed { return Speed(s.Over(time.Duration(other))) }

// A Summary is what the faults have done to one clock over a stretch of true
// time. Each time is that of the latest such event, or [Never].
type Summary struct {
	Jumped       time.Duration // a leap forward, a glitch or a change of core
	SetBack      time.Duration // a leap back or a reset
	SetBacks     uint64        // how many of those
	Stalled      time.Duration // the end of a stall, which may be still to come
	SpeedChanged time.Duration // other than for a stall

	Slowest, Fastest Speed // outside stalls

	Until time.Duration // nothing more happens to the clock before this
}

// A Witness answers for one faults.Source.
type Witness interface {
	// ToCounter and ToTick sum up the stretch from since to now.
	ToCounter(since time.Duration) Summary
	ToTick(since time.Duration) Summary
	// Unshare has the source give up its lock, which is a quarter of the cost of
	// a simulated read. It must come before any other use, and is only for a
	// source on a fake and its true time, whose reads are marked by BeginRead.
	Unshare()
}

// WitnessOf returns the witness of a faults.Source. Package faults sets it.
var WitnessOf func(source.Source) Witness
