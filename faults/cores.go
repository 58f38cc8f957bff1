package faults

import (
	"fmt"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/source"
)

// Migrate gives the machine cores whose counters disagree, and moves the thread
// from one allowed core to the next. It starts on the lowest. While it is
// pinned it stays where it was put. A list of faults may hold one Migrate.
type Migrate struct {
	At      time.Duration   `toml:"at"`
	Every   time.Duration   `toml:"every"`
	For     time.Duration   `toml:"for"`
	Seed    int64           `toml:"seed"`
	Offsets []time.Duration `toml:"offsets"` // how far each core's counter is ahead
	PPM     []int           `toml:"ppm"`     // how each core's counter drifts
	Allowed []int           `toml:"allowed"` // the process's mask; default all cores
	On      string          `toml:"on"`
}

// Kind implements [Fault].
func (Migrate) Kind() string { return "migrate" }

// Span implements [Fault].
func (f Migrate) Span() (from, to time.Duration) { return repeating(f.At, f.Every, f.For) }

func (f Migrate) install(p *plan) {
	n := max(len(f.Offsets), len(f.PPM))
	switch {
	case n < 2 || n > source.MaxCores:
		p.refuse("offsets", fmt.Sprintf("or ppm must list from 2 to %d cores", source.MaxCores))
	case len(f.Offsets) > 0 && len(f.PPM) > 0 && len(f.Offsets) != len(f.PPM):
		p.refuse("ppm", fmt.Sprintf("lists %d cores, but offsets lists %d", len(f.PPM), len(f.Offsets)))
	}
	c := &timeline.Cores{Moves: p.times(f.At, f.Every, f.For, f.Seed), Skews: slices.Repeat([]timeline.Skew{{Speed: timeline.TrueSpeed}}, n)}
	for core, offset := range f.Offsets {
		c.Skews[core].Offset = p.Clocks[timeline.Counter].Units(offset)
	}
	for core, ppm := range f.PPM {
		c.Skews[core].Speed = p.drifted(ppm)
	}
	for _, core := range f.Allowed {
		if core < 0 || core >= n {
			p.refuse("allowed", fmt.Sprintf("names core %d, but the cores are 0 to %d", core, n-1))
		}
	}
	for core := range n {
		if len(f.Allowed) == 0 || slices.Contains(f.Allowed, core) {
			c.Allowed = append(c.Allowed, core)
		}
	}
	if !p.SetCores(c) {
		p.refuse("", "the machine has its cores already; list them all in one migrate")
	}
}

// RefusePin makes every attempt to pin fail.
type RefusePin struct {
	At  time.Duration `toml:"at"`
	For time.Duration `toml:"for"`
	On  string        `toml:"on"`
}

// Kind implements [Fault].
func (RefusePin) Kind() string { return "refuse-pin" }

// Span implements [Fault].
func (f RefusePin) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f RefusePin) install(p *plan) { p.RefusePin(p.span(f.At, f.For)) }
