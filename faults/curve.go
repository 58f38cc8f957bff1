package faults

import (
	"slices"
	"sort"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/harm"
)

// A pace is one fault's share in a clock's speed.
type pace struct {
	span
	speed harm.Speed
}

// A curve maps true time to the time that a clock shows. It is empty for an
// honest clock, and otherwise starts at 0.
type curve []segment

type segment struct {
	from, shown time.Duration
	speed       harm.Speed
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
		next := segment{from: from, speed: harm.TrueSpeed}
		next.shown, _ = c.at(from)
		for _, p := range paces {
			if p.has(from) {
				next.speed = next.speed.Times(p.speed)
			}
		}
		c = append(c, next)
	}
	return c
}

// at returns what the clock shows at t, and its speed.
func (c curve) at(t time.Duration) (time.Duration, harm.Speed) {
	if len(c) == 0 || t < 0 {
		return t, harm.TrueSpeed
	}
	s := c[c.find(t)]
	return arith.Add(s.shown, s.speed.Over(t-s.from)), s.speed
}

// find returns the index of the segment that holds t, or of the first.
func (c curve) find(t time.Duration) int {
	return max(0, sort.Search(len(c), func(i int) bool { return c[i].from > t })-1)
}
