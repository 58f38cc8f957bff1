package diagnosis

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

const (
	honest    = timeline.TrueSpeed
	topSpeed  = 1000 * honest // that a Rate can have
	boundless = timeline.Speed(horizon)
)

// scale returns d x times / over, for an over that is not 0.
func scale(d time.Duration, times, over timeline.Speed) time.Duration {
	if (times < 0) != (over < 0) {
		d = -d
	}
	size := arith.MulDiv(uint64(d.Abs()), uint64(max(times, -times)), uint64(max(over, -over)))
	return withSign(time.Duration(min(size, uint64(horizon))), d)
}

func speed(counted, passed time.Duration) timeline.Speed {
	if passed <= 0 {
		return boundless
	}
	return timeline.Speed(scale(counted, honest, timeline.Speed(passed)))
}

// A cone is a range of speeds of the counter.
type cone struct{ slowest, fastest timeline.Speed }

func (k cone) empty() bool { return k.slowest > k.fastest }

// narrow drops the speeds that do not lead from one point to the other. It
// leaves 100 ppm to spare, since no real rate is quite steady.
func (c *clocks) narrow(k cone, from, to point) cone {
	went := counted(from, to)
	spare := c.grain/2 + went.Abs()/10_000 + c.skewLeft(from, to)
	return cone{
		max(k.slowest, speed(went-spare, to.latest-from.tick)),
		min(k.fastest, speed(went+spare, to.tick-from.latest)),
	}
}

// A line is a disagreement, its head, and those after it that one steady speed
// explains. A leap is a head alone. A wrong rate is a long line, because it
// leaves one band after another.
type line struct {
	head   disagreement
	last   point
	cone   cone
	sloped bool          // there is more to it than the head
	start  time.Duration // of the slope, once the head has been named

	// second is the only disagreement after the head, while the two may be leaps
	// that merely came close together. It takes a third to make them a slope.
	second *disagreement
}

func newLine(head disagreement) *line {
	return &line{head: head, last: head.to, cone: cone{0, boundless}}
}

// through returns the speeds at which the line would pass through p.
func (c *clocks) through(l *line, p point) cone {
	return c.narrow(c.narrow(l.cone, l.head.to, p), l.last, p)
}

// join adds d to the line, if it lies on it.
func (c *clocks) join(l *line, d disagreement) bool {
	longer := *l
	longer.cone, longer.last = c.through(l, d.from), d.from
	longer.cone, longer.last = c.through(&longer, d.to), d.to
	longer.sloped = true
	if longer.cone.empty() || d.tickSteppedBack() {
		return false
	}
	if longer.second = nil; !l.sloped && l.head.sudden && d.sudden && c.mayBeLeap(l.head.to, d) {
		longer.second = new(d)
	}
	*l = longer
	return true
}

// mayBeLeap reports whether d is not just one clock standing still since a point,
// while the other goes on as usual.
func (c *clocks) mayBeLeap(since point, d disagreement) bool {
	if d.to.tick == since.tick {
		return c.usualGap > 0 && d.counted() > 4*c.usualGap
	}
	return counted(since, d.to) > c.grain+c.skewLeft(since, d.to)
}

// stretch adds p to the line if a clock has stood still all along it. That
// finds the very row at which a stall ends.
func (c *clocks) stretch(l *line, p point) bool {
	first := l.head.to
	still := p.tick == first.tick && p.TickAfter == p.Tick
	if l.head.gain() < 0 {
		still = p.counts == first.counts
	}
	if !still || p.Core != l.last.Core {
		return false
	}
	l.cone, l.last = c.through(l, p), p
	l.sloped = l.sloped || !c.agree(first, p)
	return true
}

func (l *line) counted() time.Duration { return counted(l.head.to, l.last) }
func (l *line) passed() time.Duration  { return l.last.tick - l.head.to.tick }

func (l *line) speed() timeline.Speed {
	if !l.sloped {
		return honest
	}
	return max(0, speed(l.counted(), l.passed()))
}

// tickStood reports whether the line is the counter running on without the tick.
// A last partial step of the tick may have joined it.
func (c *clocks) tickStood(l *line) bool {
	return l.speed() > 2*topSpeed || l.speed() > 2*honest && l.passed() <= 2*c.Traits.TickStep
}

// endsStall reports whether d is the last part of a stall of the tick along l,
// and not the tick making up what it lost.
func (c *clocks) endsStall(l *line, d disagreement) bool {
	return c.tickStood(l) && d.from.tick == l.last.tick && !d.tickSteppedBack() &&
		d.gain() >= -(d.from.width()+c.slack+c.skewLeft(d.from, d.to))
}

// bend returns when, during d, the counter went from one speed to the other,
// and the leap, if any, that no such moment can account for.
func (c *clocks) bend(d disagreement, before, after timeline.Speed) (at, leap time.Duration) {
	span := max(0, d.to.at-d.from.at)
	leap = d.counted() - scale(span, before, honest)
	var since time.Duration
	if before != after {
		since = clamp(scale(leap, honest, after-before), 0, span)
		leap -= scale(since, after-before, honest)
	}
	if leap.Abs() <= scale(d.from.width()+d.to.width()+c.slack+drift(span), max(before, after, honest), honest) {
		leap = 0
	}
	return d.to.at - since, leap
}
