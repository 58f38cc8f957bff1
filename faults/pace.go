package faults

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/timeline"
)

// A Stall stops a clock, which then goes on from where it stood. On the tick,
// that is lost ticks.
type Stall struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
	For   time.Duration `toml:"for"`
	Every time.Duration `toml:"every"` // to the end; longer than For
	On    string        `toml:"on"`
}

// Kind implements [Fault].
func (Stall) Kind() string { return "stall" }

// Span implements [Fault].
func (f Stall) Span() (from, to time.Duration) { return stopping(f.At, f.Every, f.For) }

func (f Stall) install(p *plan) {
	stall := p.stop(f.At, f.Every, f.For)
	for _, c := range p.each(f.Clock) {
		if p.err == nil && !p.Stall(c, stall, f.Every) {
			p.refuseRepeat()
		}
	}
}

// LateTicks stops the tick, which then catches up all at once.
type LateTicks struct {
	At  time.Duration `toml:"at"`
	For time.Duration `toml:"for"`
	On  string        `toml:"on"`
}

// Kind implements [Fault].
func (LateTicks) Kind() string { return "late-ticks" }

// Span implements [Fault].
func (f LateTicks) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f LateTicks) install(p *plan) { p.Hold(timeline.Tick, p.span(f.At, f.For)) }

// A Rate runs a clock Factor times as fast, while the source goes on claiming
// the old frequency.
type Rate struct {
	Clock  Clock         `toml:"clock"`
	At     time.Duration `toml:"at"`
	For    time.Duration `toml:"for"`
	Factor float64       `toml:"factor"` // 0.001 to 1000, kept to nine decimal places
	On     string        `toml:"on"`
}

// Kind implements [Fault].
func (Rate) Kind() string { return "rate" }

// Span implements [Fault].
func (f Rate) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f Rate) install(p *plan) {
	if !(f.Factor >= 0.001 && f.Factor <= 1000) {
		p.refuse("factor", fmt.Sprintf("is %v, and must be from 0.001 to 1000", f.Factor))
		return
	}
	p.pace(f.Clock, p.span(f.At, f.For), timeline.Speed(math.Round(f.Factor*float64(timeline.TrueSpeed))))
}

// A Drift runs a clock PPM parts in a million fast, or slow if negative.
type Drift struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
	For   time.Duration `toml:"for"`
	PPM   int           `toml:"ppm"`
	On    string        `toml:"on"`
}

// Kind implements [Fault].
func (Drift) Kind() string { return "drift" }

// Span implements [Fault].
func (f Drift) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f Drift) install(p *plan) {
	if f.PPM == 0 {
		p.refuse("ppm", "is 0, which is no drift")
	}
	p.pace(f.Clock, p.span(f.At, f.For), p.drifted(f.PPM))
}

// A Slew is NTP running the system's clocks PPM parts in a million fast, or slow
// if negative. It paces the wall clock and the tick, and the monotonic clocks that
// a program reads, but not the hardware's counter or CLOCK_MONOTONIC_RAW.
type Slew struct {
	At  time.Duration `toml:"at"`
	For time.Duration `toml:"for"`
	PPM int           `toml:"ppm"`
	On  string        `toml:"on"`
}

// Kind implements [Fault].
func (Slew) Kind() string { return "slew" }

// Span implements [Fault].
func (f Slew) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f Slew) install(p *plan) {
	if f.PPM == 0 {
		p.refuse("ppm", "is 0, which is no slew")
	}
	s := p.span(f.At, f.For)
	p.notePace(s)
	p.Slew(s, p.drifted(f.PPM))
}

func (p *plan) drifted(ppm int) timeline.Speed {
	const limit = 500_000
	if ppm < -limit || ppm > limit {
		p.refuse("ppm", fmt.Sprintf("is %d, and must be from %d to %d", ppm, -limit, limit))
	}
	return timeline.TrueSpeed + timeline.Speed(ppm)*(timeline.TrueSpeed/1e6)
}

func (p *plan) pace(clock Clock, s timeline.Span, speed timeline.Speed) {
	p.notePace(s)
	for _, c := range p.each(clock) {
		p.Pace(c, s, speed)
	}
}

// maxPaces is how many changes of pace may be in force at once. Their product is
// rounded at each factor, in order, so it is worked out anew whenever one ends.
const maxPaces = 1000

type pace struct {
	timeline.Span
	fault Error
}

func (p *plan) notePace(s timeline.Span) {
	p.paces = append(p.paces, pace{timeline.Span{From: s.From, To: min(s.To, p.End)}, p.current})
}

func (p *plan) checkOverlap() *Error {
	if len(p.paces) <= maxPaces {
		return nil
	}
	slices.SortStableFunc(p.paces, func(a, b pace) int { return cmp.Compare(a.From, b.From) })
	ends := make([]time.Duration, len(p.paces))
	for i, pace := range p.paces {
		ends[i] = pace.To
	}
	slices.Sort(ends)
	for i, pace := range p.paces {
		if i >= maxPaces && ends[i-maxPaces] > pace.From {
			pace.fault.Reason = fmt.Sprintf("it is past the limit of %d rates, drifts and slews in force at once; join some into one", maxPaces)
			return &pace.fault
		}
	}
	return nil
}
