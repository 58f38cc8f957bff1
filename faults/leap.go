package faults

import (
	"time"

	"github.com/tickproof/tickproof/internal/timeline"
)

// A Leap moves a clock by By, of either sign, for good. With For and no Every,
// it is undone again after that long.
type Leap struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
	By    time.Duration `toml:"by"`
	Every time.Duration `toml:"every"`
	For   time.Duration `toml:"for"`
	Seed  int64         `toml:"seed"`
	Read  int           `toml:"read"` // if not zero, At counts from the nth read of the clock, and not from 0
	On    string        `toml:"on"`
}

// Kind implements [Fault].
func (Leap) Kind() string { return "leap" }

// Span implements [Fault].
func (f Leap) Span() (from, to time.Duration) {
	if f.undone() {
		return lasting(f.At, f.For)
	}
	return repeating(f.At, f.Every, f.For)
}

func (f Leap) undone() bool { return f.Every == 0 && f.For != 0 }

func (f Leap) install(p *plan) {
	if f.Read < 0 {
		p.refuse("read", "may not be negative")
	}
	times := p.scattered(f.At, f.Every, f.For, f.Seed)
	for _, c := range p.moved(f.Clock, f.By) {
		if f.undone() {
			p.Leap(c, timeline.Once(times.From), f.By, int64(f.Read))
			p.Leap(c, timeline.Once(times.To), -f.By, int64(f.Read))
		} else {
			p.Leap(c, times, f.By, int64(f.Read))
		}
	}
}
