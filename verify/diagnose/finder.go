package diagnose

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/trace"
)

// A finder takes rows and finds their disagreements, which its namer turns into
// faults. Each core has a band of its own, so skew between cores makes none.
type finder struct {
	*clocks
	namer    namer
	cores    cores
	schedule schedule

	first, last point         // of those taken
	next        point         // waiting for the row after it
	gap         time.Duration // between the latest two rows that agreed
	since       int64         // bands that end before this row have seen a fault
}

func newFinder(h trace.Header) *finder {
	c := newClocks(h)
	return &finder{clocks: &c, namer: namer{ledger: ledger{clocks: &c}}}
}

// add takes the next row. It works a row behind, to see a spike for what it is.
func (f *finder) add(s trace.Sample) {
	if f.next.row == 0 {
		f.last = point{Sample: s}
		f.last.latest = f.place(f.last, s).latest
		f.first = f.place(f.last, s)
		f.next = f.first
		return
	}
	p := f.next
	f.next = f.place(p, s)
	if f.next.tick >= p.tick {
		f.schedule.add(f.next.tick - p.tick)
	} else {
		f.schedule.add(f.next.counter - p.counter)
	}
	if f.spike(f.last, p, f.next) {
		f.namer.glitch(clamp(f.last.at+f.gap, p.tick, p.latest), p.counter-(f.last.counter+f.next.counter)/2)
		return
	}
	f.take(p)
}

// spike reports whether p is out of order between its neighbours, by so little
// that the tick cannot be relied on to show it.
func (f *finder) spike(last, p, next point) bool {
	return (p.counter < last.counter-f.grain || p.counter > next.counter+f.grain) &&
		last.counter <= next.counter && last.tick <= p.tick && p.tick <= next.tick &&
		last.Core == p.Core && p.Core == next.Core && !p.blind && !next.blind &&
		f.agree(last, next) && (p.counter-last.counter).Abs() < 4*f.Traits.TickStep
}

func (f *finder) take(p point) {
	if p.tick > f.last.tick && p.Tick < f.last.Tick {
		f.namer.wrap(faults.Tick, p.row, p.tick-f.ticked(0, p.Tick))
	}
	confirmed := f.follow(&p)
	f.cores.visit(f.last, p, confirmed, f.gap, f.clocks)
	f.last = p
}

// follow passes p to its core's band, and reports whether the band vouches for it.
func (f *finder) follow(p *point) bool {
	b := &f.cores.get(p.Core).band
	before, rows := b.last, int64(1)
	switch {
	case p.tick < f.last.tick:
		f.disagree(disagreement{f.last, *p, true, b.rows}, p)
	case f.namer.standing() && p.tick > f.last.tick:
		// A stall of the tick may end anywhere in this step, so it counts however small.
		f.disagree(disagreement{f.last, *p, true, b.rows}, p)
	case p.blind:
		f.since = p.row
	case b.rows == 0 || before.row < f.since: // there is nothing to hold p against
	default:
		d, ok := b.admit(p, f.clocks)
		if !ok {
			f.disagree(d, p)
			break
		}
		f.gap = max(0, p.at-f.last.at)
		if left := f.counterMask - before.Counter; p.counts > before.counts && uint64(p.counts-before.counts) > left {
			f.namer.wrap(faults.Counter, p.row, before.at+f.counted(int64(left)+1))
		}
		if !f.namer.stretch(f.cores.level(*p)) {
			return true
		}
		f.since, rows = p.row, b.rows
	}
	b.restart(*p, rows)
	return false
}

// disagree passes on d, which ends at p. The other cores will have seen the same
// fault, so their bands start afresh too.
func (f *finder) disagree(d disagreement, p *point) {
	// The counter is no guide here, but rows tend to come evenly.
	p.at = clamp(f.last.at+f.gap, p.tick, p.latest)
	d.from, d.to = f.cores.level(d.from), f.cores.level(*p)
	f.namer.add(d)
	f.since = p.row
}
