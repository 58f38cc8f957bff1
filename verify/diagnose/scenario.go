package diagnose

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

func (f *finder) report() Report {
	f.take(f.next)
	n := &f.namer
	n.finish(f.cores.level(f.last))
	found := n.found
	for c, p := range n.wraps {
		if p.row > 0 {
			found = append(found, faults.Wrap{Clock: faults.Clock(c), At: n.timeOf(p)})
		}
	}
	if m, ok := f.cores.migrate(f.clocks); ok {
		m.At = n.timeOf(f.cores.firstMove)
		found = append(found, m)
	}
	slices.SortStableFunc(found, func(a, b faults.Fault) int { return cmp.Compare(start(a), start(b)) })

	length := clamp(f.last.tick+n.lost, 0, horizon)
	reads := f.schedule.reads(f.last.row, length, f.Traits.TickStep)
	if len(found) > 0 {
		reads.For = max(reads.For, start(found[len(found)-1])+reads.Every)
	}
	reads.Every = max(reads.Every, reads.For/scenario.MaxReads+1)
	return Report{
		Rows: f.last.row, Length: length, Omitted: n.omitted,
		Scenario: scenario.Scenario{Machine: f.machine(), Reads: reads, Faults: found},
	}
}

func start(f faults.Fault) time.Duration {
	from, _ := f.Span()
	return from
}

// machine has the trace's traits, and a counter that starts about where it did.
func (f *finder) machine() source.Machine {
	t := f.Traits
	m := source.Machine{
		Frequency: min(f.Frequency, maxFrequency), CounterBits: t.CounterBits, TickBits: t.TickBits,
		TickPeriod: t.TickStep, TickUnit: t.TickUnit,
		Uptime: f.round(min(arith.Duration(f.first.Counter, f.Frequency), horizon)),
	}
	if t.TickStep%t.TickUnit != 0 {
		m.TickPeriod -= t.TickUnit // which the machine adds again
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
