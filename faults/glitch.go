package faults

import "time"

// A Glitch makes a clock wrong by By during the first scheduled read at or
// after At.
type Glitch struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
	By    time.Duration `toml:"by"`
	Reads int           `toml:"reads"` // how many reads in a row; default 1
	Call  int           `toml:"call"`  // only the nth call of that clock in a read; default all
	Every time.Duration `toml:"every"`
	For   time.Duration `toml:"for"`
	Seed  int64         `toml:"seed"`
	On    string        `toml:"on"`
}

// Kind implements [Fault].
func (Glitch) Kind() string { return "glitch" }

// Span implements [Fault].
func (f Glitch) Span() (from, to time.Duration) { return repeating(f.At, f.Every, f.For) }

func (f Glitch) install(p *plan) {
	if p.OneCall && f.Call > 1 {
		p.refuse("call", "is over 1, but each read of a program's is one call")
	}
	reads := p.reads(p.times(f.At, f.Every, f.For, f.Seed), f.Reads, f.Call)
	for _, c := range p.moved(f.Clock, f.By) {
		p.Glitch(c, reads, f.By)
	}
}
