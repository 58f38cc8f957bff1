package hunt

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// doubt is what a hunt keeps so as not to blame a scenario for chance.
type doubt struct {
	allRuns       atomic.Int64
	healthyPasses int
	failsAlone    bool // a healthy run has failed
}

// passHealthy makes a healthy run that passes. Once in a hunt it may take two tries.
func (h *programHunt) passHealthy(ctx context.Context) (Outcome, error) {
	for {
		failedBefore := h.failsAlone
		r := h.runHealthy(ctx)
		switch {
		case r.err != nil || r.Failure == nil:
			return r.Outcome, r.err
		case h.healthyPasses == 0 && (failedBefore || r.Hung):
			return r.Outcome, &HealthyError{r.Outcome}
		case failedBefore:
			return r.Outcome, h.flaky()
		}
	}
}

// A HealthyError is that of a program that never passed with no fault.
type HealthyError struct{ Outcome }

func (e *HealthyError) Error() string { return "it fails with no fault: " + e.Failure.Error() }

func (e *HealthyError) Unwrap() error { return e.Failure }

// runHealthy watches the reads, which is slow, so that the cost of counting them
// for a fault is not taken for the fault.
func (h *programHunt) runHealthy(ctx context.Context) run {
	start := time.Now()
	o, err := h.try(ctx, h.home, h.watched)
	r := run{h.home, o, err}
	switch {
	case err != nil:
	case o.Failure != nil:
		h.failsAlone = true
		h.noteChance(r)
	default:
		h.healthyPasses++
		h.took, h.longest = time.Since(start), max(h.longest, o.Length)
	}
	return r
}

func (h *programHunt) noteChance(r run) {
	h.Chances++
	if h.ByChance == nil {
		h.ByChance, h.ChanceWas = r.Failure, r.scenario
	}
}

// tooFlaky is true where chance fails so many runs that it could hide a finding.
func (h *programHunt) tooFlaky() bool { return int64(h.Chances) > 2+h.allRuns.Load()/50 }

func (h *programHunt) flaky() error {
	return fmt.Errorf("%w: %d of its %d runs failed with no fault to blame; in the first, %w", ErrFlaky, h.Chances, h.allRuns.Load(), h.ByChance)
}

// investigate makes a failure the finding, or puts it down to chance.
func (h *programHunt) investigate(ctx context.Context, failed run) error {
	h.enter("making sure")
	failed, aside := h.attribute(ctx, failed)
	if aside != nil {
		h.search.SetAside.add(aside.Error())
		return nil
	}
	// Failures that only ever come under faults earn more patience each time.
	patience := 4
	if !h.failsAlone {
		patience <<= min(h.Chances, 3)
	}
	_, repeated, err := h.repeats(ctx, failed, 1, patience)
	if ctx.Err() != nil && !repeated {
		return fmt.Errorf("the hunt ended before a failure had been seen to repeat: %w", failed.Failure)
	}
	if repeated {
		// Of many steps, shrinking may leave one that shows the date to be the cause.
		quick := h.shrink(ctx, failed, 1)
		if !h.isDated(quick.scenario) && len(failed.scenario.Faults) > 1 {
			if dated, aside := h.attribute(ctx, quick); aside != nil || h.isDated(dated.scenario) {
				return h.investigate(ctx, dated)
			}
		}
		err = h.conclude(ctx, failed, quick)
	}
	if err != nil || h.search.Failure != nil {
		return err
	}
	h.noteChance(failed)
	if h.tooFlaky() {
		return h.flaky()
	}
	return nil
}

// conclude makes sure of a failure. Quick shrinking has taken each run at its word, and
// may have ended where the failure comes and goes; it is then done again, with care.
// If no scenario fails every time, one must fail far more often than chance would have it.
func (h *programHunt) conclude(ctx context.Context, failed, quick run) error {
	sure, careful := 5, 3
	if h.Simulated {
		sure, careful = 30, 20
	}
	const often, patience = 16, 32
	found, err := h.accept(ctx, quick, sure, 1)
	for _, s := range append(h.pastATie(quick.scenario), h.widened(quick.scenario)...) {
		if found || err != nil {
			break
		}
		if r := h.search.try.run(ctx, s); r.failsLike(quick) {
			found, err = h.accept(ctx, r, sure, 1)
		}
	}
	if !found && err == nil {
		found, err = h.accept(ctx, h.shrink(ctx, failed, careful), sure, 1)
	}
	for _, unsteady := range []run{quick, failed} {
		if !found && err == nil {
			found, err = h.accept(ctx, unsteady, often, patience)
		}
	}
	return err
}

// accept makes a failure the finding if it repeats, or if the hunt is cancelled.
func (h *programHunt) accept(ctx context.Context, failed run, wanted, patience int) (bool, error) {
	h.enter("making sure")
	last, repeated, err := h.repeats(ctx, failed, wanted, patience)
	if !repeated && ctx.Err() == nil {
		return false, err
	}
	h.search.Scenario, h.search.Failure = last.scenario, last.Failure
	h.OnCalendar = last.scenario.Machine != h.home.Machine && !h.onGivenMachine
	return true, nil
}

// repeats runs a failure's scenario and a healthy one by turns, until the failure has
// come so many times, or has stayed away for so many runs in a row. Each healthy run
// that fails raises the number wanted.
func (h *programHunt) repeats(ctx context.Context, failed run, wanted, patience int) (last run, repeated bool, err error) {
	last, h.Failed, h.Of = failed, 0, 0
	for turn, misses := uint64(0), 0; h.Failed < wanted || turn%2 == 1; turn++ {
		if err := ctx.Err(); err != nil {
			return last, false, err
		}
		// Each pair is in a random order, so a program that fails by turns falls out of step.
		if (turn+arith.Mix(0, turn/2))%2 == 1 {
			healthy := h.runHealthy(ctx)
			if healthy.Failure != nil {
				wanted += 3
			}
			if healthy.err != nil || h.tooFlaky() {
				return last, false, cmp.Or(healthy.err, h.flaky())
			}
			continue
		}
		r := h.search.try.run(ctx, failed.scenario)
		h.Of++
		misses++
		if r.failsLike(failed) {
			last, misses = r, 0
			h.Failed++
		}
		if r.err != nil || misses == patience {
			return last, false, r.err
		}
	}
	return last, true, nil
}
