package faults

import (
	"fmt"
	"math"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/harm"
	"github.com/tickproof/tickproof/source"
)

// A plan is a list of faults taken apart into the few things that a Source
// knows how to do. Each kind's install adds to it.
type plan struct {
	clocks   [2]clockPlan // by Clock
	cores    *cores       // nil without a Migrate
	refusals []span
	sleeps   []span
	costs    []cost
	pauses   []pause
	triggers []*trigger

	frequency uint64
	masks     [2]uint64 // by Clock
	traits    source.Traits
	simulated bool

	current Error // the fault being installed
	err     *Error
}

// A clockPlan is what the faults do to one clock.
type clockPlan struct {
	jumps    []jump
	glitches []glitch
	paces    []pace
	holds    []span // the clock stands still, then catches up
	resets   []time.Duration
	wraps    []time.Duration // at most one

	curve curve  // made from paces
	start uint64 // added from the first, to make it wrap
}

func (p *plan) refuse(key, reason string) {
	if p.err == nil {
		p.err = &Error{p.current.Index, p.current.Kind, key, reason}
	}
}

func (p *plan) notNegative(key string, d time.Duration) {
	if d < 0 {
		p.refuse(key, fmt.Sprintf("is %v, and may not be negative", d))
	}
}

func (p *plan) positive(key string, d time.Duration) {
	if d <= 0 {
		p.refuse(key, fmt.Sprintf("is %v, and must be above 0", d))
	}
}

// passesTime refuses a fault that needs the fake.
func (p *plan) passesTime() {
	if !p.simulated {
		p.refuse("", "it makes time pass, which only a simulated machine can do")
	}
}

func (p *plan) span(at, length time.Duration) span {
	p.notNegative("at", at)
	p.notNegative("for", length)
	from, to := lasting(at, length)
	return span{from, to}
}

func (p *plan) times(at, every, length time.Duration, seed int64) times {
	p.notNegative("every", every)
	if every == 0 && length != 0 {
		p.refuse("for", "says how long the fault repeats, so it needs every")
	}
	if every == 0 && seed != 0 {
		p.refuse("seed", "scatters the repeats, so it needs every")
	}
	return times{p.span(at, length), every, seed}
}

func (p *plan) trigger(ts times, reads, call int) *trigger {
	if reads < 0 {
		p.refuse("reads", "may not be negative")
	}
	if call < 0 {
		p.refuse("call", "may not be negative")
	}
	tr := &trigger{times: ts, reads: max(reads, 1), call: call, activeTo: harm.Never}
	p.triggers = append(p.triggers, tr)
	return tr
}

// each returns the clocks that c stands for.
func (p *plan) each(c Clock) []Clock {
	switch c {
	case Counter, Tick:
		return []Clock{c}
	case Both:
		return []Clock{Counter, Tick}
	}
	p.refuse("clock", fmt.Sprintf("is %v, which is none of the three", c))
	return nil
}

// units returns d in a clock's own units, wrapping.
func (p *plan) units(c Clock, d time.Duration) uint64 {
	if c == Counter {
		return arith.Counts(d, p.frequency)
	}
	return uint64(d / p.traits.TickUnit)
}

// size is units, for a jump that must be large enough to show.
func (p *plan) size(c Clock, by time.Duration) uint64 {
	units := p.units(c, by)
	if units == 0 || by == math.MinInt64 {
		p.refuse("by", fmt.Sprintf("is %v, which would not move the %v", by, c))
	}
	return units
}
