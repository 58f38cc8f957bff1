package source

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A Machine describes the clocks of a [Fake]. The zero value is a PC running
// Windows, just booted. The tags are the keys of a scenario file.
type Machine struct {
	Frequency   uint64        `toml:"frequency"`    // counts per second; default 10 MHz
	CounterBits int           `toml:"counter_bits"` // default 64
	TickBits    int           `toml:"tick_bits"`    // default 64
	TickPeriod  time.Duration `toml:"tick_period"`  // how often the tick moves; default 15.625 ms
	TickUnit    time.Duration `toml:"tick_unit"`    // default 1 ms, or the period if that is less
	Uptime      time.Duration `toml:"uptime"`       // how long the clocks have run at true time 0
	CallCost    time.Duration `toml:"call_cost"`    // the time that passes after each read of a clock
	Date        time.Time     `toml:"date"`         // what the wall clock shows at true time 0; default 1 January 2000, UTC
}

// A Fake is a simulated machine. It owns true time, which moves only when told
// to, and its clocks are honest: package faults makes them lie.
type Fake struct {
	machine               Machine
	traits                Traits
	counterStart          uint64
	counterMask, tickMask uint64
	now, busy             atomic.Int64
}

// NewFake returns the machine m at true time 0.
func NewFake(m Machine) (*Fake, error) {
	if m.TickPeriod < 0 || m.Uptime < 0 || m.CallCost < 0 {
		return nil, fmt.Errorf("the tick period (%v), uptime (%v) and call cost (%v) may not be negative",
			m.TickPeriod, m.Uptime, m.CallCost)
	}
	if m.Date.IsZero() {
		m.Date = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	if year := m.Date.Year(); year < 1900 || year > 2200 {
		return nil, fmt.Errorf("the date is in the year %d, outside 1900 to 2200", year)
	}
	m.Frequency = cmp.Or(m.Frequency, 10_000_000)
	m.TickPeriod = cmp.Or(m.TickPeriod, 15625*time.Microsecond)
	m.TickUnit = cmp.Or(m.TickUnit, min(time.Millisecond, m.TickPeriod))
	m.CounterBits, m.TickBits = cmp.Or(m.CounterBits, 64), cmp.Or(m.TickBits, 64)
	traits := Traits{
		CounterBits: m.CounterBits,
		TickBits:    m.TickBits,
		TickUnit:    m.TickUnit,
		TickStep:    m.TickPeriod,
		Name:        "simulated machine",
	}
	if m.TickPeriod%m.TickUnit != 0 {
		// Rounding down to whole units adds to the lag.
		traits.TickStep = arith.Add(m.TickPeriod, m.TickUnit)
	}
	if err := Validate(m.Frequency, traits); err != nil {
		return nil, err
	}
	return &Fake{
		machine: m, traits: traits, counterStart: arith.Counts(m.Uptime, m.Frequency),
		counterMask: arith.Mask(m.CounterBits), tickMask: arith.Mask(m.TickBits),
	}, nil
}

// Machine returns what the fake was made from, with the defaults filled in.
func (f *Fake) Machine() Machine { return f.machine }

// Now returns true time.
func (f *Fake) Now() time.Duration { return time.Duration(f.now.Load()) }

// Advance lets d pass with the process idle. Time never runs backward: a
// negative d does nothing.
func (f *Fake) Advance(d time.Duration) { grow(&f.now, d) }

// Work lets d pass with the process busy, so that the CPU clock runs too.
func (f *Fake) Work(d time.Duration) {
	grow(&f.now, d)
	grow(&f.busy, d)
}

func grow(total *atomic.Int64, d time.Duration) {
	for d > 0 {
		old := total.Load()
		if total.CompareAndSwap(old, int64(arith.Add(time.Duration(old), d))) {
			return
		}
	}
}

// call returns the true time of a clock read, and charges its cost.
func (f *Fake) call() time.Duration {
	now := f.Now()
	if f.machine.CallCost > 0 {
		f.Work(f.machine.CallCost)
	}
	return now
}

// Counter implements [Source].
func (f *Fake) Counter() uint64 {
	return (f.counterStart + arith.Counts(f.call(), f.machine.Frequency)) & f.counterMask
}

// TickCount implements [Source].
func (f *Fake) TickCount() uint64 {
	uptime := uint64(f.machine.Uptime) + uint64(f.call())
	lastTick := uptime - uptime%uint64(f.machine.TickPeriod)
	return lastTick / uint64(f.machine.TickUnit) & f.tickMask
}

// Date implements [Dater].
func (f *Fake) Date() time.Time { return f.machine.Date.Round(0).Add(f.call()) }

// Frequency implements [Source].
func (f *Fake) Frequency() uint64 { return f.machine.Frequency }

// CPUClock implements [Source].
func (f *Fake) CPUClock() time.Duration { return time.Duration(f.busy.Load()) }

// Traits implements [Source].
func (f *Fake) Traits() Traits { return f.traits }
