//go:build linux && amd64

package programhunt

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/verify"
)

// A model stands for a command that reads one clock twice, 10 ms apart.
type model struct {
	clock timeline.Clock
	ends  func(elapsed time.Duration, faulted bool, r *ptrace.Result)
}

func (m model) trace(ctx context.Context, job ptrace.Job) (ptrace.Result, error) {
	tl, err := faults.Compile(timeline.Program(time.Hour, time.Now()), job.Scenario.Faults...)
	if err != nil {
		return ptrace.Result{}, err
	}
	reader, times := tl.NewReader(), []time.Duration{5 * time.Millisecond, 15 * time.Millisecond}
	elapsed := -reader.Read(m.clock, times[0]) + reader.Read(m.clock, times[1])
	result := ptrace.Result{Length: 20 * time.Millisecond, Faulted: reader.Faulted()}
	if slices.Contains(job.Watch, m.clock) {
		result.Reads = map[timeline.Clock][]time.Duration{m.clock: times}
	}
	_, _ = fmt.Fprintln(job.Output, "elapsed", elapsed)
	m.ends(elapsed, len(job.Scenario.Faults) > 0, &result)
	return result, ctx.Err()
}

func (m model) hunt(ctx context.Context, seed uint64) (Outcome, error) {
	return (&hunt{trace: m.trace, opts: Options{HuntOptions: verify.HuntOptions{Seed: seed, Runs: 50}}}).run(ctx)
}

func failsIf(cause func(elapsed time.Duration, faulted bool) bool) model {
	return model{timeline.Wall, func(elapsed time.Duration, faulted bool, r *ptrace.Result) {
		if cause(elapsed, faulted) {
			r.Status = 1
		}
	}}
}

func negative(elapsed time.Duration, _ bool) bool { return elapsed < 0 }

func TestAFindingIsShrunkToOneLeapThatRepeatsAtAnySpeed(t *testing.T) {
	for seed := range uint64(30) {
		out, err := failsIf(negative).hunt(t.Context(), seed)
		require.NoError(t, err)
		require.NotNil(t, out.Failure)
		assert.Equal(t, "exited with status 1", out.Failure.How)
		assert.Equal(t, []string{"elapsed -990ms"}, out.Failure.LastLines)
		assert.Equal(t, []faults.Fault{faults.Leap{Clock: faults.Wall, Read: 2, By: -time.Second}}, out.Scenario.Faults, "seed %d", seed)
	}
}

// On a busy machine, a fault that is placed by time seldom meets the same read twice.
func TestACommandOfUnevenSpeedIsNotFlaky(t *testing.T) {
	found := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		uneven := func(_ context.Context, job ptrace.Job) (ptrace.Result, error) {
			tl, err := faults.Compile(timeline.Program(time.Hour, time.Now()), job.Scenario.Faults...)
			if err != nil {
				return ptrace.Result{}, err
			}
			reader, r := tl.NewReader(), ptrace.Result{Faulted: true, Reads: map[timeline.Clock][]time.Duration{}}
			var shown []time.Duration
			for range 12 {
				r.Length += time.Duration(1+random.IntN(50)) * time.Millisecond
				if shown = append(shown, reader.Read(timeline.Wall, r.Length)); slices.Contains(job.Watch, timeline.Wall) {
					r.Reads[timeline.Wall] = append(r.Reads[timeline.Wall], r.Length)
				}
			}
			if shown[9] < shown[8] {
				r.Status = 1
			}
			return r, nil
		}
		out, err := (&hunt{trace: uneven, opts: Options{HuntOptions: verify.HuntOptions{Seed: seed, Runs: 10}}}).run(t.Context())
		assert.NoError(t, err, "seed %d: %v", seed, out.Scenario)
		if out.Failure != nil {
			found++
		}
	}
	assert.Greater(t, found, 50)
}

func TestALeapWithinAWaitCountsFromTheLastReadBeforeIt(t *testing.T) {
	const ms = time.Millisecond
	assert.Equal(t, []faults.Leap{{Read: 2, At: ms, By: -time.Hour}},
		jumps(faults.Leap{Read: 1, At: 20 * ms, By: -time.Hour}, []time.Duration{5 * ms, 6 * ms}))
}

func TestAHangIsAFailure(t *testing.T) {
	out, err := model{timeline.Wall, func(elapsed time.Duration, _ bool, r *ptrace.Result) { r.TimedOut = elapsed < 0 }}.hunt(t.Context(), 1)
	require.NoError(t, err)
	assert.True(t, out.Failure.Hung)
	assert.Equal(t, time.Second, out.Timeout)
}

func TestPasses(t *testing.T) {
	sound := failsIf(func(time.Duration, bool) bool { return false })
	out, err := sound.hunt(t.Context(), 1)
	require.NoError(t, err)
	assert.True(t, out.Failure == nil && out.Judged > 25 && !out.OutOfReach, "%+v", out)

	monotonic := failsIf(negative)
	monotonic.clock = timeline.Counter
	out, err = monotonic.hunt(t.Context(), 1)
	require.NoError(t, err)
	assert.True(t, out.Failure == nil && out.OutOfReach, "%+v", out)
}

func TestNoVerdict(t *testing.T) {
	for want, ends := range map[string]func(time.Duration, bool, *ptrace.Result){
		"with no fault, it was ended by SIGSEGV": func(_ time.Duration, _ bool, r *ptrace.Result) { r.Signal = "SIGSEGV" },
		"it read no clock":                       func(_ time.Duration, _ bool, r *ptrace.Result) { r.Reads = nil },
		"no fault was in force":                  func(_ time.Duration, _ bool, r *ptrace.Result) { r.Faulted = false },
		"kept the real clocks":                   func(_ time.Duration, _ bool, r *ptrace.Result) { r.Escaped = true },
	} {
		out, err := model{timeline.Wall, ends}.hunt(t.Context(), 1)
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, ErrFlaky)
		assert.Nil(t, out.Scenario)
	}
}

func TestAFlakyCommandIsNeverAFinding(t *testing.T) {
	requireFlaky := func(name string, fails func(run int) bool) {
		run := 0
		_, err := failsIf(func(time.Duration, bool) bool { run++; return run > 2 && fails(run) }).hunt(t.Context(), 1)
		require.ErrorIs(t, err, ErrFlaky, name)
	}
	for period := 2; period <= 6; period++ {
		for pattern := 1; pattern < 1<<period; pattern++ {
			requireFlaky(fmt.Sprintf("the pattern %0*b", period, pattern), func(run int) bool { return pattern>>(run%period)&1 == 1 })
		}
	}
	for seed := range uint64(60) {
		random, rate := rand.New(rand.NewPCG(seed, 0)), 0.2+0.1*float64(seed%6)
		requireFlaky(fmt.Sprint("seed ", seed), func(int) bool { return random.Float64() < rate })
	}
	requireFlaky("a single failure", func(run int) bool { return run == 3 })
}

func TestAnInterruptKeepsAFailureOnlyOnceItHasRepeated(t *testing.T) {
	for stopAt, kept := range map[int]bool{2: false, 6: true} {
		ctx, cancel := context.WithCancel(t.Context())
		failures := 0
		out, err := failsIf(func(elapsed time.Duration, _ bool) bool {
			if elapsed < 0 {
				if failures++; failures == stopAt {
					cancel()
				}
			}
			return elapsed < 0
		}).hunt(ctx, 1)
		cancel()
		assert.Equal(t, kept, err == nil && out.Failure != nil)
		assert.True(t, kept || err != nil, "a failure that was cut short is no pass")
	}
}

func TestTheTailOfALongOutput(t *testing.T) {
	var output tail
	for i := range 10_000 {
		_, _ = fmt.Fprintf(&output, "line %d\r\n", i)
	}
	lines := output.lines()
	require.Len(t, lines, tailLines)
	assert.Equal(t, "line 9999", lines[tailLines-1])
}
