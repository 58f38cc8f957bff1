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
	returns int           // how many more gains are taken for the tick coming back
}

// returnsPerStep allows for a step that is several faults, which end apart.
const returnsPerStep = 8

// mayEndALeap tells a step back that may undo a leap from one that is more likely a reset.
func (r *resets) mayEndALeap(step, blur time.Duration) bool {
	return step/2 <= arith.Add(r.leapt, blur)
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
