package hunt

import (
	"slices"
	"sort"
	"time"

	"github.com/tickproof/tickproof/faults"
)

const (
	ms    = time.Millisecond
	day   = 24 * time.Hour
	month = 30 * day
	year  = 365 * day
)

// sizes are those of two figures in a usual unit, in order, each at most a tenth
// above the last. Below a millisecond, smaller is no easier to read, and less like
// a real machine.
var sizes = slices.Concat(
	rungs(ms, ms, time.Second), rungs(time.Second, time.Second, 2*time.Minute), rungs(time.Minute, 2*time.Minute, time.Hour),
	rungs(time.Hour, time.Hour, 2*day), rungs(day, 2*day, 2*year), rungs(year, 2*year, 200*year),
)

func rungs(unit, from, below time.Duration) (list []time.Duration) {
	for size := from; size < below; {
		list = append(list, size)
		step := unit / 10
		for step <= size/100 {
			step *= 10
		}
		switch figures := size / step; {
		case figures >= 50:
			step *= 5
		case figures >= 20:
			step *= 2
		}
		size += step
	}
	return list
}

// sizeOf returns how far a fault moves a clock, or how long it stops one, or 0.
func sizeOf(f faults.Fault) time.Duration {
	switch f := f.(type) {
	case faults.Leap:
		return f.By.Abs()
	case faults.Glitch:
		return f.By.Abs()
	case faults.Stall:
		return f.For
	case faults.Suspend:
		return f.For
	}
	return 0
}

func resized(fault faults.Fault, size time.Duration) faults.Fault {
	switch f := fault.(type) {
	case faults.Leap:
		f.By = f.By / f.By.Abs() * size
		return f
	case faults.Glitch:
		f.By = f.By / f.By.Abs() * size
		return f
	case faults.Stall:
		f.For = size
		return f
	case faults.Suspend:
		f.For = size
		return f
	}
	return fault
}

// shrinkSizes gives each fault the smallest round size that fails. Where runs vary,
// that is one that fails only just, on this machine, today. So with a margin, which
// takes something off a size, it is the smallest that fails even then.
func (sh *shrinker) shrinkSizes(least time.Duration, margin func(time.Duration) time.Duration) {
	const mostFaults = 8
	for i := range min(len(sh.best.scenario.Faults), mostFaults) {
		f := sh.best.scenario.Faults[i]
		if sizeOf(f) > 0 {
			sh.shrinkSize(i, least, margin)
		}
	}
}

func (sh *shrinker) shrinkSize(i int, least time.Duration, margin func(time.Duration) time.Duration) {
	f := sh.best.scenario.Faults[i]
	probe := margin
	if margin == nil {
		probe = func(size time.Duration) time.Duration { return size }
	}
	ladder := slices.DeleteFunc(slices.Clone(sizes), func(size time.Duration) bool { return probe(size) < least })
	smaller := sort.Search(len(ladder), func(n int) bool { return probe(ladder[n]) >= sizeOf(f) })
	fails := func(n int) bool { return sh.replace(i, resized(f, probe(ladder[n]))) }

	// Often any size will do, and one run shows that.
	first := 0
	if smaller > 0 && !fails(0) {
		first = 1 + sort.Search(smaller-1, func(n int) bool { return fails(1 + n) })
	}
	if margin != nil && first < len(ladder) {
		sh.replace(i, resized(f, ladder[first]))
	}
}
