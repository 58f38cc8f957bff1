package programhunt

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/hunt"
	"github.com/tickproof/tickproof/internal/timeline"
)

// huntIn hunts in a command that reads the date twice in 20 ms, and ends as it is told.
func huntIn(t *testing.T, opts Options, ends func(ptrace.Job, *ptrace.Result)) (Outcome, error) {
	t.Helper()
	opts.Runs = 30
	c := command{opts: opts, trace: func(_ context.Context, job ptrace.Job) (ptrace.Result, error) {
		r := ptrace.Result{Length: 20 * time.Millisecond, TrueLength: 20 * time.Millisecond, Faulted: true, Reads: hunt.Reads{timeline.Wall: {time.Millisecond, 15 * time.Millisecond}}}
		ends(job, &r)
		return r, nil
	}}
	return c.hunt(t.Context())
}

func TestAHangIsAFailure(t *testing.T) {
	out, err := huntIn(t, Options{}, func(job ptrace.Job, r *ptrace.Result) {
		_, _ = fmt.Fprintln(job.Output, "waiting")
		r.TimedOut = len(job.Scenario.Faults) > 0
	})
	require.NoError(t, err)
	assert.Equal(t, &Failure{How: "was still running after 1s", Hung: true, LastLines: []string{"waiting"}}, out.Failure)
	assert.Equal(t, time.Second, out.Timeout)
}

func TestAHealthyRunHasALimitToo(t *testing.T) {
	_, err := huntIn(t, Options{}, func(job ptrace.Job, r *ptrace.Result) { r.TimedOut = job.Timeout > 0 })
	assert.EqualError(t, err, "with no fault, it was still running after 60s; if it needs longer, raise --timeout")
}

func TestALimitAllowsForWhatCorrectCodeWaitsOut(t *testing.T) {
	for want, f := range map[time.Duration]faults.Fault{
		time.Second:      faults.Suspend{For: time.Hour},
		6 * time.Second:  faults.Suspend{For: 5 * time.Second, On: "db"},
		3 * time.Second:  faults.Stall{For: 2 * time.Second},
		10 * time.Second: faults.Rate{Factor: 0.1},
	} {
		assert.Equal(t, want, stretched(time.Second, []faults.Fault{f}))
	}
}

func TestNoVerdict(t *testing.T) {
	for want, ends := range map[string]func(ptrace.Job, *ptrace.Result){
		"with no fault, it was ended by SIGSEGV": func(_ ptrace.Job, r *ptrace.Result) { r.Signal = "SIGSEGV" },
		"it read no clock":                       func(_ ptrace.Job, r *ptrace.Result) { r.Reads = nil },
		"no fault was ever in force":             func(_ ptrace.Job, r *ptrace.Result) { r.Faulted = false },
		"kept the real clocks":                   func(_ ptrace.Job, r *ptrace.Result) { r.Escaped = true },
	} {
		out, err := huntIn(t, Options{Faults: []string{"wall"}}, ends)
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, hunt.ErrFlaky)
		assert.Zero(t, out.Scenario)
	}
}

func TestAFailureBesideAProcessThatEscapedIsNoFinding(t *testing.T) {
	out, err := huntIn(t, Options{}, func(job ptrace.Job, r *ptrace.Result) {
		r.Escaped, r.Status = len(job.Scenario.Faults) > 0, len(job.Scenario.Faults)
	})
	assert.ErrorContains(t, err, "kept the real clocks")
	assert.NoError(t, out.Failure)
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
