package verify_test

import (
	"fmt"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

const rounds = 100

// A world is a scenario in short, for the twins.
type world struct {
	reads  []time.Duration
	faults []string
	period time.Duration // of its rounds, if it has any
}

func readAt(times ...time.Duration) world { return world{reads: times} }

// each is a world whose reads and leaps come again in every round.
func each(period time.Duration, times ...time.Duration) world {
	w := world{period: period}
	for round := range time.Duration(rounds) {
		for _, at := range times {
			w.reads = append(w.reads, round*period+at)
		}
	}
	return w
}

// In each round of sixTimes the tick makes the same leaps six times, and then some others.
// Each has a read of its own, and the first of them one that comes two gaps earlier.
func sixTimes(every, first, gap time.Duration, same, others millis) world {
	var times []time.Duration
	var faults []string
	leap := func(at time.Duration, sizes millis) {
		for _, by := range sizes {
			at += gap
			times, faults = append(times, at), append(faults, fmt.Sprintf("leap clock=tick at=%v by=%dms", at-1, by))
		}
	}
	for at := first; at < 6*every; at += every {
		times = append(times, at)
		leap(at+gap, same)
	}
	leap(times[len(times)-1], others)
	return each(6*every, times...).under(faults...)
}

type millis []int

// In each round of lagGrows a 10 ms tick makes these leaps. From one to the next the
// counter leaps, and the lag grows by nearly a step.
func lagGrows(counterLeap time.Duration, leaps millis) world {
	return inTurn(40*time.Millisecond, 29_900*time.Microsecond, 40*time.Millisecond, counterLeap, leaps)
}

// lagShrinks is its twin, if each leap of the tick is 20 ms higher. The counter makes up the difference.
func lagShrinks(counterLeap time.Duration, leaps millis) world {
	const period = 20 * time.Millisecond
	return inTurn(period, period, 29_900*time.Microsecond, counterLeap+19_800*time.Microsecond, leaps).
		and("leap at=1ms by=-9.9ms").and("leap at=25ms by=200us every=20ms")
}

func inTurn(period, before, after, counterLeap time.Duration, leaps millis) world {
	var times []time.Duration
	var faults []string
	for i, by := range leaps {
		from := time.Duration(i) * period
		times, faults = append(times, from+before, from+after), append(faults, fmt.Sprintf("leap clock=tick at=%v by=%dms", from+after-1, by))
	}
	w := each(time.Duration(len(leaps))*period, times...).under(faults...)
	if counterLeap == 0 {
		return w
	}
	return w.and(fmt.Sprintf("leap at=15ms by=%v every=%v", counterLeap, period))
}

// tenSteps has a read just before and after each step of the tick, and then the same for a rise.
func tenSteps(first, gap, every, step, rise time.Duration) (w world) {
	for i, by := range append(slices.Repeat([]time.Duration{step}, 10), rise) {
		at := first + time.Duration(i)*every
		w.reads = append(w.reads, at, at+gap)
		w = w.and(fmt.Sprintf("leap clock=tick at=%v by=%v", at+1, by))
	}
	return w
}

func (w world) under(faults ...string) world {
	for _, line := range faults {
		if w.period > 0 {
			line += fmt.Sprintf(" every=%dns", w.period)
		}
		w.faults = append(w.faults, line)
	}
	return w
}

// untilRoundTwo keeps the first round, and one read of the second.
func (w world) untilRoundTwo() world {
	w.reads = w.reads[:len(w.reads)/rounds+1]
	return w
}

// and adds a fault that does not come again.
func (w world) and(fault string) world {
	w.faults = append(w.faults, fault)
	return w
}

func (w world) on(t *testing.T, machine string) scenario.Scenario {
	choice, err := scenario.Choose(nil, machine)
	require.NoError(t, err)
	s := choice.Apply(scenario.Scenario{Machine: source.Machine{Frequency: 1e9, TickPeriod: 1, Uptime: 10 * time.Hour}})
	s.Reads.At = w.reads
	for _, line := range w.faults {
		one, err := scenario.ParseLine(line)
		require.NoError(t, err)
		s.Faults = append(s.Faults, one.Faults...)
	}
	return s
}

// A reciter reads both clocks, and gives readings that it was told beforehand.
type reciter struct {
	src      source.Source
	readings []time.Duration
	values   *[]uint64
	tickOnly bool // in the next read
}

func (r *reciter) Reset() {
	*r.values = append(*r.values, r.src.Counter(), r.src.TickCount(), r.src.Counter())
}

func (r *reciter) Elapsed() (reading time.Duration) {
	if r.tickOnly {
		*r.values, r.tickOnly = append(*r.values, r.src.TickCount()), false
	} else {
		r.Reset()
	}
	reading, r.readings = r.readings[0], r.readings[1:]
	return reading
}

// recite judges readings that are right, but for the last few.
func recite(t *testing.T, s scenario.Scenario, last ...time.Duration) (v verify.Verdict, values []uint64) {
	readings := slices.Concat(s.Reads.At[:len(s.Reads.At)-len(last)], last)
	v, err := verify.Run(verify.Subject{New: func(src source.Source) (verify.Timer, error) {
		values = nil
		r := &reciter{src: src, readings: readings, values: &values}
		r.Reset()
		return r, nil
	}}, s, nil)
	require.NoError(t, err)
	return v, values
}

func valuesOf(t *testing.T, s scenario.Scenario) []uint64 {
	_, values := recite(t, s)
	return values
}

// limits are those of the last reading.
type limits struct{ truth, bound, least, most time.Duration }

func accepted(t *testing.T, s scenario.Scenario) limits {
	truth := s.Reads.At[len(s.Reads.At)-1]
	allowed := func(side time.Duration) time.Duration {
		const unit, most = 100 * time.Nanosecond, 10 * time.Second
		return unit * time.Duration(sort.Search(int(most/unit), func(i int) bool {
			v, _ := recite(t, s, truth+side*unit*time.Duration(i+1))
			return v.Result(verify.Bounded).Status == verify.Broken
		}))
	}
	v, _ := recite(t, s)
	return limits{truth, v.Bound, truth - allowed(-1), truth + allowed(1)}
}
