package hunt

import (
	"context"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
)

// Timer hunts with scenarios that bring their own machine and reads. With no limit
// in the budget, it goes on until it finds something. Cancelling ctx is no error: a
// failure is returned as far as it was shrunk.
func Timer(ctx context.Context, try Try, choice scenario.Choice, budget Budget) (Result, error) {
	s := search{Budget: budget, try: try, draw: func(n int64) scenario.Scenario { return drawForTimer(choice, budget.Seed, n) }}
	r := s.untilFailure(ctx)
	switch {
	case r == nil:
		return s.Result, nil
	case r.err != nil:
		s.Scenario = r.scenario
		return s.Result, r.err
	}
	small := shrinkForTimer(ctx, try, choice, *r)
	s.Scenario, s.Failure = small.scenario, small.Failure
	return s.Result, nil
}

// Shrink is the last step of [Timer], for a scenario and the outcome in which it failed.
func Shrink(ctx context.Context, try Try, s scenario.Scenario, failed Outcome) (scenario.Scenario, error) {
	small := shrinkForTimer(ctx, try, scenario.Choice{}.Without(), run{scenario: s, Outcome: failed})
	return small.scenario, small.Failure
}

// plainRuns keep to the widths of a PC's clocks. Few timers expect a narrow counter, and that
// finding would otherwise hide those that any PC can show.
const plainRuns = 500

func drawForTimer(choice scenario.Choice, seed uint64, n int64) scenario.Scenario {
	s := choice.Random(arith.Mix(seed, uint64(n)))
	if n >= plainRuns {
		return s
	}
	s.Machine.CounterBits = 0
	if s.Machine.TickBits < 32 {
		s.Machine.TickBits = 0
	}
	return choice.Apply(s)
}

func shrinkForTimer(ctx context.Context, try Try, choice scenario.Choice, failed run) run {
	sh := shrinker{ctx: ctx, try: try, tries: 1, best: failed, admits: func(s scenario.Scenario) bool {
		return s.Validate() == nil && choice.Admits(s) && choice.Apply(s).Machine == s.Machine
	}}
	// Every change that is kept makes the scenario simpler, so this ends by
	// itself. The limit is for a timer whose answers vary.
	const maxRounds = 50
	for round := 0; round < maxRounds && (round == 0 || sh.changed); round++ {
		sh.changed = false
		sh.dropFaults()
		sh.dropResets()
		sh.shortenReads()
		sh.listReads()
		sh.simplifyMachine()
		sh.simplifyFaults()
		sh.simplifyReads()
	}
	sh.shrinkSizes(time.Millisecond, nil)
	return sh.best
}
