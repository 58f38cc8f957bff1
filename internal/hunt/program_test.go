package hunt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/faultlist"
)

func TestAFindingIsOneLeapThatRepeatsAtAnySpeed(t *testing.T) {
	for seed := range uint64(30) {
		assert.Equal(t, []string{"leap clock=wall by=-2s read=2"}, finding(t, stopwatch.program(), seed))
	}
}

func TestAHangIsGivenAnHour(t *testing.T) {
	waits := model(func(w *world) error {
		if w.elapsed(20*ms) < 0 {
			return errHung
		}
		return nil
	})
	assert.Equal(t, []string{"leap clock=wall by=-1h read=2"}, finding(t, waits.program(), 1))
}

func TestSizesAreATenthApart(t *testing.T) {
	for i, size := range sizes[1:] {
		require.Greater(t, size, sizes[i])
		require.LessOrEqual(t, size, sizes[i]+sizes[i]/10)
	}
}

func TestAFindingIsWithinATenthOfItsThreshold(t *testing.T) {
	for _, threshold := range []time.Duration{3 * time.Second, 31 * time.Second, 7 * time.Hour, 400 * day, 70 * year} {
		overflows := model(func(w *world) error { return failIf(w.elapsed(ms) > threshold) })
		found := mustHunt(t, overflows.simulated("wall", "leap"), 1).Scenario.Faults
		require.Len(t, found, 1)
		assert.InDelta(t, 1.05, float64(sizeOf(found[0]))/float64(threshold), 0.051, threshold)
	}
}

func TestShrinkingKeepsToOneFailure(t *testing.T) {
	twoBugs := model(func(w *world) error {
		if elapsed := w.elapsed(20 * ms); elapsed < -time.Minute {
			return errors.New("far back")
		} else if elapsed < 0 {
			return errors.New("back")
		}
		return nil
	})
	found := mustHunt(t, twoBugs.program(), 1)
	assert.Equal(t, found.Failure.Error() == "far back", sizeOf(found.Scenario.Faults[0]) > time.Minute)
}

func TestJitterIsNoFlake(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
		for name, m := range map[string]model{
			"a wait":      func(w *world) error { return failIf(w.elapsed(time.Second+upTo(10*time.Second)) < 0) },
			"a threshold": func(w *world) error { return failIf(w.elapsed(time.Second) < -upTo(10*time.Second)) },
		} {
			found := mustHunt(t, m.simulated(), seed).Scenario
			for range 100 {
				o, _ := m.try(t.Context(), found, nil)
				require.Error(t, o.Failure, "%s\n%s", name, found.Marshal())
			}
		}
	}
}

func TestABugThatShowsOnlyInSomeRunsIsFound(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		race := model(func(w *world) error { return failIf(w.elapsed(20*ms) < 0 && random.IntN(3) == 0) })
		found := mustHunt(t, race.program(), seed)
		require.Error(t, found.Failure, "seed %d", seed)
	}
}

func TestAFlakyProgramIsNeverAFinding(t *testing.T) {
	requireFlaky := func(name string, fails func(run int) bool) {
		run := 0
		flaky := model(func(w *world) error {
			run++
			return errors.Join(sound(w), failIf(run > 2 && fails(run)))
		})
		_, err := flaky.program().Hunt(t.Context(), Budget{Runs: 100})
		require.ErrorIs(t, err, ErrFlaky, name)
	}
	for period := 2; period <= 6; period++ {
		for pattern := 1; pattern < 1<<period; pattern++ {
			requireFlaky(fmt.Sprintf("the pattern %0*b", period, pattern), func(run int) bool { return pattern>>(run%period)&1 == 1 })
		}
	}
	for seed := range uint64(300) {
		random, rate := rand.New(rand.NewPCG(seed, 0)), 0.2+0.1*float64(seed%6)
		requireFlaky(fmt.Sprint("seed ", seed), func(int) bool { return random.Float64() < rate })
	}
}

func TestARareFlakeLeavesAVerdict(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		flaky := func(m model) model {
			return func(w *world) error { return failIf(m(w) != nil || random.IntN(150) == 0) }
		}
		passed := mustHunt(t, flaky(sound).program(), seed)
		assert.NoError(t, passed.Failure)
		assert.Positive(t, passed.Chances)
		assert.Len(t, finding(t, flaky(stopwatch).program(), seed), 1)
	}
	runs := 0
	failsAtFirst := model(func(w *world) error { runs++; return errors.Join(sound(w), failIf(runs == 1)) })
	assert.Equal(t, 1, mustHunt(t, failsAtFirst.program(), 1).Chances)
}

func TestAnInterruptKeepsAFailureOnlyOnceItHasRepeated(t *testing.T) {
	for stopAt, kept := range map[int]bool{2: false, 4: true} {
		ctx, cancel := context.WithCancel(t.Context())
		failures := 0
		found, err := model(func(w *world) error {
			err := stopwatch(w)
			if err != nil {
				failures++
			}
			if failures == stopAt {
				cancel()
			}
			return err
		}).program().Hunt(ctx, Budget{Runs: 100})
		cancel()
		assert.Equal(t, kept, found.Failure != nil)
		assert.Equal(t, kept, err == nil, "a failure that was cut short is no pass")
	}
}

func TestFaultsOfAClockThatIsNotReadAreOutOfReach(t *testing.T) {
	byCounter := model(func(w *world) error { w.uptime(); return nil })
	assert.True(t, mustHunt(t, byCounter.program("wall", "leap"), 1).OutOfReach)
	assert.False(t, mustHunt(t, sound.program("wall", "leap"), 1).OutOfReach)
}

func TestAChoiceDrawsWhatItNames(t *testing.T) {
	for list, want := range map[string]string{
		"":          "leap:wall slew suspend",
		"honest":    "suspend",
		"glitch":    "glitch glitch:wall",
		"rate,wall": "rate:wall",
		"counter":   "drift glitch leap rate reset stall",
		"all":       "drift drift:wall glitch glitch:wall leap leap:wall rate rate:wall reset reset:wall slew stall stall:wall suspend",
	} {
		seen := map[string]bool{}
		names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
		mustHunt(t, model(func(w *world) error {
			for _, f := range w.Faults {
				seen[strings.TrimSuffix(f.Kind()+":"+faultlist.Clock(f).String(), ":counter")] = true
			}
			require.NoError(t, w.Validate(), "%s", w.Marshal())
			w.uptime()
			return sound(w)
		}).program(names...), 1)
		assert.Equal(t, want, strings.Join(slices.Sorted(maps.Keys(seen)), " "), list)
	}
	assert.EqualError(t, sound.program("leap", "migrate").CheckFaults(), "migrate cannot be given to a real program")
	assert.EqualError(t, sound.simulated("tick").CheckFaults(), "tick cannot be given to Go code")
}

func TestTheDateStaysWithinWhatAMachineCanShow(t *testing.T) {
	for seed := range uint64(10) {
		inRange := model(func(w *world) error {
			w.elapsed(time.Second)
			year := w.date().Year()
			return failIf(year < 1970 || year > 2156)
		})
		assert.NoError(t, mustHunt(t, inRange.program(), seed).Failure)
	}
}
