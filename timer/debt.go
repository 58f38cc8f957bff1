package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// When the tick steps back, the rule carries its elapsed tick across by the
// counter, and from then on is ahead of the real tick by a debt. Faults that come
// and go must not leave debts behind, or the errors would add up.
//
// So the rule keeps count of how far it has gained on the counter, and pays that
// much of the debt by standing still. Then either no debt is left, and it is where
// the tick is, or no gain, and it is not ahead of the counter. So it is never
// further ahead than one of the clocks, however many faults there have been.
//
// After a reset of both clocks, or a stall of the counter that follows a reset of
// the tick, that would stop it for the uptime. So a payment can wait for a sign that
// the tick comes and goes. It is not forgotten, and the next step back is such a sign.
type debt struct {
	owed, before time.Duration // now, and before the last step
	unvouched    time.Duration // the gain on the counter; below 0 if a little too much was paid
	leapt        time.Duration // how far the tick may have leapt: a step over twice as long is a reset
	placed       time.Duration // how much of the last step is a guess at where a long sample met it
	returns      int           // how many more gains are taken for the tick coming back
}

// returnsPerStep allows for a step that is several faults, which end apart.
const returnsPerStep = 8

// driftDivisor gives a little over 500 ppm of true time, by a counter that is slow by as much.
const driftDivisor = 1998

func (d *debt) beginStep() { d.before, d.placed, d.returns = d.owed, 0, returnsPerStep }

// noteMove takes a move of the tick, and how far the reading was moved off the
// counter in that gap. That can settle the count, but never adds to it.
func (d *debt) noteMove(ticked, moved time.Duration) {
	if d.unvouched != 0 {
		d.unvouched = clamp(arith.Add(d.unvouched, moved), min(0, d.unvouched), max(0, d.unvouched))
	}
	d.leapt = max(d.leapt, ticked) // both clocks may have
}

// noteGain is for a move forward that comes of a fault.
func (d *debt) noteGain(ticked, gain time.Duration) {
	d.unvouched, d.leapt = arith.Add(d.unvouched, max(0, gain)), arith.Add(d.leapt, ticked)
}

// beyondDrift reports whether a gain on the counter comes of a fault. A tick that only
// drifts can take the reading two steps off an honest counter, and 500 ppm of the gap.
func (r *rule) beyondDrift(gain, gap, lastTook time.Duration) bool {
	if gain -= 2*r.step + r.rate.grain + lastTook; gap < 0 || gain <= 0 {
		return gap < 0
	}
	byRate := max(0, r.rate.asClaimed(gap)-gap) // one too near the claimed rate to count as learnt
	return gain-byRate > (lastTook+gap+r.took.Abs())/driftDivisor
}

func (r *rule) carried() bool { return r.debt.owed != 0 }

// stepBack carries the elapsed tick, but for as much of the step as may end a leap.
func (r *rule) stepBack(s *sample) {
	d := &r.debt
	d.beginStep()
	d.placed = max(0, r.took)
	waiting := min(d.owed, d.unvouched) > 0
	between, during := r.counted(r.counter, s.before), r.counted(s.before, s.after)
	lost := -min(0, between) - min(0, during)
	if lost > 0 {
		d.unvouched = arith.Add(max(0, d.unvouched), lost)
	}
	d.leapt = max(d.leapt, s.ticked, max(0, between)+max(0, during))
	r.carry(s)

	blur := r.blur() - r.took.Abs() // a long sample can only hide more of the step
	reset := !waiting && s.steppedBack/2 > arith.Add(d.leapt, blur)
	if undone := min(d.unvouched, max(arith.Sub(d.owed, d.before), lost)); undone > 0 && !reset {
		r.repay(undone, min(s.steppedBack, blur))
	} else if s.ticked >= s.steppedBack { // the fast path may have seen the leap
		r.repay(0, min(s.steppedBack/2, blur))
	}
}

// owe is for a step back with no counter value to carry it from.
func (r *rule) owe(step time.Duration) {
	r.debt.beginStep()
	r.debt.owed = arith.Add(r.debt.owed, step)
}

// followInDebt follows the tick, and then takes back what may be undoing a step.
func (r *rule) followInDebt(s *sample) Correction {
	d := &r.debt
	blur, was, lastTook, counterLied := r.blur(), *d, r.took, r.took < 0
	counted, ticked := r.counted(r.counter, s.before), min(s.ticked, longestStep)
	if counterLied && counted >= -r.took { // and has come back
		counted += r.took
	}
	r.placeStep(counted - ticked)
	lead := r.unslewed + counted - ticked // by the counter alone
	gain := r.gain(s, lead)

	r.moveTick(s.ticked)
	c := r.follow(s)

	// A leap need not cause a correction: it can hide in a lie of the counter, or pass for wraps of it.
	asWraps := max(ticked, ticked-counted)+blur > min(r.rate.wrap, longestStep)/2 && (c.Kind != 0 || gain > r.blur()+ticked/slewDivisor)
	if gain > 0 && (c.Kind == CounterBehind || counterLied || asWraps || d.unvouched > max(0, was.unvouched)) {
		d.unvouched = arith.Add(was.unvouched, gain)
	} else {
		gain, blur = 0, blur-lastTook.Abs() // nothing was measured from that sample
	}
	if d.unvouched > 0 { // any gap may be both clocks coming back
		d.leapt = arith.Add(was.leapt, ticked)
	}

	var undone time.Duration
	if was.mayBeComingBack(ticked, gain > 0) {
		undone = clamp(d.unvouched, 0, min(d.leapt, max(gain, ticked)))
		if gain > 0 {
			d.returns, r.lead = d.returns-1, lead+gain+max(0, r.took)
			if rest := d.owed - undone - d.before; rest-d.placed <= blur-lastTook.Abs() { // all but the guess has come back
				undone, d.placed = undone+clamp(rest, 0, min(undone, d.placed)), 0
			}
		}
	}
	if undone > 0 || d.owed < 0 && c.Kind != 0 {
		r.unslewed = r.lead // what lies between them is drift, and no gain
		r.repay(undone, min(undone, blur))
		if d.owed == 0 && d.unvouched < undone/8+min(undone, was.placed) { // more likely an error in measuring the step than a leap
			d.unvouched = min(0, d.unvouched)
		}
	}
	return c
}

// mayBeComingBack tells a move of the tick that may undo a step from one that is
// more likely idle time, or a counter that has stopped.
func (d *debt) mayBeComingBack(ticked time.Duration, gained bool) bool {
	if ticked > d.leapt || ticked >= d.owed/2 {
		return true
	}
	if gained {
		return d.returns > 0
	}
	return ticked >= d.unvouched/2
}

// gain returns how far the tick has gained on the counter, given the lead that the
// counter alone would have in a sample.
func (r *rule) gain(s *sample, lead time.Duration) time.Duration {
	took := max(0, r.counted(s.before, s.after)) // the tick is read up to this much later
	switch {
	case !r.rate.learnt():
		took = clamp(r.took, 0, took) // a longer one than usual may be a leap
	case r.unslewed-lead-took <= r.step+r.rate.grain+r.rate.asClaimed(r.took.Abs())+s.ticked/slewDivisor:
		return 0 // the rest of the gain comes of that rate
	}
	return max(0, -lead-took)
}

// counted returns the shortest time from one value of the counter to another, at its
// claimed rate.
func (r *rule) counted(from, to uint64) time.Duration {
	return clamp(arith.SignedDuration(arith.Step(from, to, r.counterMask), r.rate.claimed), -longestStep, longestStep)
}

// repay takes the elapsed tick back toward the real one, by an amount that may be
// out by blur.
func (r *rule) repay(amount, blur time.Duration) {
	d := &r.debt
	left := arith.Sub(d.owed, amount)
	owed := d.settle(left, blur)
	if owed == d.owed && amount == 0 {
		return
	}
	r.tick = arith.Sub(r.tick, arith.Sub(d.owed, owed))
	if owed == left && owed > 0 && min(r.over, r.took) > r.step { // the step has yet to be placed in its sample
		d.owed, d.unvouched = owed, arith.Sub(d.unvouched, amount)
		return
	}
	unslewed := clamp(arith.Add(r.lead, arith.Sub(left, owed)), -r.step, r.step+max(0, r.took))
	paid := arith.Add(arith.Sub(d.owed, owed), max(r.unslewed, -r.step)-unslewed)
	d.owed, d.unvouched = owed, max(-r.blur(), arith.Sub(d.unvouched, paid))
	r.anchor(unslewed)
	r.unslewed = unslewed
	r.healer.start(r.lead, r.took)
}

// blur is how far a measure of the debt may be out.
func (r *rule) blur() time.Duration { return 2*r.step + r.stretch + r.rate.grain + r.took.Abs() }

// settle returns what is left to owe. If that is nearly what it was before, or
// nothing, the rest is paid too.
func (d *debt) settle(left, blur time.Duration) time.Duration {
	for _, owed := range [...]time.Duration{d.before, 0} {
		if arith.Sub(left, owed).Abs() <= blur {
			return max(0, min(left, owed))
		}
	}
	return max(0, left)
}
