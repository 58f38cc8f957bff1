package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// followAndWeigh returns the counter's gap, and how far the tick has moved the unslewed
// counter. The rate in use may be wrong, so a move counts as far as the claimed one agrees.
func (r *rule) followAndWeigh(s *sample) (c Correction, gap, moved time.Duration) {
	counts := r.rate.counted
	c, gap, byCounter := r.follow(s)
	if r.unslewed == byCounter && r.took <= r.step { // as in most samples
		return c, gap, 0
	}
	byRate := r.rate.claimedTime(int64(r.rate.counted-counts)) - gap - r.took
	if took := max(r.took, r.rate.claimedTime(r.tookCounts)); took > 0 { // the tick may have been read at its start
		r.unslewed = max(r.unslewed, min(byCounter+max(0, byRate), took))
	}
	moved = r.unslewed - byCounter
	return c, gap + max(0, byRate), clamp(moved-byRate, min(0, moved), max(0, moved))
}

// followAndCount follows a tick that is owed nothing. Its gains on the counter add
// up until a step back, so each counts for the least that it can have been.
func (r *rule) followAndCount(s *sample) Correction {
	lastTook, behind, learnt := max(0, r.took), r.doubt().behind, r.rate.learnt()
	if learnt {
		lastTook = max(lastTook, r.rate.claimedTime(r.tookCounts))
	}
	c, gap, moved := r.followAndWeigh(s)
	if moved == 0 && r.debt.unvouched == 0 {
		r.debt.leapt = max(r.debt.leapt, s.ticked)
		return c
	}
	corrected := c.Kind != 0 && !learnt // a learnt rate alone can cause a correction
	if d := &r.debt; moved > 0 && !r.counterUnknown && (corrected || r.leastGain(s.ticked, lastTook+gap+r.took.Abs()) > 0) {
		d.addDrift(gap)
		d.unvouched, d.leapt = arith.Add(d.unvouched, max(0, moved-behind)), arith.Add(d.leapt, s.ticked)
		d.beforeGain = 0 // the next step may end this gain instead
	} else {
		d.noteMove(s.ticked, moved, r.blur())
	}
	return c
}

// followAndMeasure follows a tick that may be coming back. If that has gained on the
// counter by a fault, the gain counts for the most that it can have been. It is measured
// at the claimed rate and by the shortest way, so that it cannot pass for wraps.
func (r *rule) followAndMeasure(s *sample) (c Correction, gain time.Duration) {
	gap, took, lastTook := r.rate.claimedTime(s.between), r.rate.claimedTime(s.during), r.rate.claimedTime(r.tookCounts)
	unslewed, band, learnt, uncertainty := r.unslewed, r.band(), r.rate.learnt(), r.rate.uncertainty()
	gain = max(0, arith.Sub(s.ticked, gap+min(0, took)+unslewed))
	sure := r.leastGain(s.ticked, max(0, lastTook)+gap+took) > 0
	c, longerGap, moved := r.followAndWeigh(s)

	switch {
	case !learnt && gain == 0 && moved > 0 && c.Kind == CounterBehind: // a healer must not follow a tick that is catching up
		r.unslewed, moved = r.unslewed-moved, 0
		r.repay(r.debt.owed, r.debt.owed)
	case !learnt:
	case r.leastGain(s.ticked, max(0, -lastTook, unslewed)+r.rate.claimedTime(2)+gap+max(0, took)) > 0:
		rateError, _ := arith.Part(longerGap.Abs(), uncertainty, 0)
		mayHaveWrapped := arith.Sub(s.ticked, min(0, gap)) > r.rate.wrap/4
		sure = mayHaveWrapped || r.leastGain(s.ticked, max(0, unslewed)+longerGap+rateError+r.took.Abs()) > 0
	default:
		gain = 0 // it comes of the learnt rate
	}
	if gain == 0 || !sure && c.Kind != CounterBehind {
		r.debt.noteMove(s.ticked, moved, r.blur())
		return c, 0
	}

	// A small gain may have built up before this sample. If it is larger, the next will show the rest.
	builtUp := band + max(0, gap+took)/driftDivisor + clamp(lastTook-unslewed, -band, band+lastTook.Abs())
	if least := gain - max(0, took); least <= builtUp {
		gain, r.took = max(1, least), max(0, -least)
	}
	r.debt.addDrift(gap)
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
	if moved < least { // the counter has leapt: that hides this gap's drift, and cancels no more of a later gain than the lag can add
		least, small = min(-blur/2, d.unvouched), small+2*drift
	}
	d.unvouched = clamp(arith.Add(d.unvouched, moved), least, max(0, d.unvouched))
	if d.unvouched <= small {
		d.unvouched -= clamp(d.unvouched, 0, drift)
	}
}

const driftDivisor = 1998 // a little over 500 ppm of true time, by a counter that is slow by as much

// addDrift is for the gap of a step or a gain, before it is counted.
func (d *debt) addDrift(gap time.Duration) {
	if d.owed == 0 { // only the count can still hold any
		d.drift = clamp(d.unvouched, 0, d.drift)
	}
	if gap < 0 { // a leap of both clocks has ended in it, and was longer
		gap = d.longest
	}
	d.drift = arith.Add(d.drift, gap/driftDivisor)
}

// leastGain returns how much of a move of the tick neither its lag nor drift can explain.
func (r *rule) leastGain(ticked, counted time.Duration) time.Duration {
	return min(ticked, longestStep) - counted - r.band() - max(0, counted)/driftDivisor
}
