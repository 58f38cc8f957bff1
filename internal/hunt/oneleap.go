package hunt

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// oneLeap tries, in place of all of a program's faults, the one that is easiest to
// understand and to repeat: a single leap, at a read. Making figures smaller never
// gets there from a suspend, or from many small steps.
func (p *plan) oneLeap(sh *shrinker) {
	list := sh.best.scenario.Faults
	for _, leap := range p.singleLeaps(list) {
		if len(list) == 1 && list[0] == faults.Fault(leap) {
			return
		}
		// One at a time may come between two writes on this machine, and miss on the next.
		if p.seesNewFiles && !p.named() && leap.At != 0 {
			continue
		}
		if sh.keep(func(s *scenario.Scenario) { s.Faults = []faults.Fault{leap} }) {
			return
		}
	}
}

// singleLeaps returns a leap for each of the largest moves that a clock makes
// between two reads, then one for all the moves together, then those again as an hour.
func (p *plan) singleLeaps(list []faults.Fault) (leaps []faults.Leap) {
	const mostMoves = 4
	for _, t := range p.targets {
		for _, a := range []*aim{&t.wall, &t.counter} {
			moves, total := a.moves(faultlist.For(a.on, list))
			if len(moves) == 0 {
				continue
			}
			slices.SortStableFunc(moves, func(a, b faults.Leap) int { return cmp.Compare(b.By.Abs(), a.By.Abs()) })
			together := moves[0]
			together.By = cmp.Or(total, together.By)
			leaps = append(append(leaps, moves[:min(len(moves), mostMoves)]...), together)
		}
	}
	for _, leap := range leaps {
		leap.By = leap.By / leap.By.Abs() * max(leap.By.Abs(), time.Hour)
		leaps = append(leaps, leap)
	}
	seen := map[faults.Leap]bool{}
	return slices.DeleteFunc(leaps, func(leap faults.Leap) bool {
		again := seen[leap]
		seen[leap] = true
		return again
	})
}

// moves returns, as leaps, what the faults would do between the reads of the healthy run.
func (a *aim) moves(list []faults.Fault) (leaps []faults.Leap, total time.Duration) {
	clock := timeline.Counter
	if a.clock == faults.Wall {
		clock = timeline.Wall
	}
	for i, f := range list {
		// To the machine that slept, that is how it looks.
		if suspend, ok := f.(faults.Suspend); ok {
			list[i] = faults.Leap{Clock: faults.Wall, At: suspend.At, By: suspend.For}
		}
	}
	m := timeline.Program(0, time.Unix(0, 0))
	m.Name = a.on
	tl, err := faultlist.Compile(m, list...)
	if err != nil {
		return nil, 0
	}
	reader := tl.NewReader()
	for _, g := range a.all {
		if by := reader.Read(clock, g.to) - g.to - total; by != 0 {
			leaps, total = append(leaps, a.leap(g, by)), total+by
		}
	}
	return leaps, total
}
