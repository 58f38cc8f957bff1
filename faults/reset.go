package faults

import "time"

// A Reset starts a clock again from zero. The tick, which lags, may start from
// up to two steps above. The wall clock starts from 1970.
type Reset struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
	On    string        `toml:"on"`
}

// Kind implements [Fault].
func (Reset) Kind() string { return "reset" }

// Span implements [Fault].
func (f Reset) Span() (from, to time.Duration) { return f.At, f.At }

func (f Reset) install(p *plan) {
	for _, c := range p.each(f.Clock) {
		p.Reset(c, p.span(f.At, 0).From)
	}
}

// A Wrap sets a clock, from the start, so that it reaches the top of its width
// at about At. The clock stays honest.
type Wrap struct {
	Clock Clock         `toml:"clock"`
	At    time.Duration `toml:"at"`
	On    string        `toml:"on"`
}

// Kind implements [Fault].
func (Wrap) Kind() string { return "wrap" }

// Span implements [Fault].
func (f Wrap) Span() (from, to time.Duration) { return f.At, f.At }

func (f Wrap) install(p *plan) {
	if f.Clock == Wall {
		p.refuse("clock", "is wall, which has no width; to pass 2038, set the machine's date")
	}
	for _, c := range p.each(f.Clock) {
		if !p.Wrap(c, p.span(f.At, 0).From) {
			p.refuse("", "the "+clockNamed[c].String()+" has a wrap already; for more, give the machine a narrower one")
		}
	}
}
