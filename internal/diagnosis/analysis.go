// Package diagnosis does the work of package diagnose, and has what the replay
// and the doctor need beyond it.
package diagnosis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/unwrap"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
)

// A Report is diagnose.Report, which says what its fields mean.
type Report struct {
	Rows        int64
	Length      time.Duration
	Scenario    scenario.Scenario
	Omitted     int64
	BackAtLeast time.Duration
}

// An Analysis names the faults in samples that come one at a time.
type Analysis struct {
	header trace.Header
	clocks unwrap.Clocks

	both  *finder // the counter against the tick; nil if the trace lacks either
	views []*view // the other pairs, the likeliest to tell first

	rows        int64
	first, last row
	stepped     time.Duration // what the steps that were told of have added to the wall clock
}

// Trusted returns the clock that stands in for true time in a trace: the tick
// if it has one, or else the counter, or else the wall clock.
func Trusted(h trace.Header) faults.Clock {
	switch {
	case !h.NoTick:
		return faults.Tick
	case !h.NoCounter:
		return faults.Counter
	}
	return faults.Wall
}

// NewAnalysis starts on the clocks h, which must pass [source.Validate].
func NewAnalysis(h trace.Header) *Analysis {
	a := &Analysis{header: h, clocks: unwrap.Clocks{Frequency: h.Frequency, Traits: h.Traits}}
	switch trusted := Trusted(h); {
	case !h.NoCounter && !h.NoTick:
		a.both = newFinder(h)
		if h.HasWall() {
			a.views = []*view{newView(h, faults.Wall, faults.Counter), newView(h, faults.Wall, faults.Tick)}
		}
	case !h.HasWall() || trusted == faults.Wall:
		a.views = []*view{newView(h, trusted, trusted)}
	case trusted == faults.Counter:
		a.views = []*view{newView(h, faults.Wall, faults.Counter), newView(h, faults.Counter, faults.Wall)}
	default:
		a.views = []*view{newView(h, faults.Wall, faults.Tick)}
	}
	return a
}

// Add takes the next sample, whose tick may be known to be late, by up to so much
// more than its step allows. That is then no fault.
func (a *Analysis) Add(s trace.Sample, late time.Duration) {
	a.rows++
	if a.rows == 1 {
		a.first.Sample, a.last.Sample = s, s
	}
	if a.both != nil {
		a.both.add(s, late)
	}
	if a.views == nil {
		return
	}
	if a.first.Wall.IsZero() {
		a.first.Wall = s.Wall
	}
	r := row{Sample: s, bracket: clamp(max(late, a.clocks.Ticked(s.Tick, s.TickAfter)), 0, horizon)}
	ticked := a.clocks.Ticked(a.last.Tick, s.Tick)
	r.counts = a.last.counts + a.clocks.Counts(a.last.Counter, s.Counter, ticked)
	r.elapsed[faults.Counter] = arith.SignedDuration(r.counts, a.header.Frequency)
	r.elapsed[faults.Tick] = a.last.elapsed[faults.Tick] + ticked
	r.elapsed[faults.Wall] = arith.Sub(s.Wall.Sub(a.first.Wall), a.stepped)
	if s.Stepped != 0 && Trusted(a.header) == faults.Wall {
		a.takeOutStep(&r)
	}
	a.last = r
	if a.both != nil && s.Wall.IsZero() {
		return // this row's wall clock was damaged
	}
	for _, v := range a.views {
		v.add(r)
	}
}

// takeOutStep names a step that a time service told of, and leaves the row as it
// would have been without it. Dates are coarse, so that may not be before the last.
func (a *Analysis) takeOutStep(r *row) {
	shown, last := r.elapsed[faults.Wall], a.last.elapsed[faults.Wall]
	gap := max(0, arith.Sub(arith.Sub(shown, last), r.Stepped))
	if a.rows == 1 {
		gap = 0
	}
	r.elapsed[faults.Wall] = arith.Add(last, gap)
	a.stepped = arith.Add(a.stepped, arith.Sub(shown, r.elapsed[faults.Wall]))
	v := a.views[0]
	v.namer.keep(faults.Leap{At: min(arith.Add(v.forward, gap), horizon), By: r.Stepped})
	v.firstStep = cmp.Or(v.firstStep, a.rows)
}

// FirstLie returns the first row, from 1, in which the [Trusted] clock may be
// wrong, or 0 if none is known. A lie may be known only some rows later.
func (a *Analysis) FirstLie() int64 {
	if a.both != nil {
		return a.both.namer.firstLie()
	}
	return cmp.Or(a.views[0].firstStep, a.views[0].namer.firstLie())
}

// Finish ends the analysis, which must have had a sample.
func (a *Analysis) Finish() Report {
	r := Report{Rows: a.rows}
	var found []faults.Fault
	lead := a.both
	if a.both != nil {
		found, r.Length = a.both.finish()
		found, r.Omitted = a.withWallFaults(found)
	} else {
		lead, found, r.Length = a.likeliestView()
		r.BackAtLeast = a.views[0].longestBack
	}
	r.Omitted += lead.namer.omitted
	reads := lead.schedule.reads(a.rows, r.Length, a.header.Traits.TickStep)
	r.Scenario = newScenario(a.machine(lead), reads, a.rows, found)
	return r
}

// withWallFaults adds those that show against the counter, which is the finer
// clock, or against the tick if the counter has faults of its own.
func (a *Analysis) withWallFaults(found []faults.Fault) (all []faults.Fault, omitted int64) {
	if a.views == nil || a.first.Wall.IsZero() {
		return found, 0
	}
	v := a.views[0]
	if slices.ContainsFunc(found, harmsCounter) || a.both.namer.omitted > 0 {
		v = a.views[1]
	}
	named, _ := v.finish()
	return append(found, slices.DeleteFunc(named, func(f faults.Fault) bool { return ClockOf(f) != faults.Wall })...), v.namer.omitted
}

// likeliestView trusts the wall clock over the counter only where the counter's
// cores disagree, and that explains the rows better.
func (a *Analysis) likeliestView() (*finder, []faults.Fault, time.Duration) {
	found, length := a.views[0].finish()
	for _, v := range a.views[1:] {
		other, otherLength := v.finish()
		if slices.ContainsFunc(other, isMigrate) && (len(other) < len(found) || slices.ContainsFunc(found, harmsCounter)) {
			return v.finder, other, otherLength
		}
	}
	return a.views[0].finder, found, length
}

func isMigrate(f faults.Fault) bool { return f.Kind() == faults.Migrate{}.Kind() }

func harmsCounter(f faults.Fault) bool {
	return ClockOf(f) == faults.Counter && f.Kind() != faults.Wrap{}.Kind()
}

// ClockOf returns the clock of any fault that this package names.
func ClockOf(f faults.Fault) faults.Clock {
	switch f := f.(type) {
	case faults.Leap:
		return f.Clock
	case faults.Glitch:
		return f.Clock
	case faults.Stall:
		return f.Clock
	case faults.Rate:
		return f.Clock
	case faults.LateTicks:
		return faults.Tick
	}
	return faults.Counter
}
