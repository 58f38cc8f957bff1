package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// When the tick steps back, the rule carries its elapsed tick across by the
// counter, and from then on is ahead of the real tick by a debt. Faults that come
// and go must not leave debts behind, or the errors would add up. So a leap of the
// tick that may be undoing the step pays the debt, and does not move the reading.
//
// The counter shows which moves of the tick are leaps, unless it stepped back too.
// Then any gap between reads that is long enough pays. And as far as a step may
// itself be the end of a leap, it is paid at once: the reading stands still.
type debt struct {
	owed, before time.Duration // now, and before the last step
	leastLeap    time.Duration // a move of the tick under half as long undoes no step,
	fresh        int           // but for so many checks, in which a glitch that came with it may end

	// Two parts of what is owed.
	shared   time.Duration // the counter stepped back too
	doubtful time.Duration // it may come of a leap of either clock, so the tick's least gain pays

	// How far the tick may have leapt: as the counter saw, and if it could not see.
	leapt, longestGap time.Duration
}

// beginStep notes what was owed before a step back.
func (d *debt) beginStep() {
	if d.before, d.fresh = d.owed, 8; d.owed == 0 {
		d.leastLeap = arith.Forever
	}
}

func (r *rule) carried() bool { return r.debt.owed != 0 }

func (r *rule) stepBack(s *sample) {
	d := &r.debt
	d.beginStep()
	between, during := r.counted(r.counter, s.before), r.counted(s.before, s.after)
	r.carry(s)
	blur := r.blur() - r.took.Abs() // a long sample can only hide more of the step
	added := max(0, arith.Sub(d.owed, d.before))
	shared := min(added, -min(0, between)-min(0, during))
	undone := min(shared, max(d.longestGap, s.ticked))
	d.shared = arith.Add(d.shared, shared-undone)
	d.doubtful = arith.Add(d.doubtful, max(0, between)+max(0, during))

	// A step that is far longer than all the leaps, as a reset is, is no end of theirs.
	leapt := min(d.leapt, added-undone)
	if d.leapt = max(0, d.leapt-added-r.step); added-undone-leapt <= leapt/8+blur {
		undone += leapt
	} else {
		d.doubtful = arith.Add(d.doubtful, leapt)
	}
	if undone == 0 || added-undone > blur {
		d.leastLeap = min(d.leastLeap, s.steppedBack-undone-2*r.step)
	}
	if undone > 0 {
		r.repay(undone, min(s.steppedBack, blur))
	} else if s.ticked >= s.steppedBack { // the fast path may have seen the leap
		r.repay(0, min(s.steppedBack/2, blur))
	}
}

// owe is for a step back with no counter value to carry it from.
func (r *rule) owe(step time.Duration) {
	d := &r.debt
	d.beginStep()
	d.owed, d.leastLeap = arith.Add(d.owed, step), min(d.leastLeap, step-2*r.step)
}

// followInDebt follows the tick, and then takes back what may be undoing a step.
func (r *rule) followInDebt(s *sample) Correction {
	d := &r.debt
	blur, leapt, counterLied := r.blur(), d.leapt, r.took < 0
	counted, ticked := r.counted(r.counter, s.before), min(s.ticked, longestStep)
	if counterLied && counted >= -r.took { // and has come back
		counted += r.took
	}
	r.placeStep(counted - ticked)
	lead := r.unslewed + counted - ticked // by the counter alone
	mayUndo, most := d.mayBeUndone(s.ticked)
	gain := min(r.gain(s, lead), most)

	r.moveTick(s.ticked)
	c := r.follow(s)

	// A leap need not cause a correction: it can hide in a lie of the counter, or pass for wraps of it.
	asWraps := max(ticked, ticked-counted)+blur > min(r.rate.wrap, longestStep)/2 && (c.Kind != 0 || gain > r.blur()+ticked/slewDivisor)
	if gain > 0 && (c.Kind == CounterBehind || counterLied || asWraps) {
		d.doubtful, d.leapt = d.doubtful-clamp(gain-mayUndo, 0, d.doubtful), max(leapt, d.leapt-clamp(d.owed, 0, gain))
		r.lead = lead + gain + max(0, r.took)
	} else {
		gain = 0
	}
	shared := clamp(mayUndo-gain, 0, d.shared)
	d.shared = min(max(0, d.owed), d.shared-shared+max(0, -counted-gain)) // the counter's step may come after the tick's
	if gain+shared > 0 || d.owed < 0 && c.Kind != 0 {
		r.repay(gain+shared, min(gain+shared, blur))
	}
	return c
}

// mayBeUndone takes a move of the tick. It returns all of that if it is long enough
// to undo a step, and the most that a gain on the counter can pay.
func (d *debt) mayBeUndone(ticked time.Duration) (step, most time.Duration) {
	if ticked >= min(d.leastLeap, d.owed)/2 { // a step may be two faults, which end apart
		step = ticked
	}
	if most = arith.Add(step, d.doubtful); d.fresh > 0 {
		d.fresh, most = d.fresh-1, max(most, ticked)
	}
	return step, most
}

// gain returns how far the tick has gained on the counter, given the lead that the
// counter alone would have in a sample.
func (r *rule) gain(s *sample, lead time.Duration) time.Duration {
	took := max(0, r.counted(s.before, s.after)) // the tick is read up to this much later
	switch {
	case !r.rate.learnt():
		took = clamp(r.took, 0, took) // a longer one than usual may be a leap
	case r.unslewed-lead-took <= r.step+r.rate.grain+s.ticked/slewDivisor:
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
	d.owed, d.shared, d.doubtful = owed, clamp(d.shared-max(0, left-owed), 0, owed), min(d.doubtful, owed)

	unslewed := clamp(arith.Add(r.lead, arith.Sub(left, owed)), -r.step, r.step)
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
