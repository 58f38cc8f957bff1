package judge

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// driftInFaults is how much drift can be in a timer's measure of the tick's steps and gains.
type driftInFaults struct {
	most    time.Duration
	longest time.Duration // of all the gaps, as the clocks showed them
}

// add starts afresh if the clocks were level before the gap. A rise late in the
// earlier read shows in this one.
func (d *driftInFaults) add(g *gap, wereLevel, roseLate bool) {
	if wereLevel {
		d.most = 0
	}
	seems := sum(g.length, g.sinceMet, g.counter.gained)
	d.longest = max(d.longest, sum(seems, max(0, g.jumpedBetween), max(0, g.pacedBetween), g.above))
	if g.counterFell() { // it may end a leap that passed for any earlier gap
		seems = d.longest
	}
	if g.mayReadLower || g.jumpedBetween > 0 || g.pacedBetween > 0 || roseLate || g.unseenGain || g.counterJumped {
		d.most = arith.Add(d.most, seems/time.Duration(noDrift))
	}
}
