package faults

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A Leap moves a clock by By, of either sign, for good.
type Leap struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
	By    time.Duration `toml:"by"`
	Every time.Duration `toml:"every"`
	For   time.Duration `toml:"for"`
	Seed  int64         `toml:"seed"`
}

// Kind implements [Fault].
func (Leap) Kind() string { return "leap" }

// Span implements [Fault].
func (f Leap) Span() (from, to time.Duration) { return repeating(f.At, f.Every, f.For) }

func (f Leap) install(p *plan) {
	ts := p.times(f.At, f.Every, f.For, f.Seed)
	for _, c := range p.each(f.Clock) {
		p.clocks[c].jumps = append(p.clocks[c].jumps, jump{ts, p.size(c, f.By), f.By < 0})
	}
}

type jump struct {
	times
	by   uint64
	back bool
}

// jumped returns the sum of a clock's jumps up to t, and when the next is.
func (c *clockPlan) jumped(t time.Duration) (sum uint64, next time.Duration) {
	sum, next = c.start, arith.Forever
	for _, j := range c.jumps {
		count, _, due := j.shownBy(t)
		sum, next = sum+count*j.by, min(next, due)
	}
	return sum, next
}
