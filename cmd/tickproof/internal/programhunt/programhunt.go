// Package programhunt gives package hunt a real command to run. It adds what that
// needs: a limit on how long a run may take, and the end of its output.
package programhunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/hunt"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

// Options have defaults that follow from the length of a healthy run.
type Options struct {
	hunt.Budget
	Faults   []string
	Machine  source.Machine
	World    ptrace.Options
	Timeout  time.Duration                          // of real time; a run that takes longer has hung
	Progress func(p hunt.Progress, mostlyIdle bool) // in place of the budget's
}

// An Outcome is what a hunt learnt, whether or not it has a verdict.
type Outcome struct {
	hunt.Report
	Healthy, Timeout time.Duration // of real time
	MostlyIdle       bool          // and idle time was not skipped
	Warnings         []string
}

// Check refuses faults that cannot be given to a command.
func (o Options) Check() error { return o.program(nil).CheckFaults() }

func (o Options) program(try hunt.Try) hunt.Program {
	now := time.Now()
	return hunt.Program{Try: try, Suffers: timeline.Process(0, now), Date: now, Zone: text.LocalZone(), Faults: o.Faults, Machine: o.Machine}
}

// Hunt runs a command under one scenario after another. An error means that there
// is no verdict. It, and the finding, may hold a [*Failure].
func Hunt(ctx context.Context, argv []string, opts Options) (Outcome, error) {
	return (&command{trace: ptrace.Run, argv: argv, opts: opts}).hunt(ctx)
}

// firstTimeout holds until a healthy run has passed. It is there for a server, which never ends.
const firstTimeout = time.Minute

type command struct {
	trace func(context.Context, ptrace.Job) (ptrace.Result, error)
	argv  []string
	opts  Options

	mu       sync.Mutex
	out      Outcome
	everBusy bool // in a healthy run

	longest     time.Duration // of the healthy runs, in real time
	trueTimeout time.Duration // where idle time is skipped
}

func (c *command) hunt(ctx context.Context) (_ Outcome, err error) {
	c.out.Timeout = cmp.Or(c.opts.Timeout, firstTimeout)
	budget := c.opts.Budget
	if c.opts.Progress != nil {
		budget.Progress = func(p hunt.Progress) { c.opts.Progress(p, c.out.MostlyIdle) }
	}
	c.out.Report, err = c.opts.program(c.try).Hunt(ctx, budget)
	switch healthy, neverPassed := errors.AsType[*hunt.HealthyError](err); {
	case neverPassed && healthy.Hung:
		err = fmt.Errorf("with no fault, %w; if it needs longer, raise --timeout", healthy.Failure)
	case neverPassed:
		err = fmt.Errorf("with no fault, %w", healthy.Failure)
	}
	return c.out, err
}

// cachedGoTest would otherwise pass under any fault, since the go command reads the date for itself.
var cachedGoTest = regexp.MustCompile(`(?m)^ok\s+\S+\s+\(cached\)`)

func (c *command) try(ctx context.Context, s scenario.Scenario, watch []timeline.Clock) (hunt.Outcome, error) {
	var output tail
	job := ptrace.Job{Argv: c.argv, Scenario: s, Options: c.opts.World, Watch: watch, Output: &output, Timeout: stretched(c.out.Timeout, s.Faults)}
	if c.trueTimeout > 0 {
		job.TrueTimeout = stretched(c.trueTimeout, s.Faults)
	}
	result, err := c.trace(ctx, job)
	if err != nil {
		return hunt.Outcome{}, err
	}
	if cachedGoTest.Match(output.data) {
		return hunt.Outcome{}, errors.New("go test gave a cached result, and ran nothing; add -count=1")
	}
	c.noteWarnings(result)
	if result.Escaped { // a pass would hide that part's bugs, and a failure may come of its seeing another time
		return hunt.Outcome{}, errors.New("part of the command kept the real clocks")
	}
	o := hunt.Outcome{
		Hung: result.TimedOut, Judged: result.Faulted, Length: result.TrueLength,
		Reads: map[string]hunt.Reads{"": result.Reads}, SawNewFile: result.SawNewFile,
	}
	maps.Copy(o.Reads, result.Machines)
	if how := howItFailed(result, job); how != "" {
		o.Failure = &Failure{How: how, Hung: result.TimedOut, LastLines: output.lines()}
		o.Way = howItFailed(result, ptrace.Job{})
	} else if watch != nil {
		c.noteHealthy(result)
	}
	return o, nil
}

func (c *command) noteWarnings(r ptrace.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, warning := range r.Warnings {
		if !slices.Contains(c.out.Warnings, warning) {
			c.out.Warnings = append(c.out.Warnings, warning)
		}
	}
}

// noteHealthy needs no lock, since healthy runs are made alone.
func (c *command) noteHealthy(r ptrace.Result) {
	const hangFactor = 5
	c.out.Healthy, c.longest = r.Length, max(c.longest, r.Length)
	c.out.Timeout = cmp.Or(c.opts.Timeout, max(time.Second, hangFactor*c.longest))
	if c.opts.World.SkipIdle {
		c.trueTimeout = max(c.trueTimeout, c.out.Timeout, arith.Times(hangFactor, r.TrueLength))
		return
	}
	// On a busy machine, a run that waited for a core looks idle too.
	c.everBusy = c.everBusy || r.Idle < max(r.Length*3/4, 250*time.Millisecond)
	c.out.MostlyIdle = !c.everBusy
}

// stretched adds to a limit what correct code has to wait out: its sleeps on a clock
// that is slow or stopped, and a named machine's suspend.
func stretched(limit time.Duration, list []faults.Fault) time.Duration {
	for _, fault := range list {
		switch f := fault.(type) {
		case faults.Rate:
			limit = arith.Times(uint64(math.Ceil(1/f.Factor)), limit)
		case faults.Stall:
			limit = arith.Add(limit, f.For)
		case faults.Suspend:
			if f.On != "" {
				limit = arith.Add(limit, f.For)
			}
		}
	}
	return limit
}
