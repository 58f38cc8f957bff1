package faults

import (
	"fmt"
	"math"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

// A plan is a timeline in the making. Each kind's install checks its figures
// with the plan's help, and adds to it.
type plan struct {
	*timeline.Builder
	current Error // the fault being installed
	err     *Error
	paces   []pace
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

func (p *plan) passesTime() {
	if !p.Simulated {
		p.refuse("", "it makes time pass, which only a simulated machine can do")
	}
}

func lasting(at, length time.Duration) (from, to time.Duration) {
	if length == 0 {
		return at, arith.Forever
	}
	return at, arith.Add(at, length)
}

func repeating(at, every, length time.Duration) (from, to time.Duration) {
	if every == 0 {
		return at, at
	}
	return lasting(at, length)
}

func stopping(at, every, length time.Duration) (from, to time.Duration) {
	if every != 0 {
		return at, arith.Forever
	}
	return lasting(at, length)
}

func (p *plan) span(at, length time.Duration) timeline.Span {
	p.notNegative("at", at)
	p.notNegative("for", length)
	from, to := lasting(at, length)
	return timeline.Span{From: from, To: to}
}

// stop returns the first span of a stall or a suspend.
func (p *plan) stop(at, every, length time.Duration) timeline.Span {
	p.notNegative("every", every)
	if every > 0 && (length == 0 || length >= every) {
		p.refuse("every", fmt.Sprintf("is %v, so for must say how long each one lasts, and be less", every))
	}
	return p.span(at, length)
}

func (p *plan) refuseRepeat() {
	p.refuse("every", fmt.Sprintf("would make it run into another stall or suspend that repeats, or is past the limit of %d of them; give them one period",
		timeline.MaxRepeatingStops))
}

func (p *plan) times(at, every, length time.Duration, seed int64) timeline.Times {
	if every == 0 && length != 0 {
		p.refuse("for", "says how long the fault repeats, so it needs every")
	}
	return p.scattered(at, every, length, seed)
}

func (p *plan) scattered(at, every, length time.Duration, seed int64) timeline.Times {
	p.notNegative("every", every)
	if every == 0 && seed != 0 {
		p.refuse("seed", "scatters the repeats, so it needs every")
	}
	times := timeline.Times{Span: p.span(at, length), Every: every, Seed: seed}
	if every == 0 && length == 0 {
		times.To = at
	}
	return times
}

func (p *plan) reads(times timeline.Times, count, call int) timeline.Reads {
	if count < 0 {
		p.refuse("reads", "may not be negative")
	}
	if call < 0 {
		p.refuse("call", "may not be negative")
	}
	return timeline.Reads{Times: times, Count: max(count, 1), Call: call}
}

var clockNamed = map[timeline.Clock]Clock{timeline.Counter: Counter, timeline.Tick: Tick, timeline.Wall: Wall}

// each returns the clocks that c stands for.
func (p *plan) each(c Clock) []timeline.Clock {
	switch c {
	case Counter:
		return []timeline.Clock{timeline.Counter}
	case Tick:
		return []timeline.Clock{timeline.Tick}
	case Both:
		return []timeline.Clock{timeline.Counter, timeline.Tick}
	case Wall:
		return []timeline.Clock{timeline.Wall}
	}
	p.refuse("clock", fmt.Sprintf("is %v, which is no clock", c))
	return nil
}

// moved is each, for a jump that must be large enough to show.
func (p *plan) moved(clock Clock, by time.Duration) []timeline.Clock {
	clocks := p.each(clock)
	for _, c := range clocks {
		if p.Clocks[c].Units(by) == 0 || by == math.MinInt64 {
			p.refuse("by", fmt.Sprintf("is %v, which would not move the %v", by, clockNamed[c]))
		}
	}
	return clocks
}
