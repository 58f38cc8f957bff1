package timeline

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A pace is one fault's share in a clock's speed.
type pace struct {
	Span
	speed Speed
}

// A curve maps true time to the time that a clock shows. It has no segments
// for an honest clock, and otherwise they start at 0.
type curve struct {
	segments []segment
	stops    []stretches // that repeat, and never meet
}

type segment struct {
	from, shown time.Duration
	speed       Speed         // outside the stops
	since       time.Duration // when it took on that speed, stalls aside; Never if it has had no other
}

func newCurve(paces []pace, stops []stretches) curve {
	if len(paces)+len(stops) == 0 {
		return curve{}
	}
	type edge struct {
		at          time.Duration
		pace, order int
	}
	edges := make([]edge, 0, 2*len(paces))
	for i, p := range paces {
		// Of those that end together the last goes first, which leaves nothing to multiply again.
		edges = append(edges, edge{p.From, i, i}, edge{p.To, i, -i})
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(cmp.Compare(a.at, b.at), a.order-b.order) })

	c := curve{append(make([]segment, 0, len(edges)+1), segment{speed: TrueSpeed}), stops}
	var speed product
	for _, e := range edges {
		speed.toggle(e.pace, paces[e.pace].speed)
		if last := &c.segments[len(c.segments)-1]; last.from == e.at {
			last.speed = speed.value()
		} else {
			shown, _ := c.at(e.at)
			c.segments = append(c.segments, segment{from: e.at, shown: shown, speed: speed.value()})
		}
	}
	running, since := TrueSpeed, Never
	for i, s := range c.segments {
		if s.speed != 0 && s.speed != running {
			running, since = s.speed, s.from
		}
		c.segments[i].since = since
	}
	return c
}

// at returns what the clock shows at t, and its speed.
func (c *curve) at(t time.Duration) (time.Duration, Speed) {
	if len(c.segments) == 0 || t < 0 {
		return t, TrueSpeed
	}
	s := c.segments[c.find(t)]
	running, stopped := c.running(s.from, t)
	shown := arith.Add(s.shown, s.speed.Over(running))
	if stopped {
		return shown, 0
	}
	return shown, s.speed
}

// running returns how much of the time from from to t is outside the stops, and
// whether t is in one.
func (c *curve) running(from, t time.Duration) (length time.Duration, stopped bool) {
	length = t - from
	for _, stop := range c.stops {
		length -= stop.total(t) - stop.total(from)
		stopped = stopped || stop.around(t).has(t)
	}
	return length, stopped
}

// find returns the index of the segment that holds t, or of the first.
func (c *curve) find(t time.Duration) int {
	return max(0, sort.Search(len(c.segments), func(i int) bool { return c.segments[i].from > t })-1)
}

// A product multiplies the speeds that are in force. Each multiplication rounds,
// so saved scenarios depend on its going in the order of their faults.
type product struct {
	factors []factor
}

type factor struct {
	pace         int
	speed, soFar Speed
}

// toggle adds a pace that is not in force, and removes one that is.
func (p *product) toggle(pace int, speed Speed) {
	i, found := slices.BinarySearchFunc(p.factors, pace, func(f factor, pace int) int { return f.pace - pace })
	if found {
		p.factors = slices.Delete(p.factors, i, i+1)
	} else {
		p.factors = slices.Insert(p.factors, i, factor{pace: pace, speed: speed, soFar: -1})
	}
	for ; i < len(p.factors); i++ {
		soFar := p.upTo(i).Times(p.factors[i].speed)
		if soFar == p.factors[i].soFar {
			return
		}
		p.factors[i].soFar = soFar
	}
}

func (p *product) upTo(n int) Speed {
	if n == 0 {
		return TrueSpeed
	}
	return p.factors[n-1].soFar
}

func (p *product) value() Speed { return p.upTo(len(p.factors)) }
