package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// carry moves the elapsed tick by the counter, whatever the real one did.
// It starts again from the unslewed counter and not from the reading, so that
// without drift the errors of many steps do not add up.
func (r *rule) carry(s *sample) {
	r.unlearn()
	r.tookCounts = s.during
	owed := arith.Add(r.debt.owed, s.steppedBack-s.ticked) // if the elapsed tick stayed where it is

	// If the counter has stepped back, that may undo a lie within the last sample.
	if s.between >= 0 {
		r.moveCounter(s.between)
	} else {
		r.shift(max(r.rate.claimedTime(s.between), -max(0, min(r.took, owed, r.unslewed+r.step+r.stretch))))
	}

	// A counter that is far below even the real tick has lost time, or wrapped unseen.
	far := r.step + r.stretch + r.rate.grain + max(0, r.rate.claimedTime(r.tookCounts))
	least := -clamp(owed, -longestStep, longestStep) - far
	if r.unslewed < least {
		r.debt.unvouched = arith.Add(r.debt.unvouched, least-r.unslewed)
		r.lead, r.unslewed = max(r.lead, least), least
	}

	// The reading goes as far toward the unslewed counter as is smooth. That includes
	// what it has gained by following a fine tick within one count.
	withinCount := max(0, r.rate.count()-r.step)
	r.lead = clamp(r.unslewed, min(r.lead-withinCount, r.minLag+r.over+r.stretch), max(r.lead, r.ceiling))

	by := max(r.unslewed, arith.Sub(0, owed)) // never to below the real tick
	tick := arith.Add(r.tick, by)
	r.tick, r.debt.owed = tick, max(0, arith.Add(owed, arith.Sub(tick, r.tick)))
	r.shift(-by)

	// The zone is widened to take in the rest of the way, and the length of this
	// sample, since the tick may have been read anywhere within it.
	r.under = clamp(-r.lead, 0, longestStep)
	r.took, _ = r.moveCounter(max(0, r.tookCounts))
	r.over = clamp(r.lead, r.took, longestStep)
	r.lead = clamp(r.lead, -r.under, r.over)

	r.minLag, r.maxLag = 0, r.step+r.rate.atMost(r.took)
	r.rate.history.forget()
	r.healer.start(r.lead, r.took)
}

// catchUp narrows a zone that a carry has widened to below the real tick's. The reading
// slews back there faster than drift can take it away, so only a fault makes it jump.
// It takes the move that was wanted, and returns the one to make.
func (r *rule) catchUp(by, slew time.Duration) time.Duration {
	owed, maxLag := r.debt.owed, max(0, r.maxLag)
	behind := maxLag - r.step - r.stretch - owed - r.lead
	by = max(by, min(behind, slew))
	r.under = clamp(owed+min(behind-by, maxLag+r.rate.grain), owed, r.under)
	return by
}

// placeStep finishes a carry in a long sample. Later ones show where in it the tick
// was read, and the elapsed tick takes that in before a correction can forget it.
func (r *rule) placeStep(s *sample) {
	counterGained := r.rate.claimedTime(s.between) - min(s.ticked, longestStep)
	if by := min(min(r.lead, r.unslewed)+counterGained-r.step, r.over); by > r.step {
		r.tick, r.debt.owed = arith.Add(r.tick, by), arith.Add(r.debt.owed, by)
		r.debt.last.doubt.ahead += by // the counter may have lied
		r.lead, r.unslewed, r.ceiling, r.over = r.lead-by, r.unslewed-by, r.ceiling-by, r.over-by
		r.rate.history.forget()
		r.healer.start(r.lead, r.took)
	}
}

// unlearn drops a rate that was learnt from a tick that lies. That rate must not
// magnify a leap of the counter within the last sample, or its rounding.
func (r *rule) unlearn() {
	if rate := &r.rate; rate.learnt() && rate.frequency < rate.claimed {
		took := max(0, r.took)
		magnified := max(0, took-rate.claimedTime(max(0, r.tookCounts)))
		r.shift(-clamp(r.unslewed, 0, magnified)) // unless a correction has dropped it already
		most := r.step + r.stretch + r.over + took - magnified
		r.lead, r.unslewed, r.took = min(r.lead, most), min(r.unslewed, most), r.took-magnified
	}
	r.rate.set(r.rate.claimed, normalTolerance)
}

// band is how far from a sound tick an honest counter can be. Drift may draw out the count that is under way.
func (r *rule) band() time.Duration {
	return r.step + r.rate.count() + r.rate.count()/slewDivisor
}

// holdUnslewed keeps the unslewed counter within what the tick allows. Without
// drift that never moves it; with drift it limits what a carry can add. A
// widened zone has no floor close under the reading, so this stands in for one.
func (r *rule) holdUnslewed() {
	if count := r.rate.count(); r.exact() { // a fine tick cuts the reading within a count, or a long sample
		r.unslewed = clamp(r.unslewed, r.lead-count, r.lead+count+max(0, r.took-max(0, r.lead)))
		return
	}
	band := r.band()
	r.unslewed = clamp(r.unslewed, -band-r.under, band+r.over+r.took.Abs())
	if r.over > 0 || r.under > 0 {
		r.lead = max(r.lead, min(r.unslewed, r.ceiling, r.minLag+r.over))
	}
}
