package hunt

import (
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/timeline"
)

// A gap is the true time between two reads of a clock, or before the first, or
// after the last.
type gap struct {
	from, to time.Duration
	read     int // the number of the read that ends it, or would
}

func (g gap) length() time.Duration { return g.to - g.from }

// middle returns a round time that is well inside the gap.
func (g gap) middle() time.Duration { return roundest(g.from+max(1, g.length()/3), g.to-g.length()/3) }

// roundest returns a time of few figures in a range, or its end if it is empty.
func roundest(from, to time.Duration) time.Duration {
	for _, unit := range []time.Duration{day, time.Hour, time.Minute} {
		if to.Truncate(unit) >= from {
			return to.Truncate(unit)
		}
	}
	for unit := time.Second; unit > 1; unit /= 10 {
		if to.Truncate(unit) >= from {
			return to.Truncate(unit)
		}
	}
	return to
}

// An aim says where a fault of one clock of one machine can matter.
type aim struct {
	on     string
	clock  faults.Clock
	reads  int
	all    []gap // from the start of the run to its end
	gaps   []gap // those worth a fault; there is at least one
	byRead bool  // a leap is placed at a read, since no other run's come at the same times
}

// A target is a machine to be faulted.
type target struct{ wall, counter aim }

func (t *target) aim(c faults.Clock) *aim {
	if c == faults.Wall {
		return &t.wall
	}
	return &t.counter
}

// reading returns the aim of a clock that is known to be read, if there is one.
func (t *target) reading() *aim {
	if t.wall.reads == 0 {
		return &t.counter
	}
	return &t.wall
}

// targetsOf aims at the second of two healthy runs, since the first may fill caches.
func targetsOf(first, second Outcome, varies bool) (targets []target) {
	for _, name := range faultedMachines(second) {
		at := func(clock faults.Clock) aim {
			reads := readsOf(second.Reads[name], clock)
			a := aim{on: name, clock: clock, reads: len(reads)}
			// A server reads when its timers and peers wake it, so the count says less than the time.
			isServer := name != "" && len(reads) != len(readsOf(first.Reads[name], clock))
			if len(reads) == 0 || isServer {
				a.divideEvenly(second.Length)
			} else {
				a.divideAt(reads, second.Length)
				a.byRead = varies
			}
			return a
		}
		targets = append(targets, target{at(faults.Wall), at(faults.Counter)})
	}
	return targets
}

// faultedMachines returns the named ones, if there are any: the rest of the program
// is then their check, and is spared.
func faultedMachines(o Outcome) []string {
	names := slices.Sorted(maps.Keys(o.Reads))
	if len(names) > 1 && names[0] == "" {
		return names[1:]
	}
	return names
}

// readsOf takes the counter's forms together, as a fault's key read counts them.
func readsOf(reads Reads, c faults.Clock) []time.Duration {
	if c == faults.Wall {
		return reads[timeline.Wall]
	}
	return slices.Sorted(slices.Values(slices.Concat(reads[timeline.Counter], reads[timeline.Boot], reads[timeline.Raw])))
}

// divideAt spares the time before the first read, where it can: a clock that is
// wrong from the start is seen to do nothing. After the last, a wait may be under way.
func (a *aim) divideAt(reads []time.Duration, end time.Duration) {
	var from time.Duration
	for i, at := range reads {
		a.all = append(a.all, gap{from, at, i + 1})
		from = at
	}
	if end > from {
		a.all = append(a.all, gap{from, end, len(reads) + 1})
	}
	a.gaps = a.all[min(1, len(reads)-1):]
}

func (a *aim) divideEvenly(end time.Duration) {
	const parts = 16
	part := max(end/parts, 1)
	for i := range time.Duration(parts) {
		a.all = append(a.all, gap{from: i * part, to: (i + 1) * part})
	}
	a.gaps = a.all
}

// gapAt returns the gap that holds a true time, or else the nearest.
func (a *aim) gapAt(t time.Duration) gap {
	return a.gaps[sort.Search(len(a.gaps)-1, func(i int) bool { return a.gaps[i].to >= t })]
}

// leap returns one that the read at the end of the gap is the first to see.
func (a *aim) leap(g gap, by time.Duration) faults.Leap {
	if g.read > a.reads || !a.byRead && g.length() > 0 {
		return a.leapWithin(g, by)
	}
	return faults.Leap{Clock: a.clock, Read: g.read, By: by, On: a.on}
}

// leapWithin returns one that falls in whatever wait fills the gap.
func (a *aim) leapWithin(g gap, by time.Duration) faults.Leap {
	if a.byRead && g.read > 1 {
		return faults.Leap{Clock: a.clock, Read: g.read - 1, At: roundest(g.length()/8, g.length()/3), By: by, On: a.on}
	}
	return faults.Leap{Clock: a.clock, At: g.middle(), By: by, On: a.on}
}
