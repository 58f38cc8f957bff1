package judge

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A lead is what the tick's jumps have cost a timer.
type lead struct {
	byTick, byCounter time.Duration // ahead
	blur              time.Duration // either way, from the steps of the tick
	byLag             time.Duration // the part of that which would be there without long reads
}

// A departure is a level that the clocks have left, and the lead at that time.
type departure struct {
	level
	lead
	asDrift bool // they left it by a move that passes for drift
	wavered bool // the counter jumped within a read around that move, or has since fallen as if by drift
	outrun  bool // the counter had jumped ahead of the tick since the last step back
	gained  bool // the same, at that move or since
	unseen  bool // in that move or a later one, the tick rose within the bound of the counter

	peak time.Duration // the most that byTick has been since, with the faults that have come and gone on top of it
}

const mostDepartures = 8

// addAhead returns the highest.
func (a *allowance) addAhead(g *gap) (highest time.Duration) {
	before := departure{
		level: a.level, lead: a.lead, peak: -arith.Forever,
		asDrift: g.passesForDrift(a.bound, a.counts), wavered: g.counterWavers, outrun: a.outrun, gained: a.outrun,
	}
	a.level = g.level
	outruns := !g.mayReadLower && g.counterJumped && g.counter.gained > g.jumpedBetween
	for i := range a.left {
		a.left[i].gained = a.left[i].gained || a.outrun || outruns
	}
	a.outrun = outruns || !g.mayReadLower && (a.outrun || g.jumpedBetween < 0)
	rose := g.jumpedBetween
	byGains := a.hidden.vouched(g, g.overTick(), a.bound+a.counts)
	byDrift := a.hiddenDrift.vouched(g, arith.Add(g.overTick(), g.drift()), a.bound+a.counts) - byGains
	a.byCounter = sum(a.byCounter, byGains, a.small.vouched(g, a.bound+a.counts))
	a.paced = sum(a.paced, byDrift, g.driftInAFall(a.bound, a.counts))
	if g.mayReadLower {
		rose, a.paced = max(0, rose), sum(a.paced, max(0, g.pacedBetween), max(0, g.pacedWithin), g.pacedBefore.Abs())
		a.byCounter = sum(a.byCounter, g.counter.gained, max(0, -g.unseenJumps))
		a.byLag = arith.Add(a.byLag, min(a.strayed, a.bound+a.counts))
		a.blur, a.strayed = sum(a.blur, g.lastMet, min(a.strayed, sum(a.bound, a.counts, g.reads))), 0
	} else {
		paced := arith.Add(g.pacedBetween, g.pacedWithin)
		if rose > 0 { // a timer may go by the counter here, and so lose nothing by the tick's pace
			paced = max(0, paced)
		}
		a.paced = arith.Add(a.paced, paced)
	}

	switch i := slices.IndexFunc(a.left, func(d departure) bool { return d.tick == g.level.tick }); {
	case g.level.tick == before.tick && g.below == 0 && g.above == 0:
		if g.level.counter != before.counter && g.couldBeDrift(g.counter.lost, a.bound, a.counts) { // no timer can see it on its way back
			for i := range a.left {
				a.left[i].wavered = true
			}
		}
	case g.level.tick == before.tick:
		a.byTick = arith.Add(a.byTick, rose) // it may end within this read
		passing := max(rose, g.below, g.above)
		a.undo(before, passing, max(passing, g.jumpedBetween.Abs()), g)
		a.strayed = max(a.strayed, a.drifted) // a timer need not have met that call
	case i >= 0:
		// A lie in one call does not show this move to a timer that makes another.
		to := a.left[i]
		a.left = a.left[:i]
		a.undo(to, arith.Add(rose, g.above), max(g.jumpedBetween.Abs(), arith.Add(g.jumpedBetween, g.jumpedWithin).Abs()), g)
	default:
		if len(a.left) == mostDepartures {
			a.left = slices.Delete(a.left, 1, 2) // the first is where the tick was right
		}
		// As far as the counter rose too, this passes for idle time until the counter comes back as well.
		vouched := max(0, min(rose, g.counter.gained))
		rise := arith.Add(max(0, rose), g.above)
		if rise <= g.drift() || before.asDrift { // its end is carried
			a.paced = arith.Add(a.paced, min(rise, g.drift()))
		} else if seen := sum(rise, -vouched, min(0, g.jumpedBetween)); g.above > 0 && seen <= g.drift() {
			a.paced = arith.Add(a.paced, max(0, seen))
		}
		a.left, a.byTick, a.byCounter = append(a.left, before), sum(a.byTick, rose-vouched, g.above), arith.Add(a.byCounter, vouched)
		if rise > 0 && rise-vouched <= a.bound+a.counts {
			for i := range a.left {
				a.left[i].unseen = true
			}
		}
	}
	// Whatever came before, a timer may be where the tick is.
	atCall := arith.Sub(a.lie, g.jumpedWithin)
	return max(sum(a.passed, a.paced, a.byTick, a.byCounter), arith.Add(atCall, g.above))
}

// undo is for a tick that is back at a level that it left. The faults since then
// have come and gone, and such faults cost a timer the largest of them, not their sum.
// Some timers see it rise by rose, and all see it move by shown.
func (a *allowance) undo(to departure, rose, shown time.Duration, g *gap) {
	// A rise passes for honest time as far as the counter, or its drift, could vouch for it.
	a.byCounter = arith.Add(a.byCounter, max(0, min(rose, g.counter.gained)))
	a.paced = arith.Add(a.paced, max(0, min(rose, g.drift())))

	// What the counter's pace has gained does not come and go.
	counterIsBack := g.level.counter == to.counter && !to.wavered && !g.counterMayWrap && !g.counterWavers && !a.offPace
	staysAhead := to.gained && !counterIsBack

	// A step takes a timer's error with it. One from before these faults does not go with them.
	older := to.outrun && g.readsLower
	a.outrun = (to.outrun || staysAhead) && !g.readsLower

	undone := arith.Sub(max(to.peak, arith.Add(a.byTick, max(0, g.above-max(0, g.jumpedWithin)))), to.byTick)
	if a.byTick = to.byTick; to.asDrift || g.passesForDrift(a.bound, a.counts) { // no timer can know what to undo
		a.pass(undone)
		return
	}
	// A counter that falls by less, and does not read lower, only shortens the gap.
	if g.readsLower && g.counterFell() && g.counter.lost < min(shown, g.length+a.counts) {
		shown -= g.counter.lost
	}
	if (counterIsBack || !to.unseen) && !older && arith.Sub(shown, g.counter.gained) > a.bound+a.counts {
		blur := arith.Sub(a.blur, to.blur)
		var hidden time.Duration // of the counter's gain, in the measure of each step
		if staysAhead {
			hidden = arith.Sub(a.byLag, to.byLag)
		}
		undone, a.byCounter = sum(undone, blur, -hidden), arith.Add(a.byCounter, hidden)
		a.blur, a.byLag = to.blur, to.byLag
		if g.readsLower { // a step that stands after this one takes the error that has been let off here
			a.strayed = arith.Forever
		}
		a.short = arith.Add(a.short, max(0, arith.Sub(blur, sum(a.bound, a.counts, g.reads))))
	} else { // none can see it both come and go
		undone = max(undone, min(rose, a.bound+a.counts))
	}
	if counterIsBack {
		undone, a.byCounter = arith.Add(undone, arith.Sub(a.byCounter, to.byCounter)), to.byCounter
	}
	a.pass(undone)
}

// pass takes a lead that has come and gone. It counts as one with the faults that stood around it.
func (a *allowance) pass(undone time.Duration) {
	a.passed = max(a.passed, undone)
	for i := range a.left {
		a.left[i].peak = max(a.left[i].peak, arith.Add(a.byTick, undone))
	}
}
