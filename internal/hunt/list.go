package hunt

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
)

// Steps in many gaps at once are limited to so many a scenario, and so many scenarios each way.
const (
	mostSteps     = 500
	mostManySteps = 8
)

// fixedList returns the scenarios that every hunt begins with. The likeliest to find
// something come first, on each machine in turn, since a run may take minutes.
func (p *plan) fixedList() []scenario.Scenario {
	list := slices.Concat(
		p.eachAim(func(a *aim) [][]faults.Fault { return alone(a.step(a.midRun(p.end), -1)) }),
		p.stepTogether(-1),
		p.eachAim(func(a *aim) [][]faults.Fault { return alone(a.step(a.midRun(p.end), 1)) }),
		p.stepTogether(1),
		p.eachTarget(func(a *aim) [][]faults.Fault { return alone(p.suspend(a, a.gapAt(p.end/2), p.longestSuspend)) }),
		p.eachAim(p.stepsBetweenWrites),
		p.eachAim((*aim).stepsInEveryGap),
		p.eachAim(func(a *aim) [][]faults.Fault { return a.stepsInWaits(p.few) }),
		p.calendarList(),
		p.eachAim(func(a *aim) [][]faults.Fault { return a.singleSteps(p.few) }),
		p.eachAim(p.farSteps),
		p.eachTarget(p.suspendsAndSlews),
		p.eachAim(p.stepsOfEachSize),
	)
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(s scenario.Scenario) bool {
		if len(s.Faults) != 1 || p.isDated(s) {
			return false
		}
		line := scenario.Describe(s.Faults[0])
		again := seen[line]
		seen[line] = true
		return again
	})
}

func alone(list ...faults.Fault) [][]faults.Fault { return slices.Collect(slices.Chunk(list, 1)) }

// eachAim makes scenarios of the faults for each clock of each machine, as far as they were chosen.
func (p *plan) eachAim(faultsFor func(*aim) [][]faults.Fault) (list []scenario.Scenario) {
	for _, clock := range []faults.Clock{faults.Wall, faults.Counter} {
		for i := range p.targets {
			if p.has(faults.Leap{Clock: clock}) {
				list = append(list, p.admitted(faultsFor(p.targets[i].aim(clock)))...)
			}
		}
	}
	return list
}

// eachTarget is eachAim for the faults of a whole machine.
func (p *plan) eachTarget(faultsFor func(*aim) [][]faults.Fault) (list []scenario.Scenario) {
	for i := range p.targets {
		list = append(list, p.admitted(faultsFor(p.targets[i].reading()))...)
	}
	return list
}

func (p *plan) admitted(lists [][]faults.Fault) (list []scenario.Scenario) {
	for _, faults := range lists {
		if s := p.with(faults...); p.admits(s) {
			list = append(list, s)
		}
	}
	return list
}

// stepTogether is sure to meet a cluster's leader, whichever machine that is in this run.
func (p *plan) stepTogether(sign time.Duration) []scenario.Scenario {
	if len(p.targets) < 2 {
		return nil
	}
	a := &p.targets[0].wall
	return p.admitted([][]faults.Fault{p.onEveryMachine(a.step(a.midRun(p.end), sign))})
}

// step returns one that the gap's own length cannot hide.
func (a *aim) step(g gap, sign time.Duration) faults.Fault { return a.leap(g, sign*stepFor(g)) }

func stepFor(g gap) time.Duration { return time.Hour + 2*min(g.length(), year).Round(time.Hour) }

// stepsInEveryGap deals the gaps out over a few scenarios. Shrinking finds the one that matters.
func (a *aim) stepsInEveryGap() (lists [][]faults.Fault) {
	stride := (len(a.gaps) + mostSteps - 1) / mostSteps
	for first := range min(stride, mostManySteps) {
		for _, sign := range []time.Duration{-1, 1} {
			var steps []faults.Fault
			for i := first; i < len(a.gaps); i += stride {
				steps = append(steps, a.step(a.gaps[i], sign))
			}
			lists = append(lists, steps)
		}
	}
	return lists
}

func (a *aim) stepsInWaits(few int) [][]faults.Fault {
	var list []faults.Fault
	for _, g := range a.longest(few / 2) {
		if a.byRead && g.length() >= 2*ms {
			list = append(list, a.leapWithin(g, -stepFor(g)), a.leapWithin(g, stepFor(g)))
		}
	}
	return alone(list...)
}

// stepsBetweenWrites go on through the run, since there are no reads to aim them by.
func (p *plan) stepsBetweenWrites(a *aim) [][]faults.Fault {
	if !p.seesNewFiles || a.clock != faults.Wall {
		return nil
	}
	every := roundest(max(ms, p.end/mostSteps), max(ms, 2*p.end/mostSteps))
	steps := func(sign time.Duration) faults.Fault {
		return faults.Leap{Clock: a.clock, Every: every, For: roundest(2*p.end, 4*p.end), By: sign * stepFor(gap{to: every}), On: a.on}
	}
	return alone(steps(-1), steps(1))
}

// singleSteps are for a failure that other steps would hide. The last of each gap
// makes its two readings equal.
func (a *aim) singleSteps(few int) [][]faults.Fault {
	var list []faults.Fault
	for _, g := range a.some(few) {
		list = append(list, a.step(g, -1), a.step(g, 1))
		if g.read > 1 && g.read <= a.reads && g.length() >= ms {
			list = append(list, a.leap(g, -g.length()))
		}
	}
	return alone(list...)
}

func (p *plan) farSteps(a *aim) [][]faults.Fault {
	g := a.midRun(p.end)
	return alone(a.leap(g, -2*day), a.leap(g, 2*day), a.leap(g, -20*year), a.leap(g, 100*year))
}

// stepsOfEachSize are for a failure that needs a step neither too small nor too large.
func (p *plan) stepsOfEachSize(a *aim) [][]faults.Fault {
	if !p.cheap {
		return nil
	}
	var list []faults.Fault
	g := a.midRun(p.end)
	for _, size := range sizes {
		if size >= time.Second && size < time.Hour {
			list = append(list, a.leap(g, -size), a.leap(g, size))
		}
	}
	return alone(list...)
}

func (p *plan) suspend(a *aim, g gap, length time.Duration) faults.Fault {
	return faults.Suspend{At: g.middle(), For: min(length, p.longestSuspend), CounterStops: p.counterStops, On: a.on}
}

func (p *plan) suspendsAndSlews(a *aim) [][]faults.Fault {
	list := []faults.Fault{faults.Slew{PPM: fastestSlew, On: a.on}, faults.Slew{PPM: -fastestSlew, On: a.on}}
	for _, g := range a.some(p.few) {
		list = append(list, p.suspend(a, g, time.Hour))
	}
	return alone(append(list, p.suspend(a, a.gapAt(p.end/2), time.Second))...)
}

// midRun returns the gap nearest the middle of the run that a read ends.
func (a *aim) midRun(end time.Duration) gap {
	g := a.gapAt(end / 2)
	if g.read > a.reads {
		return a.all[a.reads-1]
	}
	return g
}

// longest returns at most n gaps.
func (a *aim) longest(n int) []gap {
	sorted := slices.Clone(a.gaps)
	slices.SortStableFunc(sorted, func(a, b gap) int { return cmp.Compare(b.length(), a.length()) })
	return sorted[:min(n, len(sorted))]
}

// some returns about n gaps: the longest, and others from the first to the last.
func (a *aim) some(n int) []gap {
	if len(a.gaps) <= n {
		return a.gaps
	}
	some := a.longest(n / 2)
	for i := range n / 2 {
		some = append(some, a.gaps[i*(len(a.gaps)-1)/(n/2-1)])
	}
	return some
}
