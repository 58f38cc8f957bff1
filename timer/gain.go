package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// followAndCount follows a tick that is owed nothing. Its gains on the counter add
// up until a step back, so each counts for the least that it can have been.
func (r *rule) followAndCount(s *sample) Correction {
	d := &r.debt
	lastTook, learnt := max(0, r.took), r.rate.learnt()
	c, gap, moved := r.follow(s)

	var gain time.Duration
	if s.ticked-gap > r.step && moved >= 0 && !learnt && !r.counterUnknown {
		if gap > 0 { // a rate can be too near the claimed one to count as learnt
			gap = max(gap, r.rate.asClaimed(gap))
		}
		gain = r.leastGain(s.ticked, lastTook+gap+r.took.Abs())
	}
	if gain <= 0 {
		d.noteMove(s.ticked, moved)
		return c
	}
	if gain > r.step { // more than a drifting tick slips by, so all of the move was a fault's
		gain = max(0, moved-lastTook-r.rate.grain/2)
	}
	d.unvouched, d.leapt = arith.Add(d.unvouched, gain), arith.Add(d.leapt, s.ticked)
	return c
}

// followAndMeasure follows a tick that may be coming back. If that has gained on the
// counter by a fault, the gain counts for the most that it can have been. It is measured
// at the claimed rate and by the shortest way, so that it cannot pass for wraps.
func (r *rule) followAndMeasure(s *sample) (c Correction, gain time.Duration) {
	lastTook, ticked := r.took, min(s.ticked, longestStep)
	gap, took := r.counted(r.counter, s.before), r.counted(s.before, s.after)
	if lastTook < 0 && gap >= -lastTook { // the counter lied in the last sample, and has come back
		gap += lastTook
	}
	gain = max(0, ticked-gap-r.unslewed)

	var sure bool
	if !r.rate.learnt() {
		sure = r.leastGain(ticked, max(0, lastTook)+gap+took.Abs()) > 0
	} else if r.leastGain(ticked, r.rate.asClaimed(lastTook.Abs()+r.rate.grain)+gap+max(0, took)+ticked/slewDivisor) <= 0 {
		gain = 0 // the rest comes of that rate
	}

	c, _, moved := r.follow(s)
	if gain == 0 || !sure && c.Kind != CounterBehind {
		r.debt.noteMove(ticked, moved)
		return c, 0
	}
	r.debt.unvouched = arith.Add(r.debt.unvouched, gain)
	return c, gain
}

// noteMove takes a move of the tick that is no gain, and may undo an earlier one.
func (d *debt) noteMove(ticked, moved time.Duration) {
	if moved < 0 {
		d.unvouched = max(0, d.unvouched+moved)
	}
	d.leapt = max(d.leapt, ticked) // both clocks may have
}

// leastGain returns how much of a move of the tick neither its lag nor drift can explain.
func (r *rule) leastGain(ticked, counted time.Duration) time.Duration {
	const driftDivisor = 1998 // a little over 500 ppm of true time, by a counter that is slow by as much
	return min(ticked, longestStep) - counted - r.step - r.rate.grain - max(0, counted)/driftDivisor
}

// counted returns the shortest time from one value of the counter to another, at its
// claimed rate.
func (r *rule) counted(from, to uint64) time.Duration {
	return clamp(arith.SignedDuration(arith.Step(from, to, r.counterMask), r.rate.claimed), -longestStep, longestStep)
}

// blur is how far the tick's lag can make a step differ from its end.
func (r *rule) blur() time.Duration { return 2*r.step + r.rate.grain }

// A doubt is how much further the unslewed counter may be out, going by the last
// sample alone. A step that is measured from it is out by as much, and so is a gain.
type doubt struct{ ahead, behind time.Duration }

func (r *rule) doubt() doubt {
	took := max(0, r.took)
	knownToFollowTheTick := clamp(r.minLag+r.over, 0, took)
	return doubt{r.unslewed - knownToFollowTheTick, clamp(took-r.unslewed, 0, took)}
}
