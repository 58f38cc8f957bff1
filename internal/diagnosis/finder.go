package diagnosis

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/trace"
)

// slowStart is how long a program may take between the two reads of its first
// row, as it loads the code for the second.
const slowStart = 100 * time.Millisecond

// A finder takes rows of a counter and a tick and finds their disagreements,
// which its namer turns into faults. Each core has a band of its own, so skew
// between cores makes none.
type finder struct {
	*clocks
	namer    namer
	cores    cores
	schedule schedule

	// A row's two clocks may have been read any time apart, with nothing to show it.
	excusesDelays bool

	first, last  point // of those taken
	next         point // waiting for the row after it
	lastFaultRow int64 // bands that end before this row are out of date
}

func newFinder(h trace.Header) *finder {
	c := newClocks(h)
	return &finder{clocks: c, namer: namer{ledger: ledger{clocks: c}}}
}

// add takes the next row. It works a row behind, to see one odd row for what it is.
func (f *finder) add(s trace.Sample, late time.Duration) {
	if f.next.row == 0 {
		f.last = point{Sample: s}
		f.last.latest = f.place(f.last, s, late).latest
		f.first = f.place(f.last, s, late)
		f.next = f.first
		return
	}
	p := f.next
	f.next = f.place(p, s, late)
	if f.next.tick >= p.tick {
		f.schedule.add(f.next.tick - p.tick)
	} else {
		f.schedule.add(counted(p, f.next))
	}
	switch {
	case p.row > 1 && f.isSpike(f.last, p, f.next):
		at := clamp(f.last.at+f.usualGap, p.tick, p.latest)
		f.namer.smallGlitch(at, counted(f.last, p)-counted(f.last, f.next)/2)
	case f.mayBeDelay(f.last, p) && inOrder(p, f.next) && !f.agree(p, f.next) && f.agree(f.last, f.next):
	case f.mayBeDelay(f.last, p) && p.row == 2 && f.agree(p, f.next) && (counted(f.last, p)-p.tick).Abs() <= slowStart:
		f.lastFaultRow = p.row
		f.take(p)
	default:
		f.take(p)
	}
}

func inOrder(from, to point) bool { return !readsLower(from, to) && to.tick >= from.tick }

// mayBeDelay reports whether a delay inside one of two rows may be all that parts them.
func (f *finder) mayBeDelay(from, to point) bool {
	return f.excusesDelays && from.row > 0 && inOrder(from, to) && !f.agree(from, to)
}

// isSpike reports whether p is out of order between its neighbours, by so little
// that the tick cannot be relied on to show it. If the neighbours are too close
// for a row between them, the counter has stepped back for good instead.
func (f *finder) isSpike(last, p, next point) bool {
	across := counted(last, next)
	low := readsLower(last, p) && across >= f.usualGap*3/2
	high := readsLower(p, next) && (across-2*f.usualGap).Abs() < f.usualGap/2
	return (low || high) && !readsLower(last, next) && last.tick <= p.tick && p.tick <= next.tick &&
		last.Core == p.Core && p.Core == next.Core && !p.wrapsUnknown && !next.wrapsUnknown &&
		f.agree(last, next) && counted(last, p).Abs() < 4*f.Traits.TickStep
}

func (f *finder) take(p point) {
	if p.tick > f.last.tick && p.Tick < f.last.Tick {
		f.namer.wrap(faults.Tick, p.row, p.tick-withinHorizon(f.Ticked(0, p.Tick)))
	}
	f.checkSecondTick(p)
	firstVisit := f.cores.get(p.Core).band.rows == 0
	confirmed := f.follow(&p)
	if confirmed || firstVisit && f.lastFaultRow != p.row {
		f.cores.order(f.last, p, f.clocks)
	}
	f.cores.visit(f.last, p, confirmed, f.clocks)
	f.last = p
}

// checkSecondTick names a tick that reads lower than before, where only a row's
// second read of it shows that.
func (f *finder) checkSecondTick(p point) {
	if back := f.Ticked(f.last.TickAfter, p.Tick); back < 0 && p.row > 1 && p.tick >= f.last.tick {
		f.namer.secondTickGlitch(f.last.at, -back)
	}
	if back := f.Ticked(p.Tick, p.TickAfter); back < 0 && f.next.tick >= p.tick {
		f.namer.secondTickGlitch(p.tick, back)
	}
}

// follow passes p to its core's band, and reports whether the band vouches for it.
func (f *finder) follow(p *point) bool {
	b := &f.cores.get(p.Core).band
	before, rows := b.last, int64(1)
	known := b.rows > 0 && before.row >= f.lastFaultRow // there is something to hold p against
	switch {
	case p.tick < f.last.tick:
		f.disagree(disagreement{f.last, *p, true, b.rows}, p)
	case f.namer.tickIsStanding() && p.tick > f.last.tick:
		// A stall of the tick may end anywhere in this step, so it counts however small.
		f.disagree(disagreement{f.last, *p, true, b.rows}, p)
	case p.wrapsUnknown:
		f.lastFaultRow = p.row
	case known && readsLower(before, *p) && f.agree(before, *p):
		f.stepBack(before, p)
	case !known && readsLower(f.last, *p) && (p.Core == trace.NoCore || f.last.Core == trace.NoCore):
		f.stepBack(f.last, p)
	case known:
		d, ok := b.admit(p, f.clocks)
		if !ok {
			f.disagree(d, p)
			break
		}
		f.learn(before, f.last, *p)
		if left := arith.Mask(f.Traits.CounterBits) - before.Counter; p.counts-before.counts > 0 && uint64(p.counts-before.counts) > left {
			f.namer.wrap(faults.Counter, p.row, before.at+min(arith.Duration(left+1, f.Frequency), horizon))
		}
		if !f.namer.stretch(f.cores.level(*p)) {
			return true
		}
		f.lastFaultRow, rows = p.row, b.rows
	}
	b.restart(*p, rows)
	return false
}

// stepBack names a step of the counter that is too small for the tick to show.
// Only the order of the rows does, so its size is what they show.
func (f *finder) stepBack(before point, p *point) {
	p.at = clamp(f.last.at+f.usualGap, p.tick, p.latest)
	f.namer.smallLeap(p.at, min(countedExactly(before, *p), countedExactly(f.cores.level(f.last), f.cores.level(*p))))
	f.lastFaultRow = p.row
}

// disagree passes on d, which ends at p. The other cores will have seen the same
// fault, so their bands start afresh too.
func (f *finder) disagree(d disagreement, p *point) {
	p.at = f.likelyTime(f.last, *p)
	d.from, d.to = f.cores.level(d.from), f.cores.level(*p)
	f.namer.add(d)
	f.lastFaultRow = p.row
}

// finish returns all the faults, and how long the rows lasted. There must be a row.
func (f *finder) finish() (found []faults.Fault, length time.Duration) {
	f.take(f.next)
	n := &f.namer
	n.finish(f.cores.level(f.last))
	for _, step := range f.cores.settle(f.clocks) {
		n.keep(faults.Leap{At: n.timeOf(step.to), By: min(-1, step.counted())})
	}
	found = n.found
	for c, p := range n.wraps {
		if p.row > 0 {
			found = append(found, faults.Wrap{Clock: faults.Clock(c), At: n.timeOf(p)})
		}
	}
	if m, ok := f.cores.migrate(f.clocks); ok {
		m.At = n.timeOf(f.cores.firstMove)
		found = append(found, m)
	}
	return found, clamp(f.last.tick+n.lost, 0, horizon)
}
