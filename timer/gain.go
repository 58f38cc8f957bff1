package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// followAndCount follows a tick that is owed nothing. Its gains on the counter add
// up until a step back, so each counts for the least that it can have been.
func (r *rule) followAndCount(s *sample) Correction {
	lastTook, behind, learnt, counts := max(0, r.took), r.mayBeBehind(), r.rate.learnt(), r.rate.counted
	if learnt {
		lastTook = max(lastTook, r.rate.asClaimed(lastTook))
	}
	c, gap, moved := r.follow(s)
	if moved == 0 && r.debt.unvouched == 0 { // as in most samples
		r.debt.leapt = max(r.debt.leapt, s.ticked)
		return c
	}
	if moved > 0 { // the counter may be back at its claimed rate
		byRate := max(0, r.rate.claimedTime(int64(r.rate.counted-counts))-gap-r.took)
		gap, moved = gap+byRate, max(0, moved-byRate)
	}
	// A learnt rate alone can make either sign of a gain, but not both.
	stepped, beyondDrift := r.correcting(c), r.leastGain(s.ticked, lastTook+gap+r.took.Abs()) > 0
	if moved > 0 && !r.counterUnknown && (stepped && beyondDrift || !learnt && (stepped || beyondDrift)) {
		r.debt.noteGain(s.ticked, moved-behind)
	} else {
		r.debt.noteMove(s.ticked, moved, r.blur())
	}
	return c
}

// followAndMeasure follows a tick that may be coming back. If that has gained on the
// counter by a fault, the gain counts for the most that it can have been. It is measured
// at the claimed rate and by the shortest way, so that it cannot pass for wraps.
func (r *rule) followAndMeasure(s *sample) (c Correction, gain time.Duration) {
	lastTook, behind, learnt := r.took, r.mayBeBehind(), r.rate.learnt()
	ticked, gap, took := min(s.ticked, longestStep), r.counted(r.counter, s.before), r.counted(s.before, s.after)
	gain = max(0, ticked-gap-min(0, took)-r.unslewed)

	var sure bool
	switch {
	case !learnt:
		sure = r.leastGain(ticked, max(0, lastTook)+gap+took.Abs()) > 0
	case r.leastGain(ticked, r.rate.asClaimed(lastTook.Abs()+r.rate.grain)+gap+max(0, took)+ticked/slewDivisor) > 0:
		sure = max(ticked, ticked-gap) > r.rate.wrap/4 // or else a correction will show it
	default:
		gain = 0 // it comes of the learnt rate
	}

	c, _, moved := r.follow(s)
	switch {
	case gain > 0 && (sure || c.Kind == CounterBehind):
		r.debt.unvouched = arith.Add(r.debt.unvouched, gain)
		return c, gain
	case moved > 0 && !learnt && !r.counterUnknown && r.correcting(c):
		r.debt.noteGain(ticked, moved-behind)
	default:
		r.debt.noteMove(ticked, moved, r.blur())
	}
	return c, 0
}

// correcting reports whether the reading may have stepped ahead of the counter, and not
// just slewed. Healing after the counter has leapt only gives back part of what was cut.
func (r *rule) correcting(c Correction) bool {
	return c.Kind != 0 || r.tick < r.healer.stepsUntil && r.healer.skipped > 0
}

func (d *debt) noteGain(ticked, gain time.Duration) {
	d.unvouched, d.leapt = arith.Add(d.unvouched, max(0, gain)), arith.Add(d.leapt, ticked)
}

// noteMove takes a move that is no gain. It can settle the count, but never adds to it.
// A small count may be all drift, so it wears away faster than drift could build it up.
func (d *debt) noteMove(ticked, moved, blur time.Duration) {
	d.leapt = max(d.leapt, ticked) // both clocks may have
	if d.unvouched == 0 && moved >= 0 {
		return
	}
	least, small, drift := -blur, 2*blur, ticked/slewDivisor
	if moved < least { // the counter has leapt, which hides this gap's drift, and must not cancel a later gain
		least, small = min(0, d.unvouched), small+2*drift
	}
	d.unvouched = clamp(arith.Add(d.unvouched, moved), least, max(0, d.unvouched))
	if d.unvouched <= small {
		d.unvouched -= clamp(d.unvouched, 0, drift)
	}
}

// leastGain returns how much of a move of the tick neither its lag nor drift can explain.
func (r *rule) leastGain(ticked, counted time.Duration) time.Duration {
	const driftDivisor = 1998 // a little over 500 ppm of true time, by a counter that is slow by as much
	return min(ticked, longestStep) - counted - r.step - r.rate.grain - max(0, counted)/driftDivisor
}

// counted returns the shortest time from one value of the counter to another, at its
// claimed rate.
func (r *rule) counted(from, to uint64) time.Duration {
	return r.rate.claimedTime(arith.Step(from, to, r.counterMask))
}
