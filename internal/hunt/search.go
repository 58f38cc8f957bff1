package hunt

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
)

// A search tries scenarios in order. Its figures do not depend on the workers.
type search struct {
	Budget
	Result
	try    Try
	draw   func(n int64) scenario.Scenario
	passed func(scenario.Scenario) // may be nil
	began  time.Time

	mu       sync.Mutex
	next     int64
	end      int64         // the first run not to be begun
	finished map[int64]run // but not yet counted
	stopper  *run
}

// untilFailure goes on from the last run that was counted, and returns the first
// that fails or gives an error. It returns nil at the end of the budget.
func (s *search) untilFailure(ctx context.Context) *run {
	s.next, s.end, s.finished, s.stopper = s.Result.Runs, math.MaxInt64, map[int64]run{}, nil
	if s.Budget.Runs > 0 {
		s.end = s.Budget.Runs
	}
	if s.began.IsZero() {
		s.began = time.Now()
	}
	var workers sync.WaitGroup
	for range max(1, s.Workers) {
		workers.Go(func() { s.work(ctx) })
	}
	workers.Wait()
	return s.stopper
}

// work finishes each run that it begins, so that the lowest one to fail is always
// found, whichever worker is quickest.
func (s *search) work(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.next < s.end && ctx.Err() == nil && !s.outOfTime() {
		n := s.next
		s.next++
		s.mu.Unlock()
		drawn := s.draw(n)
		drawn.Name = fmt.Sprintf("seed-%d-run-%d", s.Seed, n+1)
		r := s.try.run(ctx, drawn)
		s.mu.Lock()
		if r.err != nil && ctx.Err() != nil {
			return // it was cut short
		}
		if r.err != nil || r.Failure != nil {
			s.end = min(s.end, n)
		}
		s.finished[n] = r
		s.countFinished()
	}
}

// outOfTime is never true before the first run: a hunt of none would look like a pass.
func (s *search) outOfTime() bool {
	return s.next >= max(1, s.Least) && s.For > 0 && time.Since(s.began) >= s.For
}

func (s *search) countFinished() {
	for s.stopper == nil {
		r, ok := s.finished[s.Result.Runs]
		if !ok {
			return
		}
		delete(s.finished, s.Result.Runs)
		s.count(r)
	}
}

func (s *search) count(r run) {
	s.Result.Runs++
	for property, judged := range r.Applied {
		if s.Applied == nil {
			s.Applied = map[string]int64{}
		}
		n := s.Applied[property]
		if judged {
			n++
		}
		s.Applied[property] = n
	}
	switch {
	case r.err != nil || r.Failure != nil:
		s.stopper = &r
		return
	case r.SetAside != nil:
		s.SetAside.add(r.SetAside.Error())
		s.FirstSetAside = cmp.Or(s.FirstSetAside, r.SetAside)
	case r.Judged:
		s.Judged++
	}
	if s.passed != nil && r.SetAside == nil {
		s.passed(r.scenario)
	}
	if s.Progress != nil {
		s.Progress(Progress{Stage: "hunting", Runs: s.Result.Runs, Left: s.Left(s.Result.Runs, time.Since(s.began))})
	}
}

// Left returns how long the rest of the budget will take, at the pace so far.
func (b Budget) Left(runs int64, spent time.Duration) time.Duration {
	until := func(end int64) time.Duration {
		return arith.Times(uint64(max(0, end-runs)), spent/time.Duration(max(1, runs)))
	}
	byRuns, byTime := until(b.Runs), max(until(b.Least), b.For-spent)
	if b.Runs > 0 && b.For > 0 {
		return min(byRuns, byTime)
	}
	return max(byRuns, byTime)
}
