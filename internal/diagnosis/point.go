package diagnosis

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/unwrap"
	"github.com/tickproof/tickproof/trace"
)

// horizon, 36 years, limits the times that are reasoned with, so that a few of
// them can be added up without overflow. The sizes of faults are not so limited.
const horizon time.Duration = 1 << 60

func clamp(d, least, most time.Duration) time.Duration { return max(least, min(d, most)) }

func withinHorizon(d time.Duration) time.Duration { return clamp(d, -horizon, horizon) }

// A point is a row with both clocks unwrapped, from the first row.
type point struct {
	trace.Sample
	row int64

	counts       int64
	frequency    uint64
	coreOffset   time.Duration // to be taken off the counter
	wrapsUnknown bool          // the counter's wraps since the row before cannot be counted

	tick, latest time.Duration // the counter was read between these,
	at           time.Duration // and most likely now
}

func (p point) width() time.Duration { return p.latest - p.tick }

// countedExactly returns how far the counter went from one point to another.
func countedExactly(from, to point) time.Duration {
	return arith.Sub(arith.SignedDuration(to.counts-from.counts, to.frequency), arith.Sub(to.coreOffset, from.coreOffset))
}

func counted(from, to point) time.Duration { return withinHorizon(countedExactly(from, to)) }

func readsLower(from, to point) bool { return to.counts-from.counts < 0 }

// clocks are a trace's header, the tolerances that follow from it, and what the
// rows that agree have shown so far.
type clocks struct {
	unwrap.Clocks
	wallStep time.Duration

	wrapTime time.Duration // how long the counter takes to wrap
	grain    time.Duration // how far the counter may be out by rounding alone
	slack    time.Duration // by how much two rows must disagree to show a fault
	timeUnit time.Duration // what the times of faults are rounded to

	usualGap time.Duration // between the latest two rows
	leastGap time.Duration // between any two, by the counter
	tickLag  time.Duration // the most seen, which may be far less than the tick step allows
}

func newClocks(h trace.Header) *clocks {
	c := &clocks{Clocks: unwrap.Clocks{Frequency: h.Frequency, Traits: h.Traits}, wallStep: min(h.WallStep, horizon)}
	c.wrapTime = arith.Duration(arith.Mask(h.Traits.CounterBits), h.Frequency)
	c.grain = arith.Duration(2, h.Frequency) + time.Microsecond
	c.slack = c.grain + h.Traits.TickStep/2
	c.timeUnit = powerOfTen(c.slack / 4)
	return c
}

// place returns the point of the row that follows last, and whose tick may be
// late by so much more than its step.
func (c *clocks) place(last point, s trace.Sample, late time.Duration) point {
	p := point{Sample: s, row: last.row + 1, frequency: c.Frequency}
	p.tick = withinHorizon(arith.Add(last.tick, c.Ticked(last.Tick, s.Tick)))
	p.latest = p.tick + clamp(max(late, c.Ticked(s.Tick, s.TickAfter)), 0, horizon) + c.Traits.TickStep
	p.at = p.tick

	// The tick counts the counter's wraps, unless it is too vague for that or
	// drift alone could come to a wrap.
	gap := max(0, p.tick-last.tick+(p.width()-last.width())/2)
	if p.wrapsUnknown = max(p.width(), last.width(), drift(gap))+c.grain > c.wrapTime/4; p.wrapsUnknown {
		p.counts = last.counts + int64(arith.Counts(gap, c.Frequency))
	} else {
		p.counts = last.counts + c.Counts(last.Counter, s.Counter, gap)
	}
	return p
}

// learn takes in p, which agrees with the last row and with before, the last on its core.
func (c *clocks) learn(before, last, p point) {
	c.usualGap = max(0, p.at-last.at)
	step := counted(before, p)
	if gap := step / time.Duration(p.row-before.row); gap > 0 && (c.leastGap == 0 || gap < c.leastGap) {
		c.leastGap = gap
	}
	c.tickLag = clamp((step - (p.tick - before.tick)).Abs(), c.tickLag, c.Traits.TickStep)
}

// likelyTime places p where its counter is no guide. Rows tend to come evenly.
func (c *clocks) likelyTime(last, p point) time.Duration {
	return clamp(last.at+c.usualGap, p.tick, p.latest-c.Traits.TickStep+c.tickLag)
}

// drift is how far an honest counter may stray in d: 500 ppm for its crystal,
// and as much again for a slewed tick or a frequency that was only measured.
func drift(d time.Duration) time.Duration { return d.Abs() / 1000 }

// window returns the true times between which p was read, going by an earlier
// point and an honest counter.
func window(from, p point) (earliest, latest time.Duration) {
	d := counted(from, p)
	return from.tick + d - drift(d), from.latest + d + drift(d)
}

// agree reports whether honest clocks could have given both points.
func (c *clocks) agree(from, to point) bool {
	earliest, latest := window(from, to)
	return earliest <= to.latest+c.slack && latest >= to.tick-c.slack
}
