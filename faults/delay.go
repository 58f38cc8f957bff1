package faults

import "time"

// Suspend puts the machine to sleep: a read that falls in the sleep waits for
// its end. It needs a [source.Fake].
type Suspend struct {
	At           time.Duration `toml:"at"`
	For          time.Duration `toml:"for"`
	CounterStops bool          `toml:"counter_stops"`
	TickStops    bool          `toml:"tick_stops"`
}

// Kind implements [Fault].
func (Suspend) Kind() string { return "suspend" }

// Span implements [Fault].
func (f Suspend) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f Suspend) install(p *plan) {
	p.passesTime()
	p.positive("for", f.For)
	sleep := p.span(f.At, f.For)
	p.sleeps = append(p.sleeps, sleep)
	if f.CounterStops {
		p.pace(Counter, sleep, 0)
	}
	if f.TickStops {
		p.pace(Tick, sleep, 0)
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
}

// Kind implements [Fault].
func (Preempt) Kind() string { return "preempt" }

// Span implements [Fault].
func (f Preempt) Span() (from, to time.Duration) { return repeating(f.At, f.Every, f.For) }

func (f Preempt) install(p *plan) {
	p.passesTime()
	p.positive("by", f.By)
	p.pauses = append(p.pauses, pause{p.trigger(p.times(f.At, f.Every, f.For, f.Seed), f.Reads, f.Call), f.By})
}

type pause struct {
	*trigger
	length time.Duration
}

// Slow makes every call of the counter or the tick take By. It needs a
// [source.Fake].
type Slow struct {
	At  time.Duration `toml:"at"`
	For time.Duration `toml:"for"`
	By  time.Duration `toml:"by"`
}

// Kind implements [Fault].
func (Slow) Kind() string { return "slow" }

// Span implements [Fault].
func (f Slow) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f Slow) install(p *plan) {
	p.passesTime()
	p.positive("by", f.By)
	p.costs = append(p.costs, cost{p.span(f.At, f.For), f.By})
}

type cost struct {
	span
	each time.Duration
}
