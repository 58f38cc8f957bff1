package timer

import (
	"errors"
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

// A guard makes the checked reads of a Timer or a Clock: it pins if asked to,
// samples the clocks, applies the rule and keeps the record.
type guard struct {
	src       source.Source
	options   options
	pinner    source.Pinner // nil unless pinning
	core      int
	frequency uint64
	traits    source.Traits

	sampler   sampler
	stats     Stats
	probation time.Duration // the fast path is off until the tick has come this far
	rule      rule
}

func (g *guard) init(src source.Source, o options) error {
	if src == nil {
		return errors.New("timer: the source is nil")
	}
	g.src, g.options = src, o
	if err := g.describe(); err != nil {
		return fmt.Errorf("timer: unusable source: %w", err)
	}
	if !o.pin {
		return nil
	}
	pinner, ok := src.(source.Pinner)
	var allowed source.CoreSet
	if ok {
		allowed = pinner.AllowedCores()
	}
	if allowed == (source.CoreSet{}) {
		return errors.New("timer: this source cannot pin to a core")
	}
	g.pinner, g.core = pinner, allowed.Lowest()
	if o.core != nil {
		if g.core = *o.core; !allowed.Has(g.core) {
			return fmt.Errorf("timer: the process may not use core %d", g.core)
		}
	}
	return nil
}

// describe takes the source's word for its frequency and traits, if it is usable.
func (g *guard) describe() error {
	frequency, traits := g.src.Frequency(), g.src.Traits()
	if err := source.Validate(frequency, traits); err != nil {
		return err
	}
	g.frequency, g.traits = frequency, traits
	return nil
}

// restart makes now zero. What is left of a probation is still served.
func (g *guard) restart() {
	g.probation = max(0, arith.Sub(g.probation, g.rule.tick))
	g.sampler = newSampler(g.src, g.frequency, g.traits)
	var s sample
	g.take(&s)
	g.rule.start(g.frequency, g.traits, &s)
}

// check returns a reading within the bound, which may be below the one before.
func (g *guard) check() (time.Duration, Correction) {
	var s sample
	g.take(&s)
	reading, correction := g.rule.apply(&s)
	if correction.Kind != 0 {
		g.stats.add(correction)
		g.probation = arith.Add(g.rule.tick, probation)
	}
	return reading, correction
}

func (g *guard) take(s *sample) {
	if g.pinner == nil {
		g.sampler.take(s)
		return
	}
	g.takePinned(s)
}

func (g *guard) takePinned(s *sample) {
	if previous, err := g.pinner.Pin(g.core); err != nil {
		g.stats.PinFailures++
	} else {
		defer func() {
			if g.pinner.Unpin(previous) != nil {
				g.stats.PinFailures++
			}
		}()
	}
	g.sampler.take(s)
}

// notify tells the user of a correction, if there was one.
func (g *guard) notify(c Correction, reading time.Duration) {
	if c.Kind != 0 && g.options.onCorrection != nil {
		c.At = reading
		g.options.onCorrection(c)
	}
}

func (g *guard) bound() time.Duration {
	// The margin pays for rounding, and for the small liberties of openWindow.
	const margin = 5 * time.Microsecond
	if g.hasFastPath() {
		return 2*g.traits.TickStep + margin + 2*Window
	}
	return 2*g.traits.TickStep + margin
}

func (g *guard) report() Stats {
	stats := g.stats
	stats.Source, stats.Reason = g.traits.Name, g.traits.Reason
	stats.ClaimedFrequency, stats.Frequency = g.frequency, g.rule.rate.frequency
	stats.FastPath = g.trustsCounter()
	return stats
}
