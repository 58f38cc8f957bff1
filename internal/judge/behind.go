package judge

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// addBehind returns the lowest error that a timer can be excused.
func (a *allowance) addBehind(g *gap) (lowest time.Duration) {
	// A timer that misses a step back loses no more than the gap that hides it.
	hidden := g.hides
	a.drift.add(g, a.lie == 0 && a.gained == 0, a.lateRise > 0, a.bound+a.counts)
	between, roseWithin := arith.Add(g.jumpedBetween, g.pacedBetween), arith.Add(g.above, max(0, g.pacedWithin))
	// To one that took a dip for a stall, its end is a rise, which can hide a step within this read.
	dipEnd := min(a.missedBelow, g.dipBefore)
	missed := hidden
	if g.readsLower {
		missed = sum(g.counter.lost, g.pacedBefore.Abs(), max(0, -g.pacedBetween), g.pacedWithin.Abs(), max(0, g.unseenJumps))
		// As far as the counter fell further than the tick, the tick has gained on it.
		if gain := arith.Add(g.counter.lost, between); gain > 0 && g.counterJumped {
			a.undoCarry(gain, g)
			a.gained = arith.Add(a.gained, gain)
		}
	} else {
		gain := sum(max(0, g.jumpedBetween), max(0, g.pacedBetween), dipEnd)
		a.gained = arith.Add(a.gained, max(0, arith.Sub(gain, a.carried)))
		var lost time.Duration // counts once, in the read that meets the counter
		if !g.tickOnly {
			lost = g.counter.lost
		}
		// Honest drift alone is no gain.
		if gain > 0 || roseWithin > 0 || a.lateRise > 0 || lost > 0 && (g.counterJumped || g.unseenGain) {
			a.undoCarry(arith.Add(gain, lost), g)
			a.gained, a.lagged = sum(a.gained, lost, a.lagged), 0
		} else {
			a.gained, a.lagged = arith.Add(a.gained, min(a.spent, lost)), min(a.bound+a.counts, arith.Add(a.lagged, lost))
		}
	}
	var ended time.Duration
	a.spent = 0
	if g.mayReadLower {
		// The step may end a leap of the tick. A timer that carried it would keep the leap.
		ended = min(a.gained, sum(max(0, arith.Sub(0, between)), g.below, g.above))
		missed, hidden = arith.Add(missed, ended), arith.Add(hidden, ended)
		// It sees only as much of the step as the counter did not lose too, and may miss what is within the read.
		seen := max(0, arith.Sub(ended, sum(g.dip, g.above, g.counter.lost)))
		a.gained, a.spent = a.gained-seen, min(seen, g.below)
		a.unpaid = arith.Add(a.unpaid, g.reads)
	}
	a.gained = arith.Add(a.gained, roseWithin)
	a.carried = arith.Sub(a.carried, min(a.pending, hidden))
	a.move(between, missed)
	if ended > 0 || g.mayReadLower && g.counterFell() {
		a.forgiveDrift(g)
	}
	a.missedBelow = min(g.below, hidden)
	lowest = arith.Sub(arith.Add(a.lie, a.carried), a.missedBelow)
	a.carried = arith.Sub(a.carried, roseWithin)

	// A step back within a read may come after the timer's last look, and then counts in the next gap.
	a.move(arith.Add(g.jumpedWithin, g.pacedWithin), arith.Add(hidden, dipEnd))
	a.pending = g.below
	return lowest
}

// undoCarry takes a gain of the tick on the counter for a step back that is being undone.
// A timer can measure that only to within its bound, two counts, and the reads around
// the gain and the step.
func (a *allowance) undoCarry(gain time.Duration, g *gap) {
	a.carried = arith.Sub(a.carried, sum(gain, a.bound, a.counts, g.reads, min(a.unpaid, a.unplaced)))
	a.unpaid = 0
	a.forgiveDrift(g)
}

// forgiveDrift is for a move that leaves so little to carry, at any call of this read,
// that it could all be the counter's drift. A timer that kept that would let it add up.
func (a *allowance) forgiveDrift(g *gap) {
	if a.carried <= sum(a.drift.most, a.bound, a.counts, a.blur, a.unplaced, g.above) {
		a.carried -= min(max(0, a.carried), a.drift.most)
	}
}

// move adds to the tick's lie. A timer must carry all of a fall but what it may have missed.
func (a *allowance) move(by, missed time.Duration) {
	a.lie = arith.Add(a.lie, by)
	a.carried = arith.Add(max(0, a.carried), max(0, arith.Sub(0, arith.Add(by, missed))))
	a.carried = max(0, min(a.carried, arith.Sub(0, a.lie)))
}
