package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// After a reset of both clocks, or a stall of the counter that follows a reset of
// the tick, paying the debt would stop the timer for the uptime. So a payment can
// wait for a sign that the tick comes and goes. It is not forgotten, and the next
// step back is such a sign.
type resets struct {
	leapt   time.Duration // how far the tick may have leapt
	longest time.Duration // of its moves forward
	returns int           // how many more gains lean, and are taken for the tick coming back even if the counter stands still
}

// returnsPerStep allows for a step that is several faults, which end apart. It also
// limits what a stalled counter costs after a reset: about ten of the longest gaps.
const returnsPerStep = 8

// awaitReturn is for a step back. Each step that is still owed may end by itself.
func (r *resets) awaitReturn(nested bool) {
	if !nested {
		r.returns = 0
	}
	r.returns = max(r.returns+1, returnsPerStep)
}

// mayEndALeap tells a step back that may undo a leap from one that is more likely a reset.
func (r *resets) mayEndALeap(step, blur time.Duration) bool {
	return step/2 <= arith.Add(r.leapt, blur)
}

// mayBeComingBack tells a move of the tick that may undo a step from one that is
// more likely idle time, or a counter that has stopped.
func (d *debt) mayBeComingBack(ticked, gain time.Duration, counterMoved bool) bool {
	if ticked > d.leapt || ticked >= d.owed/2 {
		return true
	}
	if gain > 0 {
		return counterMoved || d.returns > 0 || d.longest >= d.owed/2 || gain > (d.last.after-d.owed)/returnsPerStep
	}
	return ticked >= d.unvouched/2
}
