package diagnosis

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

const maxFrequency = 1_000_000_000_000 // that a scenario can have

func newScenario(m source.Machine, reads scenario.Reads, rows int64, found []faults.Fault) scenario.Scenario {
	slices.SortStableFunc(found, func(a, b faults.Fault) int { return cmp.Compare(start(a), start(b)) })
	if len(found) > 0 {
		last := start(found[len(found)-1])
		if last > 2*reads.For { // the trusted clock may have hardly moved in a few rows
			reads.Every = max(reads.Every, threeFigures(last/time.Duration(rows)))
		}
		reads.For = max(reads.For, last+reads.Every)
	}
	reads.Every = max(reads.Every, reads.For/(scenario.MaxReads/2)+1)
	for i, f := range found {
		switch f := f.(type) {
		case faults.Glitch:
			f.By = moving(m, f.Clock, f.By)
			found[i] = f
		case faults.Leap:
			f.By = moving(m, f.Clock, f.By)
			// A step back that would pass between two steady reads gets two of its own.
			if found[i] = f; -reads.Every <= f.By && f.By < 0 && f.At > 0 {
				reads.At = append(reads.At, f.At-1, f.At)
			}
		}
	}
	slices.Sort(reads.At)
	return scenario.Scenario{Machine: m, Reads: reads, Faults: found}
}

func start(f faults.Fault) time.Duration {
	from, _ := f.Span()
	return from
}

// machine has the traits of the trace's clocks, which start about where they did.
func (a *Analysis) machine(lead *finder) (m source.Machine) {
	h, t := a.header, a.header.Traits
	if !h.NoCounter {
		m.Frequency, m.CounterBits = min(h.Frequency, maxFrequency), t.CounterBits
		// A counter with any origin, such as Java's, tells nothing of the uptime.
		if uptime := arith.Duration(a.first.Counter, h.Frequency); uptime < horizon || a.both != nil {
			m.Uptime = lead.round(min(uptime, horizon))
		}
	}
	if !h.NoTick {
		m.TickBits, m.TickPeriod, m.TickUnit = t.TickBits, t.TickStep, t.TickUnit
		if t.TickStep%t.TickUnit != 0 {
			m.TickPeriod -= t.TickUnit // which the machine adds again
		}
	}
	if _, err := source.NewFake(source.Machine{Date: a.first.Wall}); h.HasWall() && err == nil {
		m.Date = a.first.Wall
	}
	return m
}

// A schedule tallies the gaps between rows, by their power of two.
type schedule [64]struct {
	count int64
	total time.Duration
}

func (s *schedule) add(gap time.Duration) {
	gap = max(0, gap)
	tally := &s[bits.Len64(uint64(gap))]
	tally.count, tally.total = tally.count+1, arith.Add(tally.total, gap)
}

// reads spreads rows over length, with as many long pauses as the trace had.
func (s *schedule) reads(rows int64, length, tickStep time.Duration) scenario.Reads {
	gaps := max(1, rows-1)
	long := 16 * min(max(length/time.Duration(gaps), tickStep/4), horizon/16)
	var pauses int64
	var idle time.Duration
	for _, tally := range s[bits.Len64(uint64(long)):] {
		pauses, idle = pauses+tally.count, min(arith.Add(idle, tally.total), length)
	}
	r := scenario.Reads{Every: max(1, threeFigures((length-idle)/time.Duration(max(1, gaps-pauses))))}
	r.For = max(length, r.Every)
	if idle > 0 {
		r.Burst = int(min(max(1, rows/(pauses+1)), scenario.MaxReads))
		r.Idle = max(1, threeFigures(idle/time.Duration(pauses)))
	}
	return r
}
