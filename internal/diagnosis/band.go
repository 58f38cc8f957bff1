package diagnosis

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A disagreement is two points that honest clocks could not both have given.
type disagreement struct {
	from, to point
	sudden   bool  // they are neighbours, so nothing built up slowly
	rows     int64 // of their core, from the disagreement before
}

func (d disagreement) counted() time.Duration { return counted(d.from, d.to) }

// gain is how much further the counter went than the tick.
func (d disagreement) gain() time.Duration {
	return max(-arith.Forever, arith.Sub(countedExactly(d.from, d.to), d.to.at-d.from.at))
}

func (d disagreement) tickSteppedBack() bool { return d.to.tick < d.from.tick }

// tickIsOutvoted reports whether the wall clock went as far as the counter did.
func (c *clocks) tickIsOutvoted(d disagreement) bool {
	if d.from.Wall.IsZero() || d.to.Wall.IsZero() || d.counted() <= 0 {
		return false
	}
	apart, gain := arith.Sub(d.to.Wall.Sub(d.from.Wall), d.counted()).Abs(), d.gain().Abs()
	return gain > c.wallStep/2 && apart < gain/4 && apart <= c.wallStep+d.from.width()+d.to.width()+drift(d.counted())
}

// A band follows one core's counter while it is honest. Of all the points so
// far, floor gives the best lower limit on true time and ceiling the best upper
// one. Either may be old, by the luck of how rows fall between ticks. So new
// points are held against low and high, the latest that were nearly as good:
// those also say when a disagreement began.
type band struct {
	floor, ceiling point
	low, high      point
	last           point
	rows           int64
}

func (b *band) restart(p point, rows int64) { *b = band{p, p, p, p, p, rows} }

// admit adds p and sharpens its time, or returns what it disagrees with.
func (b *band) admit(p *point, c *clocks) (d disagreement, ok bool) {
	switch {
	case !c.agree(b.last, *p):
		return disagreement{b.last, *p, true, b.rows}, false
	case !c.agree(b.low, *p):
		return disagreement{b.low, *p, false, b.rows}, false
	case !c.agree(b.high, *p):
		return disagreement{b.high, *p, false, b.rows}, false
	}
	earliest, _ := window(b.floor, *p)
	_, latest := window(b.ceiling, *p)
	p.at = clamp(earliest, p.tick, p.latest)
	nearly := clamp(counted(b.last, *p), 0, c.Traits.TickStep) + c.grain/2
	if p.tick >= earliest {
		b.floor = *p
	}
	if p.tick >= earliest-nearly {
		b.low = *p
	}
	if p.latest <= latest {
		b.ceiling = *p
	}
	if p.latest <= latest+nearly {
		b.high = *p
	}
	b.last = *p
	b.rows++
	return d, true
}
