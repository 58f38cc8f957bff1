package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// Neither a step nor a gain is measured exactly, and those errors must not add up
// either. So a step's first payments lean toward the real tick, and one that nearly
// undoes the step undoes all of it. What it pays too little stays in the count, and so
// does up to a blur of what it pays too much.

// blur is how far the tick's lag can make a step differ from its end.
func (r *rule) blur() time.Duration { return 2*r.step + r.rate.grain }

// A doubt is how much further the unslewed counter may be out, going by the last
// sample alone. A step that is measured from it is out by as much, and so is a gain.
type doubt struct{ ahead, behind time.Duration }

func (r *rule) doubt() doubt { return doubt{r.unslewed, max(0, r.took-max(0, r.unslewed))} }

// nearlyUndoes reports whether a step that leaves so much owed has brought the debt back
// to what it was before a gain. One that ends a leap may have overshot by a blur, and any
// by its doubt.
func (r *rule) nearlyUndoes(left, before, leap time.Duration) bool {
	if left >= before {
		return left-before <= r.blur()
	}
	overshot := r.debt.last.doubt.behind
	if leap > r.blur() {
		overshot += r.blur()
	}
	return before-left <= overshot && left > r.step
}

// comeBack takes a gain for the end of the last step. It leans by a band, and by as much
// as a long sample may have added to the step, or taken from the gain.
func (r *rule) comeBack(gain time.Duration, ofGain doubt, drift time.Duration) {
	d := &r.debt
	ofStep := d.last.doubt
	if gain <= r.blur()+ofGain.behind { // it may have built up before that sample
		ofGain.ahead = 0
	}
	near, lean := r.blur()+ofStep.ahead+ofGain.ahead, r.band()+ofStep.ahead+ofGain.ahead
	if d.returns == 0 { // to lean at every gain would stop the timer beside a slow counter
		lean = 0
	}
	d.beforeGain, d.returns = d.owed, max(0, d.returns-1)
	// What is left of the step may now be short by this lean, and by this sample.
	d.last.doubt = doubt{behind: ofStep.behind + max(0, ofStep.ahead) + max(0, r.took)}
	r.unslewed = max(0, r.took)
	r.settle(gain, lean, near)
	switch {
	case r.carried():
	case d.unvouched < ofStep.behind+ofGain.behind+drift: // no more than the errors
		d.unvouched = min(0, d.unvouched)
	default: // what is left of the gain is a leap
		d.unvouched -= ofGain.behind
	}
}

// comeBackUnmeasured is for a blurred sample. No counter vouches for the tick's move,
// so all of it may be the end of a step. It returns how much of the move it has paid.
func (d *debt) comeBackUnmeasured(ticked time.Duration) (paid time.Duration) {
	if d.owed == 0 || !d.mayBeComingBack(ticked, ticked, false) {
		return 0
	}
	paid = min(ticked, d.owed)
	d.owed, d.returns = d.owed-paid, max(0, d.returns-1)
	return paid
}

// settle pays an amount, and up to lean more. If the amount brings the debt near to
// what it was before the last step, or to nothing but drift, it goes the rest of the
// way. It never leans past either.
func (r *rule) settle(amount, lean, near time.Duration) {
	d := &r.debt
	left, level := d.owed-amount, d.last.before
	if short := arith.Add(d.drift, r.blur()+d.last.doubt.behind); left < arith.Sub(level, short) {
		level = 0 // more than the last step has ended
	}
	if left < level && level > 0 {
		left += r.putOff(level - left)
	}
	stands := level > arith.Add(d.drift, 2*r.blur()) // an earlier step, and no mere error
	if withDrift := arith.Add(near, d.drift); amount > r.rate.count() && left <= withDrift && !stands {
		level, near = 0, withDrift
	}
	if arith.Sub(left, level) <= near {
		lean = near
	}
	r.repay(left, max(0, min(left, max(level, arith.Sub(left, lean)))))
}

// putOff supposes that the tick was read later in this sample, by up to most, and so has
// gained that much less. If it was not, the next sample will show the rest.
func (r *rule) putOff(most time.Duration) (by time.Duration) {
	by = clamp(r.took, 0, most)
	r.took, r.unslewed, r.debt.unvouched = r.took-by, r.unslewed-by, r.debt.unvouched-by
	return by
}

// repay takes the elapsed tick back until so much is owed. The unslewed counter goes
// by what was measured to be left, as far as the tick allows.
func (r *rule) repay(left, owed time.Duration) {
	d := &r.debt
	unslewed := clamp(arith.Add(r.unslewed, left-owed), -r.stretch, max(r.step, r.rate.count())+max(0, r.took))
	d.unvouched = max(-r.blur(), arith.Sub(d.unvouched, arith.Add(d.owed-owed, r.unslewed-unslewed)))
	r.tick, r.healer.stepsUntil = arith.Sub(r.tick, d.owed-owed), arith.Sub(r.healer.stepsUntil, d.owed-owed)
	r.rate.history.forget()
	d.owed = owed
	if (owed > 0 && owed == left || owed == 0 && d.unvouched < r.took) && min(r.over, r.took) > r.step {
		return // placeStep may yet find that more is owed
	}
	r.anchor(unslewed)
	r.unslewed = unslewed
	r.healer.start(r.lead, r.took)
}
