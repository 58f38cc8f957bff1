package faults

import (
	"slices"
	"time"
)

// A Reset starts a clock again from zero. The tick, which lags, may start from
// up to two steps above.
type Reset struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
}

// Kind implements [Fault].
func (Reset) Kind() string { return "reset" }

// Span implements [Fault].
func (f Reset) Span() (from, to time.Duration) { return f.At, f.At }

func (f Reset) install(p *plan) {
	for _, c := range p.each(f.Clock) {
		p.clocks[c].resets = append(p.clocks[c].resets, p.span(f.At, 0).from)
	}
}

// A Wrap sets a clock, from the start, so that it reaches the top of its width
// at about At. The clock stays honest.
type Wrap struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
}

// Kind implements [Fault].
func (Wrap) Kind() string { return "wrap" }

// Span implements [Fault].
func (f Wrap) Span() (from, to time.Duration) { return f.At, f.At }

func (f Wrap) install(p *plan) {
	for _, c := range p.each(f.Clock) {
		if len(p.clocks[c].wraps) > 0 {
			p.refuse("", "the "+c.String()+" has a wrap already; for more, give the machine a narrower one")
		}
		p.clocks[c].wraps = []time.Duration{p.span(f.At, 0).from}
	}
}

// placeZeros turns a clock's wrap and resets into jumps, given what the honest
// clock showed at true time 0.
func (p *plan) placeZeros(c Clock, origin uint64) {
	clock := &p.clocks[c]
	valueAt := func(t time.Duration) uint64 {
		shown, _ := clock.curve.at(t)
		jumped, _ := clock.jumped(t)
		return origin + p.units(c, shown) + jumped
	}
	for _, at := range clock.wraps {
		clock.start = -valueAt(at)
	}
	slices.Sort(clock.resets)
	for _, at := range clock.resets {
		by := -valueAt(at)
		if c == Tick {
			by += p.units(c, p.traits.TickStep) // or a lagging tick would start below zero
		}
		clock.jumps = append(clock.jumps, jump{times{span: span{at, at}}, by, true})
	}
}
