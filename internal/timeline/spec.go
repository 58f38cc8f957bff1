package timeline

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A Spec describes one clock.
type Spec struct {
	Suffers     Clock // the faults of which clock
	CountsSleep bool  // even where a suspend stops that clock
	Steered     bool  // a slew paces it, though it is a counter, as it does every other clock

	Frequency uint64        // units in a second; or else
	Unit      time.Duration // the length of one
	Bits      int
	Lag       time.Duration // the most by which it lags true time

	// Origin returns what the honest clock showed at true time 0. Reading a
	// clock takes time, so it is called only if a fault needs it.
	Origin func() uint64
}

// Mask returns the clock's highest value.
func (s *Spec) Mask() uint64 { return arith.Mask(s.Bits) }

// Units returns d in the clock's own units, rounded toward zero and wrapping.
func (s *Spec) Units(d time.Duration) uint64 {
	if s.Frequency != 0 {
		return arith.Counts(d, s.Frequency)
	}
	return uint64(d / s.Unit)
}

// Duration returns what a move by so many units looks like. On a clock that
// wraps, one of over half the way round looks like a step back.
func (s *Spec) Duration(units uint64) time.Duration {
	step := arith.Step(0, units, s.Mask())
	if step < 0 {
		return -s.length(uint64(-step))
	}
	return s.length(uint64(step))
}

// HalfWrap returns how long the clock takes to go half the way round.
func (s *Spec) HalfWrap() time.Duration { return s.length(s.Mask()/2 + 1) }

func (s *Spec) length(units uint64) time.Duration {
	if s.Frequency != 0 {
		return arith.Duration(units, s.Frequency)
	}
	return arith.Times(units, s.Unit)
}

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
