package timer

import "github.com/tickproof/tickproof/internal/arith"

// carry takes the reading across a step back of the tick, by the counter alone.
// The tick starts again from the unslewed counter and not from the reading, so
// that without drift the errors of many steps do not add up.
func (r *rule) carry(s *sample) {
	r.moveCounter(max(0, arith.Step(r.counter, s.before, r.counterMask)))

	// The reading goes as far toward the unslewed counter as is smooth.
	r.lead = min(max(r.unslewed, min(r.lead, r.minLag+r.over)), max(r.lead, r.ceiling))

	r.tick = max(0, arith.Add(r.tick, r.unslewed))
	r.shift(-r.unslewed)

	// The zone is stretched to take in the rest of the way, and the length of
	// this sample, since the tick may have been read anywhere within it.
	r.under = min(max(-r.lead, 0), horizon)
	r.took = r.moveCounter(max(0, arith.Step(s.before, s.after, r.counterMask)))
	r.over = min(max(r.lead, r.took), horizon)
	r.lead = min(max(r.lead, -r.under), r.over)

	r.minLag, r.maxLag = 0, r.step+r.rate.atMost(r.took)
	r.rate.history.forget()
}

// holdUnslewed keeps the unslewed counter within what the tick allows. Without
// drift that never moves it; with drift it limits what a carry can add. A
// stretched zone has no floor close under the reading, so this stands in for one.
func (r *rule) holdUnslewed() {
	band := r.step + r.rate.grain/2
	r.unslewed = min(max(r.unslewed, -band-r.under), band+r.over+r.took.Abs())
	if r.over > 0 {
		r.lead = max(r.lead, min(r.unslewed, r.ceiling, r.minLag+r.over))
	}
}
