package faults

import (
	"slices"
	"sort"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A Speed is how many nanoseconds a clock shows in a second of true time.
type Speed int64

// TrueSpeed is the speed of an honest clock.
const TrueSpeed Speed = 1e9

// over returns what a clock of this speed shows after d.
func (s Speed) over(d time.Duration) time.Duration {
	if s == TrueSpeed {
		return d
	}
	return time.Duration(min(arith.MulDiv(uint64(d), uint64(s), uint64(TrueSpeed)), uint64(arith.Forever)))
}

func (s Speed) times(other Speed) Speed { return Speed(s.over(time.Duration(other))) }

// A pace is one fault's share in a clock's speed.
type pace struct {
	span
	speed Speed
}

// A curve maps true time to the time that a clock shows. It is empty for an
// honest clock, and otherwise starts at 0.
type curve []segment

type segment struct {
	from, shown time.Duration
	speed       Speed
}

func newCurve(paces []pace) curve {
	if len(paces) == 0 {
		return nil
	}
	edges := []time.Duration{0}
	for _, p := range paces {
		edges = append(edges, p.from, p.to)
	}
	slices.Sort(edges)

	var c curve
	for _, from := range slices.Compact(edges) {
		next := segment{from: from, speed: TrueSpeed}
		next.shown, _ = c.at(from)
		for _, p := range paces {
			if p.has(from) {
				next.speed = next.speed.times(p.speed)
			}
		}
		c = append(c, next)
	}
	return c
}

// at returns what the clock shows at t, and its speed.
func (c curve) at(t time.Duration) (time.Duration, Speed) {
	if len(c) == 0 || t < 0 {
		return t, TrueSpeed
	}
	s := c[c.find(t)]
	return arith.Add(s.shown, s.speed.over(t-s.from)), s.speed
}

// find returns the index of the segment that holds t, or of the first.
func (c curve) find(t time.Duration) int {
	return max(0, sort.Search(len(c), func(i int) bool { return c[i].from > t })-1)
}
