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
// carry.go borrows, gain.go keeps the count, repay.go pays, and resets.go says when.
type debt struct {
	owed      time.Duration
	unvouched time.Duration // the gain on the counter; below 0 if a little too much was paid
	drift     time.Duration // how much of the debt can be the counter's drift, in and before the gaps of the steps and gains
	resets

	// A move that nearly undoes the last one goes back to how things stood before it.
	last       lastStep
	beforeGain time.Duration // what was owed before the last gain since that step, if there was one
}

// lastStep is the tick's latest step back.
type lastStep struct {
	before, after time.Duration // what was owed
	doubt         doubt
	at            time.Duration // by the elapsed tick
	drift         time.Duration // that the lag can have hidden since the step before
}

func (r *rule) carried() bool { return r.debt.owed > 0 }

func (r *rule) beginStep(doubt doubt) {
	d := &r.debt
	d.drift = arith.Add(d.drift, d.last.drift) // until now the last step's doubt stood for it
	drift := clamp(arith.Sub(r.tick, d.last.at)/driftDivisor, 0, max(0, r.band()+doubt.ahead))
	d.last, d.beforeGain = lastStep{before: d.owed, doubt: doubt, at: r.tick, drift: drift}, 0
	d.awaitReturn(d.owed > 0)
}

// owe is for a step back with no counter value to carry it from.
func (r *rule) owe(step time.Duration) {
	r.beginStep(doubt{})
	r.debt.owed = arith.Add(r.debt.owed, step)
	r.debt.last.after = r.debt.owed
}

// stepBack carries the elapsed tick, but for as much of the step as may end a leap.
func (r *rule) stepBack(s *sample) {
	d := &r.debt
	waiting, beforeGain := min(d.owed, d.unvouched) > 0, d.beforeGain
	r.beginStep(r.doubt())
	between, during := r.rate.claimedTime(s.between), r.rate.claimedTime(s.during)
	lost := -min(0, between) - min(0, during)
	d.addDrift(between)
	if lost > 0 {
		d.unvouched = arith.Add(max(0, d.unvouched), lost)
	}
	d.leapt = max(d.leapt, s.ticked, max(0, between)+max(0, during))
	r.carry(s)
	d.last.after = d.owed

	step := d.owed - d.last.before
	undone := clamp(d.unvouched, 0, max(step, lost))
	switch left := d.owed - undone; {
	case beforeGain > 0 && r.nearlyUndoes(left, beforeGain, undone-lost):
		hidden := clamp(beforeGain-left, 0, d.last.doubt.behind) // is no gain, but a doubt if this is another step after all
		d.unvouched, d.last.doubt.ahead = d.unvouched-hidden, d.last.doubt.ahead+hidden
		r.repay(left, beforeGain)
	case undone > 0 && (waiting || d.mayEndALeap(s.steppedBack, r.blur())):
		r.settle(undone, 0, r.stretch+r.band())
	case s.ticked >= s.steppedBack && step <= min(s.steppedBack/2, r.blur()): // only the fast path saw the leap
		r.settle(0, 0, r.blur())
	}
	d.last.doubt.behind += clamp(during, 0, r.over) // drift can hide from placeStep how late in this sample the tick was read
}

// followInDebt follows the tick, and then takes back what may be undoing a step.
func (r *rule) followInDebt(s *sample) Correction {
	d := &r.debt
	was, doubt := *d, r.doubt()
	c, gain := r.followAndMeasure(s)
	if d.unvouched > 0 || gain > 0 { // any gap may be both clocks coming back
		d.leapt = arith.Add(was.leapt, s.ticked)
	}
	switch undone := min(max(d.unvouched, gain), d.leapt, max(gain, s.ticked)); {
	case undone == 0 || !was.mayBeComingBack(s.ticked, gain, s.between != 0):
	case gain > 0:
		r.comeBack(undone, doubt, s.ticked/slewDivisor)
	case undone > r.rate.grain: // a payment that has waited, and is more than rounding
		maxLag := r.maxLag // a long sample may hide a gain, which only this can show in the next
		r.settle(undone, 0, min(undone, r.blur()))
		r.maxLag = min(r.maxLag, maxLag)
	}
	return c
}
