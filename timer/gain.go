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
		lastTook = max(lastTook, r.rate.claimedTime(r.tookCounts))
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
	corrected := c.Kind != 0 && !learnt // a learnt rate alone can cause a correction
	if d := &r.debt; moved > 0 && !r.counterUnknown && (corrected || r.leastGain(s.ticked, lastTook+gap+r.took.Abs()) > 0) {
		d.unvouched, d.leapt = arith.Add(d.unvouched, max(0, moved-behind)), arith.Add(d.leapt, s.ticked)
	} else {
		d.noteMove(s.ticked, moved, r.blur())
	}
	return c
}

// followAndMeasure follows a tick that may be coming back. If that has gained on the
// counter by a fault, the gain counts for the most that it can have been. It is measured
// at the claimed rate and by the shortest way, so that it cannot pass for wraps.
func (r *rule) followAndMeasure(s *sample) (c Correction, gain time.Duration) {
	gap, took := r.counted(r.counter, s.before), r.counted(s.before, s.after)
	gain = max(0, arith.Sub(s.ticked, gap+min(0, took)+r.unslewed))

	var sure bool
	switch lastTook := r.rate.claimedTime(r.tookCounts); {
	case !r.rate.learnt():
		sure = r.leastGain(s.ticked, max(0, lastTook)+gap+took.Abs()) > 0
	case r.leastGain(s.ticked, lastTook.Abs()+r.rate.claimedTime(2)+gap+max(0, took)+s.ticked/slewDivisor) > 0:
		sure = arith.Sub(s.ticked, min(0, gap)) > r.rate.wrap/4 // or else a correction will show it
	default:
		gain = 0 // it comes of the learnt rate
	}

	c, _, moved := r.follow(s)
	if gain == 0 || !sure && c.Kind != CounterBehind {
		r.debt.noteMove(s.ticked, moved, r.blur())
		return c, 0
	}
	// A small gain may have built up earlier. If it is larger, the next sample will show the rest.
	if least := gain - max(0, took); least <= r.blur() {
		gain, r.took = max(1, least), 0
	}
	r.debt.unvouched = arith.Add(r.debt.unvouched, gain)
	return c, gain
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
