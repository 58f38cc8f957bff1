package timer

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/goruntime"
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
	oneClock  bool
	notifying *atomic.Bool // nil without a callback; shared with any copies

	sampler      sampler
	stats        Stats
	probationEnd time.Duration // the fast path is off until the tick has come this far
	rule         rule
}

func (g *guard) init(src source.Source, o options) error {
	if src == nil {
		return errors.New("timer: the source is nil")
	}
	g.src, g.options, g.oneClock = src, o, goruntime.IsOneClock(src)
	if o.onCorrection != nil {
		g.notifying = new(atomic.Bool)
	}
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
		g.core = *o.core
		if !allowed.Has(g.core) {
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
	g.probationEnd = max(0, arith.Sub(g.probationEnd, g.rule.tick))
	g.sampler = newSampler(g.src, g.frequency, g.traits, g.oneClock)
	var s sample
	g.take(&s)
	g.rule.start(g.frequency, g.traits, g.options.exact, &s)
}

// check returns a reading within the bound, which may be below the one before.
func (g *guard) check() (time.Duration, Correction) {
	var s sample
	g.take(&s)
	reading, correction := g.rule.apply(&s)
	if correction.Kind != 0 {
		g.stats.add(correction)
		g.probationEnd = arith.Add(g.rule.tick, probation)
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

// notify tells the user of a correction. A callback that reads the timer can cause
// another, so none is started while one is running.
func (g *guard) notify(c Correction, reading time.Duration) {
	if g.notifying == nil || g.notifying.Swap(true) {
		return
	}
	defer g.notifying.Store(false)
	c.At = reading
	g.options.onCorrection(c)
}

func (g *guard) bound() time.Duration {
	// The margin pays for rounding, and for the small liberties of a window.
	const margin = 5 * time.Microsecond
	bound := 2*g.traits.TickStep + margin
	if g.options.exact {
		bound += g.traits.TickStep
	}
	if g.hasFastPath() {
		bound += 2 * Window
	}
	return bound
}

func (g *guard) report() Stats {
	stats := g.stats
	stats.Source, stats.Reason = g.traits.Name, g.traits.Reason
	stats.ClaimedFrequency, stats.Frequency = g.frequency, g.rule.rate.frequency
	stats.FastPath = g.fastPathOpen()
	return stats
}
