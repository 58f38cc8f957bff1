package programhunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

// check returns a [*Failure] only if it has repeated. Once there is one, the
// scenarios are the shrinker's.
func (h *hunt) check(ctx context.Context, s scenario.Scenario) error {
	h.mu.Lock()
	first, shrinkEnd := h.first, h.shrinkEnd
	h.mu.Unlock()
	_, refused := ptrace.Touched(s)
	switch {
	case len(s.Faults) == 0, isRefusal(refused), first != nil && time.Now().After(shrinkEnd):
		return verify.ErrNotJudged
	case first != nil:
		return h.failsAlike(ctx, s, first)
	}
	return h.checkDrawn(ctx, s)
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*faults.Error](err)
	return ok
}

func (h *hunt) checkDrawn(ctx context.Context, s scenario.Scenario) error {
	result, failure, err := h.runFaulted(ctx, s)
	switch {
	case err != nil:
		return err
	case failure == nil && !result.Faulted && !h.out.OutOfReach:
		return verify.ErrNotJudged
	case failure == nil:
		h.locked(func() { h.out.Judged++ })
		return nil
	}
	best := h.sturdiest(ctx, failure)
	if again, err := h.repeats(ctx, best, 1, 1); !again {
		h.locked(func() { h.unrepeated = failure })
		return cmp.Or(err, verify.ErrNotJudged)
	}
	h.locked(func() {
		if h.first == nil {
			h.first, h.stage, h.shrinkEnd = best, "shrinking", time.Now().Add(max(shrinkTime, shrinkRuns*h.out.Healthy))
		}
	})
	return best
}

// sturdiest returns the same failure under a scenario that depends less on timing,
// if it finds one, or else the one that it was given.
func (h *hunt) sturdiest(ctx context.Context, failure *Failure) *Failure {
	like := &Failure{How: failure.How, leastLeap: leastLeap(failure, h.out.Healthy)}
	for _, s := range append(atReads(failure), failure.scenario) {
		if sturdy, ok := errors.AsType[*Failure](h.failsAlike(ctx, s, like)); ok {
			return sturdy
		}
	}
	return failure
}

// failsAlike wants the same failure of s, twice in a row. It remembers its answers,
// since many of the shrinker's scenarios are the same once they are enlarged.
func (h *hunt) failsAlike(ctx context.Context, s scenario.Scenario, like *Failure) (err error) {
	s = enlarged(s, like.leastLeap)
	key, known := like.How+string(s.Marshal()), false
	var failure *Failure
	h.locked(func() { failure, known = h.tried[key] })
	for tries := 0; !known; tries++ {
		if _, failure, err = h.runFaulted(ctx, s); err != nil {
			return err
		}
		if failure == nil || failure.How != like.How {
			failure = nil
		} else {
			failure.leastLeap = like.leastLeap
		}
		known = failure == nil || tries == 1
	}
	if h.locked(func() { h.tried[key] = failure }); failure == nil {
		return verify.ErrNotJudged
	}
	return failure
}

// conclude makes sure of a finding. Shrinking can end at the very edge of a
// failure, where it comes and goes; the scenario as it was drawn is then the finding.
func (h *hunt) conclude(ctx context.Context, shrunk *Failure) error {
	// A command that fails at random, at any rate, gets through this less than once in 1,000 times.
	const wanted, mostMisses = 6, 1
	h.stage = "making sure"
	for _, failure := range slices.Compact([]*Failure{h.sturdiest(ctx, shrunk), h.first}) {
		steady, err := h.repeats(ctx, failure, wanted, mostMisses)
		if steady || ctx.Err() != nil {
			h.out.Failure, h.out.Scenario = failure, &failure.scenario
			return nil //nolint:nilerr // an interrupt keeps what has repeated
		} else if err != nil {
			return err
		}
	}
	h.out.Scenario = &h.first.scenario
	return fmt.Errorf("%w: under one scenario it %w, but only in some runs", ErrFlaky, h.first)
}

// repeats reports whether a failure comes again so many times. After each try, the
// command must pass with no fault. Those runs have the same clocks stopped, so
// that the cost of stopping is not taken for the fault.
func (h *hunt) repeats(ctx context.Context, failure *Failure, wanted, mostMisses int) (bool, error) {
	for misses := 0; wanted > 0; {
		result, again, err := h.runFaulted(ctx, failure.scenario)
		// One healthy run, then two: a command that fails by turns falls out of step.
		for range 1 + wanted%2 {
			if err == nil {
				_, err = h.runHealthy(ctx, result.Stopped)
			}
		}
		if again != nil {
			wanted--
		} else {
			misses++
		}
		if err != nil || misses > mostMisses {
			return false, err
		}
	}
	return true, nil
}

// runFaulted watches the clocks that s touches, which are stopped in any case.
func (h *hunt) runFaulted(ctx context.Context, s scenario.Scenario) (ptrace.Result, *Failure, error) {
	touched, _ := ptrace.Touched(s) // the run gives the same error
	return h.runOnce(ctx, s, touched)
}

func (h *hunt) runHealthy(ctx context.Context, watch []timeline.Clock) (ptrace.Result, error) {
	result, failure, err := h.runOnce(ctx, h.opts.Choice.Apply(scenario.Scenario{}), watch)
	switch {
	case failure == nil:
		return result, err
	case h.out.Healthy == 0:
		return result, fmt.Errorf("with no fault, it %w", failure)
	}
	return result, fmt.Errorf("%w: with no fault, it passed at first, and later %w", ErrFlaky, failure)
}

// cachedGoTest would otherwise pass under any fault, since the go command reads the date for itself.
var cachedGoTest = regexp.MustCompile(`(?m)^ok\s+\S+\s+\(cached\)`)

func (h *hunt) runOnce(ctx context.Context, s scenario.Scenario, watch []timeline.Clock) (ptrace.Result, *Failure, error) {
	h.locked(func() {
		if h.opts.Progress != nil {
			h.opts.Progress(h.stage, h.commandRuns)
		}
		h.commandRuns++
	})
	var output tail
	result, err := h.trace(ctx, ptrace.Job{Argv: h.argv, Scenario: s, Watch: watch, Output: &output, Timeout: h.out.Timeout})
	if err != nil {
		return result, nil, err
	}
	h.locked(func() {
		h.escaped = h.escaped || result.Escaped
		for _, warning := range result.Warnings {
			if !slices.Contains(h.out.Warnings, warning) {
				h.out.Warnings = append(h.out.Warnings, warning)
			}
		}
	})
	if cachedGoTest.Match(output.data) {
		return result, nil, errors.New("go test gave a cached result, and ran nothing; add -count=1")
	}
	how := howItFailed(result, h.out.Timeout)
	if how == "" {
		return result, nil, nil
	}
	return result, &Failure{How: how, Hung: result.TimedOut, LastLines: output.lines(), scenario: s, reads: result.Reads}, nil
}

func (h *hunt) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}
