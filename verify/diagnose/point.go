package diagnose

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/trace"
)

// horizon, 36 years, limits every time and size, so that a few of them can be
// added up without overflow whatever the clocks read.
const horizon time.Duration = 1 << 60

func clamp(d, least, most time.Duration) time.Duration { return max(least, min(d, most)) }

// signed applies a conversion that is made for magnitudes to n.
func signed(n int64, convert func(uint64) time.Duration) time.Duration {
	if n < 0 {
		return -min(convert(-uint64(n)), horizon)
	}
	return min(convert(uint64(n)), horizon)
}

// A point is a row with both clocks unwrapped, as times since the first row.
type point struct {
	trace.Sample
	row    int64
	counts int64
	blind  bool // the counter's wraps since the row before cannot be counted

	counter      time.Duration
	tick, latest time.Duration // the counter was read between these,
	at           time.Duration // and most likely now
}

func (p point) width() time.Duration { return p.latest - p.tick }

// clocks are a trace's header, and the tolerances that follow from it.
type clocks struct {
	trace.Header
	counterMask, tickMask uint64

	lap   time.Duration // how long the counter takes to wrap
	grain time.Duration // how far the counter may be out by rounding alone
	slack time.Duration // by how much two rows must disagree to show a fault
}

func newClocks(h trace.Header) clocks {
	c := clocks{Header: h, counterMask: arith.Mask(h.Traits.CounterBits), tickMask: arith.Mask(h.Traits.TickBits)}
	c.lap = arith.Duration(c.counterMask, h.Frequency)
	c.grain = arith.Duration(2, h.Frequency) + time.Microsecond
	c.slack = c.grain + h.Traits.TickStep/2
	return c
}

func (c *clocks) ticked(from, to uint64) time.Duration {
	return signed(arith.Step(from, to, c.tickMask), func(n uint64) time.Duration { return arith.Times(n, c.Traits.TickUnit) })
}

func (c *clocks) counted(counts int64) time.Duration {
	return signed(counts, func(n uint64) time.Duration { return arith.Duration(n, c.Frequency) })
}

// place returns the point of the row that follows last.
func (c *clocks) place(last point, s trace.Sample) point {
	p := point{Sample: s, row: last.row + 1}
	p.tick = clamp(last.tick+c.ticked(last.Tick, s.Tick), -horizon, horizon)
	p.latest = p.tick + max(0, c.ticked(s.Tick, s.TickAfter)) + c.Traits.TickStep
	p.at = p.tick

	// The tick counts the counter's wraps, unless it is too vague for that or
	// drift alone could come to a wrap.
	gap := max(0, p.tick-last.tick+(p.width()-last.width())/2)
	p.blind = max(p.width(), last.width(), drift(gap))+c.grain > c.lap/4
	expected := arith.Counts(gap, c.Frequency)
	p.counts = last.counts + int64(expected)
	if !p.blind {
		p.counts += arith.Step(last.Counter+expected, s.Counter, c.counterMask)
	}
	p.counter = c.counted(p.counts)
	return p
}

// drift is how far an honest counter may stray in d: 500 ppm for its crystal,
// and as much again for a slewed tick or a frequency that was only measured.
func drift(d time.Duration) time.Duration { return d.Abs() / 1000 }

// window returns the true times between which p was read, going by an earlier
// point and an honest counter.
func window(from, p point) (earliest, latest time.Duration) {
	d := p.counter - from.counter
	return from.tick + d - drift(d), from.latest + d + drift(d)
}

// agree reports whether honest clocks could have given both points.
func (c *clocks) agree(from, to point) bool {
	earliest, latest := window(from, to)
	return earliest <= to.latest+c.slack && latest >= to.tick-c.slack
}
