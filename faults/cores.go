package faults

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/harm"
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
}

// Kind implements [Fault].
func (Migrate) Kind() string { return "migrate" }

// Span implements [Fault].
func (f Migrate) Span() (from, to time.Duration) { return repeating(f.At, f.Every, f.For) }

func (f Migrate) install(p *plan) {
	n := max(len(f.Offsets), len(f.PPM))
	switch {
	case p.cores != nil:
		p.refuse("", "the machine has its cores already; list them all in one migrate")
	case n < 2 || n > source.MaxCores:
		p.refuse("offsets", fmt.Sprintf("or ppm must list from 2 to %d cores", source.MaxCores))
	case len(f.Offsets) > 0 && len(f.PPM) > 0 && len(f.Offsets) != len(f.PPM):
		p.refuse("ppm", fmt.Sprintf("lists %d cores, but offsets lists %d", len(f.PPM), len(f.Offsets)))
	}
	c := &cores{moves: p.times(f.At, f.Every, f.For, f.Seed), skews: slices.Repeat([]skew{{0, harm.TrueSpeed}}, n)}
	for core, offset := range f.Offsets {
		c.skews[core].offset = p.units(Counter, offset)
	}
	for core, ppm := range f.PPM {
		c.skews[core].speed = p.drifted(ppm)
	}
	for _, core := range f.Allowed {
		if core < 0 || core >= n {
			p.refuse("allowed", fmt.Sprintf("names core %d, but the cores are 0 to %d", core, n-1))
		}
	}
	for core := range n {
		if len(f.Allowed) == 0 || slices.Contains(f.Allowed, core) {
			c.allowed = append(c.allowed, core)
		}
	}
	c.mask = source.Cores(c.allowed...)
	p.cores = c
}

type cores struct {
	moves   times
	skews   []skew // by core
	allowed []int
	mask    source.CoreSet
}

type skew struct {
	offset uint64
	speed  harm.Speed
}

// RefusePin makes every attempt to pin fail.
type RefusePin struct {
	At  time.Duration `toml:"at"`
	For time.Duration `toml:"for"`
}

// Kind implements [Fault].
func (RefusePin) Kind() string { return "refuse-pin" }

// Span implements [Fault].
func (f RefusePin) Span() (from, to time.Duration) { return lasting(f.At, f.For) }

func (f RefusePin) install(p *plan) { p.refusals = append(p.refusals, p.span(f.At, f.For)) }

var (
	errRefused    = errors.New("faults: pinning is refused")
	errNotAllowed = errors.New("faults: the process may not use that core")
)

const unpinned = -1

// AllowedCores implements [source.Pinner]. Without a [Migrate] the cores are
// the wrapped source's, or just core 0 if that cannot pin.
func (s *Source) AllowedCores() source.CoreSet {
	switch {
	case s.cores != nil:
		return s.cores.mask
	case s.pinner != nil:
		return s.pinner.AllowedCores()
	}
	return source.CoreSet{1}
}

// Pin implements [source.Pinner]. The virtual cores have one thread between
// them, so a pin there holds for every goroutine.
func (s *Source) Pin(core int) (previous source.CoreSet, err error) {
	s.lock()
	defer s.unlock()
	s.catchUp()
	switch {
	case s.refused:
		return previous, errRefused
	case s.cores == nil && s.pinner != nil:
		return s.pinner.Pin(core)
	}
	if previous = s.AllowedCores(); !previous.Has(core) {
		return previous, errNotAllowed
	}
	if s.pinned != unpinned {
		previous = source.Cores(s.pinned)
	}
	s.pinned = core
	return previous, nil
}

// Unpin implements [source.Pinner].
func (s *Source) Unpin(previous source.CoreSet) error {
	if s.cores == nil && s.pinner != nil {
		return s.pinner.Unpin(previous)
	}
	s.lock()
	defer s.unlock()
	s.pinned = unpinned
	if previous == s.AllowedCores() {
		return nil
	}
	core := previous.Lowest()
	if previous != source.Cores(core) || !s.AllowedCores().Has(core) {
		return errNotAllowed
	}
	s.pinned = core
	return nil
}

// skew returns how the counter of the thread's present core differs.
func (s *Source) skew() skew {
	switch {
	case s.cores == nil:
		return skew{0, harm.TrueSpeed}
	case s.pinned != unpinned:
		return s.cores.skews[s.pinned]
	}
	return s.cores.skews[s.core]
}
