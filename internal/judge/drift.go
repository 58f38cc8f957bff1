package judge

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// An honest counter drifts, so a timer cannot take every gain of the tick for a fault.

// drift returns how far the clocks can part in the gap, and still pass for honest.
func (g *gap) drift() time.Duration { return g.length / time.Duration(noDrift) }

// couldBeDrift reports whether a gain of the tick on the counter is no more, or so little
// over a timer's bound that the rest could be drift or rounding, or lie within the reads.
func (g *gap) couldBeDrift(gain, bound, counts time.Duration) bool {
	rest := arith.Sub(gain, arith.Add(g.counter.gained, bound))
	return gain > 0 && gain <= g.drift() || rest > 0 && rest <= sum(honestDrift.Over(g.length), max(0, -g.pacedBetween), g.reads, counts)
}

// passesForDrift is the same for the jumps in the gap.
func (g *gap) passesForDrift(bound, counts time.Duration) bool {
	gain := max(0, g.jumpedBetween)
	if g.counterJumped {
		gain = arith.Add(gain, g.counter.lost)
	}
	return g.couldBeDrift(gain, bound, counts)
}

// driftInAFall is for two clocks that fall unseen. It returns how much further the counter
// has, if that passes for drift and is more than rounding.
func (g *gap) driftInAFall(bound, counts time.Duration) time.Duration {
	gain := arith.Add(g.counter.lost, g.jumpedBetween)
	if g.jumpedBetween < 0 && !g.mayReadLower && g.counterFell() && gain > counts && g.couldBeDrift(gain, bound, counts) {
		return gain
	}
	return 0
}

// slip returns what the tick's pace has gained on the counter since a timer last read
// both, if that is more than a sound tick could show beside an honest counter.
func (s *sights) slip(now *sight, counterLost time.Duration) time.Duration {
	idle := now.call.at - s.met.ret.at
	gain := sum(s.tick.Duration(now.ret.value-s.met.call.value), counterLost, -idle)
	if _, paced := s.lieFrom(s.met.call, now.ret); paced <= 0 || gain <= arith.Add(s.tick.Lag, honestDrift.Over(idle)) {
		return 0
	}
	return gain
}

// driftInFaults is how much drift can be in a timer's measure of the tick's steps and gains.
type driftInFaults struct {
	most    time.Duration
	longest time.Duration // of all the gaps, as the clocks showed them

	// The lag hides drift before each step. Past the next, a timer can no longer tell it from the rest.
	sinceStep, beforeStep time.Duration
}

// add starts afresh if the clocks were level before the gap. A rise late in the
// earlier read shows in this one.
func (d *driftInFaults) add(g *gap, wereLevel, roseLate bool, bound time.Duration) {
	if wereLevel {
		d.most, d.beforeStep = 0, 0
	}
	seems := sum(g.length, g.sinceMet, g.counter.gained)
	byTick := sum(seems, max(0, g.jumpedBetween), max(0, g.pacedBetween), g.above)
	d.longest, d.sinceStep = max(d.longest, byTick), arith.Add(d.sinceStep, byTick)
	if g.mayReadLower && (g.jumpedBetween < 0 || g.below > 0 || g.above > max(0, g.jumpedWithin)) { // each step counts once
		d.most, d.beforeStep, d.sinceStep = arith.Add(d.most, d.beforeStep), min(bound, d.sinceStep/time.Duration(noDrift)), 0
	}
	if g.counterFell() { // it may end a leap that passed for any earlier gap
		seems = d.longest
	}
	if g.mayReadLower || g.jumpedBetween > 0 || g.pacedBetween > 0 || roseLate || g.unseenGain || g.counterJumped {
		d.most = arith.Add(d.most, seems/time.Duration(noDrift))
	}
}
