package hunt

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/scenario"
)

// shrink keeps a scenario only if it fails so many times in a row.
func (h *programHunt) shrink(ctx context.Context, failed run, tries int) run {
	h.enter("shrinking")
	ctx, cancel := context.WithTimeout(ctx, max(30*time.Second, time.Duration(100*tries)*h.took))
	defer cancel()
	sh := &shrinker{ctx: ctx, try: h.try, admits: h.admits, tries: tries, best: failed}
	h.shrinkMachine(sh)
	dropMachines(sh)
	if s := sh.best.scenario; s.Machine != h.home.Machine {
		sh.best.scenario.Story = failed.scenario.Story
		if h.isDated(s) {
			h.tellDate(sh, failed.scenario.Story)
		}
		return sh.best
	}
	h.oneLeap(sh)
	switch {
	case len(faultlist.Names(sh.best.scenario.Faults)) > 1: // a run may not show that any one of them is too small
	case failed.Hung: // nobody takes an hour for a delay, and each run costs the whole limit
		sh.shrinkSizes(max(time.Hour, 10*h.longest), func(size time.Duration) time.Duration { return size })
	case h.Simulated:
		sh.shrinkSizes(ms, h.margin(tries))
	default:
		sh.shrinkSizes(time.Second, h.margin(tries))
		h.holdAtAnyHour(sh)
	}
	if h.Simulated && (!h.varies || tries > 1) {
		sh.simplifyTimes()
	}
	return sh.best
}

// dropMachines drops faults. Where that leaves some of the machines, but more than one,
// it may have been luck that the leader was among them, so that has to hold for a while.
func dropMachines(sh *shrinker) {
	before := sh.best
	sh.dropFaults()
	left := len(faultlist.Names(sh.best.scenario.Faults))
	if left < 2 || left == len(faultlist.Names(before.scenario.Faults)) {
		return
	}
	again := *sh
	again.tries = 8
	if _, fails := again.fails(sh.best.scenario); !fails {
		sh.best = before
	}
}

// margin takes off a size what a slower run could make up for, and on a real machine
// the second that its date may be short of. A careful hunt halves the size too.
func (h *programHunt) margin(tries int) func(time.Duration) time.Duration {
	slack := 3 * min(h.longest, year)
	if !h.Simulated {
		// Where idle time is skipped, only a little of a run depends on its speed.
		slack = max(time.Second, 3*min(h.took, h.longest), 3*(h.longest-h.end)).Round(time.Second)
	}
	switch {
	case tries > 1:
		return func(size time.Duration) time.Duration { return size/2 - slack }
	case h.varies:
		return func(size time.Duration) time.Duration { return size - slack }
	}
	return nil
}

// holdAtAnyHour enlarges a step that fails only because it leaves the minute, the hour
// or the day in which the hunt was made. It tries it where that takes the longest step.
func (h *programHunt) holdAtAnyHour(sh *shrinker) {
	s := sh.best.scenario
	if len(s.Faults) != 1 || moveOf(s.Faults[0]) == 0 || !s.Machine.Date.IsZero() {
		return
	}
	f := s.Faults[0]
	year, month, today := h.date.In(cmp.Or(h.Zone, time.UTC)).Date()
	worst := time.Date(year, month, today+1, 0, 0, 0, 0, cmp.Or(h.Zone, time.UTC))
	if moveOf(f) < 0 {
		worst = worst.Add(-time.Second - 2*h.longest)
	}
	for _, size := range []time.Duration{sizeOf(f), 2 * time.Minute, 2 * time.Hour, 2 * day} {
		larger := resized(f, size)
		if size < sizeOf(f) || sizeOf(f) >= 2*day || f.Kind() == "suspend" && size > h.longestSuspend {
			continue
		}
		at := h.with(larger)
		at.Machine.Date = worst
		if _, fails := sh.fails(at); fails && (larger == f || sh.replace(0, larger)) {
			return
		}
	}
}

// pastATie returns the next size up, for a run that is exact but for the order of what
// happens at one instant. Only the size at which two things coincide then fails by chance.
func (h *programHunt) pastATie(s scenario.Scenario) []scenario.Scenario {
	if h.varies || len(s.Faults) != 1 {
		return nil
	}
	i, onARung := slices.BinarySearch(sizes[:len(sizes)-1], sizeOf(s.Faults[0]))
	if !onARung {
		return nil
	}
	s.Faults = []faults.Fault{resized(s.Faults[0], sizes[i+1])}
	return []scenario.Scenario{s}
}

// widened returns scenarios to fall back on, where one leap on a named machine fails
// only in some runs: a larger leap, and then that on every machine, since the one
// that matters may be whichever has won an election.
func (p *plan) widened(s scenario.Scenario) []scenario.Scenario {
	if len(p.targets) < 2 || len(s.Faults) != 1 {
		return nil
	}
	leap, isLeap := s.Faults[0].(faults.Leap)
	if !isLeap {
		return nil
	}
	larger := resized(leap, max(sizeOf(leap), time.Hour))
	one, all := s, s
	one.Faults, all.Faults = []faults.Fault{larger}, p.onEveryMachine(larger)
	return []scenario.Scenario{one, all}
}

func (p *plan) onEveryMachine(f faults.Fault) (list []faults.Fault) {
	for _, t := range p.targets {
		list = append(list, faultlist.PutOn(t.wall.on, f))
	}
	return list
}
