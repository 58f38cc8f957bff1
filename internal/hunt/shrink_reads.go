package hunt

import (
	"reflect"
	"time"

	"github.com/tickproof/tickproof/scenario"
)

func (sh *shrinker) dropResets() {
	thin(sh.best.scenario.Reads.Resets, func(kept []time.Duration) bool {
		return sh.keep(func(s *scenario.Scenario) { s.Reads.Resets = kept })
	})
}

func (sh *shrinker) steady() bool {
	r := sh.best.scenario.Reads
	return len(r.At) == 0 || r.Every != 0 || r.For != 0
}

// shortenReads ends the steady reads as early as it can, and evens them out.
func (sh *shrinker) shortenReads() {
	if !sh.steady() {
		return
	}
	for enough, tooShort := sh.best.scenario.End(), time.Duration(0); enough-tooShort > max(sh.best.scenario.Reads.Every, enough/64); {
		middle := tooShort + (enough-tooShort)/2
		if sh.keep(func(s *scenario.Scenario) { s.Reads.For = middle }) {
			enough = middle
		} else {
			tooShort = middle
		}
	}
	if sh.best.scenario.Reads.Jitter != 0 {
		sh.keep(func(s *scenario.Scenario) { s.Reads.Jitter, s.Reads.Seed = 0, 0 })
	}
}

const mostListed = 100

// listReads keeps only the reads that matter, if those are few enough to list.
func (sh *shrinker) listReads() {
	const mostTried = 1 << 16
	var times []time.Duration
	for step := range sh.best.scenario.Steps(nil) {
		if len(times) == mostTried {
			return
		}
		if !step.Reset {
			times = append(times, step.At)
		}
	}
	before, wasSteady := *sh, sh.steady()
	list := func(kept []time.Duration) bool {
		return len(kept) > 0 && sh.keep(func(s *scenario.Scenario) { s.Reads = scenario.Reads{At: kept, Resets: s.Reads.Resets} })
	}
	if wasSteady && !list(times) {
		return
	}
	thin(times, list)
	if wasSteady && len(sh.best.scenario.Reads.At) > mostListed {
		*sh = before
	}
}

func (sh *shrinker) simplifyReads() {
	reads := sh.best.scenario.Reads
	keep := func() bool { return sh.keep(func(s *scenario.Scenario) { s.Reads = reads }) }
	simplifyEach(reflect.ValueOf(&reads.At).Elem(), keep)
	simplifyEach(reflect.ValueOf(&reads.Resets).Elem(), keep)
}
