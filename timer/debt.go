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
// Neither a step nor a gain is measured exactly, and those errors must not add up
// either. So a payment leans toward the real tick, and one that nearly undoes the
// last step undoes all of it. So does a step that nearly undoes the last gain.
type debt struct {
	owed, before time.Duration // now, and before the last step
	beforeGain   time.Duration // and before a gain since that step, if there was one
	doubt        doubt         // of the last step, until a gain has met it
	unvouched    time.Duration // the gain on the counter
	resets
}

func (r *rule) carried() bool { return r.debt.owed > 0 }

func (d *debt) beginStep() { d.before, d.beforeGain, d.returns = d.owed, 0, returnsPerStep }

// owe is for a step back with no counter value to carry it from.
func (d *debt) owe(step time.Duration) {
	d.beginStep()
	d.owed = arith.Add(d.owed, step)
}

// stepBack carries the elapsed tick, but for as much of the step as may end a leap.
func (r *rule) stepBack(s *sample) {
	d := &r.debt
	waiting, beforeGain := min(d.owed, d.unvouched) > 0, d.beforeGain
	d.beginStep()
	between, during := r.counted(r.counter, s.before), r.counted(s.before, s.after)
	lost := -min(0, between) - min(0, during)
	d.unvouched, d.doubt = arith.Add(d.unvouched, lost), r.doubt()
	d.leapt = max(d.leapt, s.ticked, max(0, between)+max(0, during))
	r.carry(s)

	step := d.owed - d.before
	undone := min(d.unvouched, max(step, lost))
	switch left := d.owed - undone; {
	case beforeGain > 0 && arith.Sub(left, beforeGain).Abs() <= r.blur():
		r.repay(left, beforeGain)
	case undone > 0 && (waiting || d.mayEndALeap(s.steppedBack, r.blur())):
		r.settle(undone, 0, r.blur()+min(0, d.doubt.ahead))
	case s.ticked >= s.steppedBack && step <= min(s.steppedBack/2, r.blur()): // only the fast path saw the leap
		r.settle(0, 0, r.blur())
	}
}

// followInDebt follows the tick, and then takes back what may be undoing a step.
func (r *rule) followInDebt(s *sample) Correction {
	d := &r.debt
	r.placeStep(s)
	was, doubt, ticked := *d, r.doubt(), min(s.ticked, longestStep)
	c, gain := r.followAndMeasure(s)
	if d.unvouched > 0 { // any gap may be both clocks coming back
		d.leapt = arith.Add(was.leapt, ticked)
	}
	switch undone := min(d.unvouched, d.leapt, max(gain, ticked)); {
	case undone == 0 || !was.mayBeComingBack(ticked, gain > 0):
	case gain > 0:
		r.comeBack(undone, doubt, ticked/slewDivisor)
	default: // a payment that has waited
		r.unslewed = r.lead // what lies between them is drift
		r.settle(undone, 0, min(undone, r.blur()))
	}
	return c
}

// comeBack takes a gain for the end of the last step. A long sample before that step
// may have made it far too long, or not at all, so only a near miss makes up for that.
func (r *rule) comeBack(gain time.Duration, ofGain doubt, drift time.Duration) {
	d := &r.debt
	ofStep := d.doubt
	d.beforeGain, d.returns, d.doubt.ahead = d.owed, d.returns-1, 0
	r.unslewed = max(0, r.took)
	lean := ofGain.ahead + min(ofStep.ahead, r.blur())
	near := ofGain.ahead + ofStep.ahead + clamp(ofStep.ahead, 0, drift) + r.blur()
	r.settle(gain, lean, near)
	if r.carried() {
		return
	}
	// A little that is left of the gain is more likely an error of measure than a leap.
	if d.unvouched -= ofGain.behind; d.unvouched < r.blur()+ofStep.behind+drift {
		d.unvouched = 0
	}
}

// settle pays an amount, and up to lean more. If the amount brings the debt near to
// what it was before the last step, or to nothing, it goes the rest of the way. It
// never leans past either.
func (r *rule) settle(amount, lean, near time.Duration) {
	left, level := r.debt.owed-amount, r.debt.before
	if left < level-r.blur()-r.took.Abs() {
		level = 0
	}
	if arith.Sub(left, level) <= near {
		lean = near
	}
	r.repay(left, max(0, min(left, max(level, arith.Sub(left, lean)))))
}

// repay takes the elapsed tick back until so much is owed. The unslewed counter goes
// by what was measured to be left, as far as the tick allows.
func (r *rule) repay(left, owed time.Duration) {
	d := &r.debt
	unslewed := clamp(arith.Add(r.unslewed, left-owed), -r.step, r.step+max(0, r.took))
	d.unvouched = max(0, arith.Sub(d.unvouched, arith.Add(d.owed-owed, r.unslewed-unslewed)))
	r.tick, d.owed = arith.Sub(r.tick, d.owed-owed), owed
	if owed == left && owed > 0 && min(r.over, r.took) > r.step { // the step has yet to be placed in its sample
		return
	}
	r.anchor(unslewed)
	r.unslewed = unslewed
	r.healer.start(r.lead, r.took)
}
