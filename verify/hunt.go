package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
)

// HuntOptions say how long [Hunt] goes on. With neither Runs nor For, that is
// until it finds something or is cancelled.
type HuntOptions struct {
	Seed     uint64
	Runs     int64
	For      time.Duration    // of real time; shrinking is not counted
	Workers  int              // default GOMAXPROCS
	Progress func(runs int64) // called after each scenario that passes, never by two goroutines at once
}

// A Finding is the outcome of a hunt.
type Finding struct {
	Runs     int64             // how many scenarios were drawn, up to the one that failed
	Failure  error             // what check says of Scenario; nil if nothing was found
	Scenario scenario.Scenario // shrunk
}

// Hunt draws scenarios from a seed until check fails or panics on one, and
// shrinks that. The function must be safe for concurrent use. If it depends on
// the scenario alone, a seed gives the same finding for any number of workers.
//
// Cancelling ctx is no error: a failure is returned as far as it was shrunk. The
// only error is an [ErrNoVerdict] from check, with the scenario that gave it.
func Hunt(ctx context.Context, check func(scenario.Scenario) error, opts HuntOptions) (Finding, error) {
	h := hunt{check: check, opts: opts, end: math.MaxInt64}
	if opts.Runs > 0 {
		h.end = opts.Runs
	}
	drawing := ctx
	if opts.For > 0 {
		var cancel context.CancelFunc
		drawing, cancel = context.WithTimeout(ctx, opts.For)
		defer cancel()
	}
	if opts.Workers <= 0 {
		opts.Workers = runtime.GOMAXPROCS(0)
	}
	var workers sync.WaitGroup
	for range opts.Workers {
		workers.Go(func() { h.work(drawing) })
	}
	workers.Wait()

	switch {
	case h.failure == nil, ctx.Err() != nil && errors.Is(h.failure, ErrNoVerdict):
		return Finding{Runs: h.passed}, nil
	case errors.Is(h.failure, ErrNoVerdict):
		return Finding{Runs: h.end + 1, Scenario: h.draw(h.end)}, h.failure
	}
	s, failure := shrink(ctx, check, h.draw(h.end), h.failure)
	return Finding{h.end + 1, failure, s}, nil
}

type hunt struct {
	check func(scenario.Scenario) error
	opts  HuntOptions

	mu           sync.Mutex
	next, passed int64
	end          int64 // the first run not to be drawn, or the lowest that has failed
	failure      error
}

// plainRuns keep to 64-bit clocks. Few timers expect a narrow counter, and that
// finding would otherwise hide those that any PC can show.
const plainRuns = 500

func (h *hunt) draw(run int64) scenario.Scenario {
	s := scenario.Random(arith.Mix(h.opts.Seed, uint64(run)))
	if run < plainRuns {
		s.Machine.CounterBits, s.Machine.TickBits = 0, 0
	}
	s.Name = fmt.Sprintf("seed-%d-run-%d", h.opts.Seed, run+1)
	return s
}

// work takes runs in order and finishes each, so that the lowest one to fail is
// always found, whichever worker is quickest.
func (h *hunt) work(ctx context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.next < h.end && ctx.Err() == nil {
		run := h.next
		h.next++
		h.mu.Unlock()
		err := attempt(h.check, h.draw(run))
		h.mu.Lock()
		switch {
		case err == nil:
			if h.passed++; h.opts.Progress != nil {
				h.opts.Progress(h.passed)
			}
		case run < h.end:
			h.end, h.failure = run, err
		}
	}
}

func attempt(check func(scenario.Scenario) error, s scenario.Scenario) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return check(s)
}
