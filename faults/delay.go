package faults

import (
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/timeline"
)

// Suspend puts the machine to sleep: a read that falls in the sleep waits for
// its end. The wall clock counts the sleep. It needs simulated time.
type Suspend struct {
	At           time.Duration `toml:"at"`
	For          time.Duration `toml:"for"`
	CounterStops bool          `toml:"counter_stops"`
	TickStops    bool          `toml:"tick_stops"`
	Every        time.Duration `toml:"every"` // to the end; longer than For
	On           string        `toml:"on"`
}

// Kind implements [Fault].
func (Suspend) Kind() string { return "suspend" }

// Span implements [Fault].
func (f Suspend) Span() (from, to time.Duration) { return stopping(f.At, f.Every, f.For) }

func (f Suspend) install(p *plan) {
	p.passesTime()
	p.positive("for", f.For)
	var stopped []timeline.Clock
	if f.CounterStops {
		stopped = append(stopped, timeline.Counter)
	}
	if f.TickStops {
		stopped = append(stopped, timeline.Tick)
	}
	sleep := p.stop(f.At, f.Every, f.For)
	if f.Every != 0 && f.Every-f.For < p.LeastAwake {
		p.refuse("every", fmt.Sprintf("leaves the program under %v between two suspends", p.LeastAwake))
	}
	if p.err == nil && !p.Sleep(sleep, f.Every, stopped...) {
		p.refuseRepeat()
	}
}

// Preempt lets By pass between the clock calls of the first scheduled read at
// or after At. It needs a [source.Fake].
type Preempt struct {
	At    time.Duration `toml:"at"`
	By    time.Duration `toml:"by"`
	Reads int           `toml:"reads"` // how many reads in a row; default 1
	Call  int           `toml:"call"`  // only after the nth call of a read; default all
	Every time.Duration `toml:"every"`
	For   time.Duration `toml:"for"`
	Seed  int64         `toml:"seed"`
	On    string        `toml:"on"`
}

// Kind implements [Fault].
func (Preempt) Kind() string { return "preempt" }

// Span implements [Fault].
func (f Preempt) Span() (from, to time.Duration) { return repeating(f.At, f.Every, f.For) }

func (f Preempt) install(p *plan) {
	p.passesTime()
	p.positive("by", f.By)
	p.Preempt(p.reads(p.times(f.At, f.Every, f.For, f.Seed), f.Reads, f.Call), f.By)
}

// Slow makes every call of a clock take By. It needs a
// [source.Fake].
type Slow struct {
	At  time.Duration `toml:"at"`
	For time.Duration `toml:"for"`
	By  time.Duration `toml:"by"`
	On  string        `toml:"on"`
}

// Kind implements [Fault].
func (Slow) Kind() string { return "slow" }

// Span implements [Fault].
func (f Slow) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f Slow) install(p *plan) {
	p.passesTime()
	p.positive("by", f.By)
	p.Slow(p.span(f.At, f.For), f.By)
}
