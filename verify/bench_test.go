package verify_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
)

// compare takes turns between two jobs, so that a noisy machine disturbs both alike.
// It reports the median of the rounds' ratios, and the ratio of each job's quickest
// round: a guest that shares its core is slower at arithmetic, but not at reading a clock.
func compare(b *testing.B, base, job func()) {
	timed := func(f func()) float64 {
		start := time.Now()
		f()
		return float64(time.Since(start))
	}
	var bases, jobs, ratios []float64
	for b.Loop() {
		baseTook, jobTook := timed(base), timed(job)
		bases, jobs, ratios = append(bases, baseTook), append(jobs, jobTook), append(ratios, jobTook/baseTook)
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "ratio")
	b.ReportMetric(slices.Min(jobs)/slices.Min(bases), "quickest-ratio")
}

func checkOurs(b *testing.B, s scenario.Scenario) func() {
	return func() { require.NoError(b, builtin("tickproof").Check(s)) }
}

// The ratio is one simulated and judged read of our timer to one time.Since.
func BenchmarkSimulation(b *testing.B) {
	const reads = 10_000
	standard := func() {
		start := time.Now()
		for range reads {
			_ = time.Since(start)
		}
	}
	for _, name := range []string{"healthy", "q274323"} {
		s, _ := scenario.Named(name)
		s.Reads.For = reads * s.Reads.Every
		b.Run("scenario="+name, func(b *testing.B) { compare(b, standard, checkOurs(b, s)) })
	}
}

// The ratio is one run of 10,000 faults to ten runs of 1,000, with two reads for each
// fault. It is 1 if the cost grows in step.
func BenchmarkManyFaults(b *testing.B) {
	kinds := map[string]func(at time.Duration) faults.Fault{
		"leap":    func(at time.Duration) faults.Fault { return faults.Leap{At: at, By: sec} },
		"glitch":  func(at time.Duration) faults.Fault { return faults.Glitch{At: at, By: sec} },
		"stall":   func(at time.Duration) faults.Fault { return faults.Stall{At: at, For: ms} },
		"rate":    func(at time.Duration) faults.Fault { return faults.Drift{At: at, For: ms, PPM: 1} },
		"reset":   func(at time.Duration) faults.Fault { return faults.Reset{Clock: faults.Tick, At: at} },
		"suspend": func(at time.Duration) faults.Fault { return faults.Suspend{At: at, For: ms, TickStops: true} },
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		with := func(n time.Duration) scenario.Scenario {
			s := exact(2 * n * ms)
			for i := range n {
				s.Faults = append(s.Faults, kinds[kind](2*i*ms+1))
			}
			return s
		}
		b.Run("kind="+kind, func(b *testing.B) {
			few := checkOurs(b, with(1000))
			tenRuns := func() {
				for range 10 {
					few()
				}
			}
			compare(b, tenRuns, checkOurs(b, with(10_000)))
		})
	}
}
