package verify_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

func TestHuntBreaksOgreWithASmallScenario(t *testing.T) {
	ogre := builtin("ogre")
	ogre.Properties = verify.Properties()[:4] // a failure to recover takes thousands of reads to show
	for seed := range uint64(20) {
		found, err := verify.Hunt(t.Context(), ogre.Check, verify.HuntOptions{Seed: seed, Runs: 100})
		require.NoError(t, err)
		require.Error(t, found.Failure)
		require.Equal(t, found.Failure, ogre.Check(found.Scenario))
		require.LessOrEqual(t, len(found.Scenario.Faults), 2, "%s", found.Scenario.Marshal())
		require.LessOrEqual(t, len(slices.Collect(found.Scenario.Steps(nil))), 20, "%s", found.Scenario.Marshal())
	}
}

func TestAFindingDoesNotDependOnTheWorkers(t *testing.T) {
	rare := func(s scenario.Scenario) error {
		if len(s.Faults) > 5 {
			return errors.New("too many")
		}
		return builtin("tickproof").Check(s)
	}
	want, err := verify.Hunt(t.Context(), rare, verify.HuntOptions{Seed: 3, Workers: 1})
	require.NoError(t, err)
	require.Len(t, want.Scenario.Faults, 6)
	for _, workers := range []int{2, 7, 32} {
		got, err := verify.Hunt(t.Context(), rare, verify.HuntOptions{Seed: 3, Workers: workers})
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestHuntStops(t *testing.T) {
	passes := func(scenario.Scenario) error { return nil }
	var progress int64
	found, err := verify.Hunt(t.Context(), passes, verify.HuntOptions{Runs: 50, Progress: func(runs int64) { progress = runs }})
	require.NoError(t, err)
	require.Equal(t, verify.Finding{Runs: 50}, found)
	require.EqualValues(t, 50, progress)

	found, err = verify.Hunt(t.Context(), passes, verify.HuntOptions{For: time.Nanosecond})
	require.NoError(t, err)
	require.NoError(t, found.Failure)
	require.Positive(t, found.Runs, "a hunt that is out of time at once has still tried something")

	found, err = verify.Hunt(t.Context(), func(scenario.Scenario) error { return verify.ErrNoVerdict }, verify.HuntOptions{})
	require.ErrorIs(t, err, verify.ErrNoVerdict)
	require.NoError(t, found.Failure)
}

func TestCancellingKeepsTheFinding(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	found, err := verify.Hunt(ctx, func(scenario.Scenario) error { cancel(); panic("boom") }, verify.HuntOptions{})
	require.NoError(t, err)
	require.EqualError(t, found.Failure, "panic: boom")
	require.NoError(t, found.Scenario.Validate())
}

func TestShrinkKeepsOnlyWhatMatters(t *testing.T) {
	sub := builtin("ogre")
	sub.Properties = []verify.Property{verify.Monotonic}
	messy := func() scenario.Scenario {
		return scenario.Scenario{
			Machine: source.Machine{Frequency: 2_195_000_001, Uptime: 77 * time.Hour, CallCost: 31},
			Reads:   scenario.Reads{Every: 1234 * us, For: 20 * sec, Jitter: 99 * us, Resets: []time.Duration{17 * sec}},
			Faults: []faults.Fault{
				faults.Leap{At: 1234567 * us, By: 4687 * ms, Every: sec},
				faults.RefusePin{},
				faults.Migrate{At: 7654321 * us, Every: 333 * ms, Offsets: []time.Duration{0, -59123 * us}, PPM: []int{3, 4}},
				faults.Drift{PPM: 83},
			},
		}
	}
	s := messy()
	small, failure := verify.Shrink(t.Context(), sub.Check, s)
	require.ErrorContains(t, failure, "monotonic")
	require.Equal(t, messy(), s, "the original is left alone")
	require.Zero(t, small.Machine)
	require.LessOrEqual(t, len(small.Reads.At), 2)
	require.Len(t, small.Faults, 2)
	require.Equal(t, faults.RefusePin{}, small.Faults[0])

	same, failure := verify.Shrink(t.Context(), builtin("tickproof").Check, s)
	require.NoError(t, failure)
	require.Equal(t, s, same)
}

func TestShrinkKeepsSteadyReadsWhereManyAreNeeded(t *testing.T) {
	sub := builtin("ogre")
	sub.Properties = []verify.Property{verify.Recovers}
	s, _ := scenario.Named("frequency-scaling")
	small, failure := verify.Shrink(t.Context(), sub.Check, s)
	require.ErrorContains(t, failure, "recovers")
	require.Len(t, small.Faults, 1)
	require.Empty(t, small.Reads.At)
	require.Less(t, small.End(), 11*sec)
}

// A hunt takes any function of a scenario. This one wants a clamp never to be
// over a second wrong.
func ExampleHunt() {
	clamp, _ := verify.Builtin("clamp")
	found, err := verify.Hunt(context.Background(), func(s scenario.Scenario) error {
		verdict, err := verify.Run(clamp, s, nil)
		if err == nil && verdict.WorstError > time.Second {
			return errors.New("over a second wrong")
		}
		return err
	}, verify.HuntOptions{Seed: 1, Runs: 1000})
	fmt.Println(found.Failure, err)
	// Output: over a second wrong <nil>
}

func choose(t *testing.T, machine string, list ...string) scenario.Choice {
	choice, err := scenario.Choose(list, machine)
	require.NoError(t, err)
	return choice
}

// skipIfShort is for long searches, which take minutes under the race detector or an emulator.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a long search")
	}
}

func TestEachPropertyIsJudgedInAFifthOfTheScenarios(t *testing.T) {
	skipIfShort(t)
	found, err := builtin("tickproof").Hunt(t.Context(), verify.HuntOptions{Runs: 1500})
	require.NoError(t, errors.Join(err, found.Failure))
	for _, p := range verify.Properties() {
		require.GreaterOrEqual(t, found.Judged[p], found.Runs/5, p)
	}
}

func TestWhatWasJudgedDoesNotDependOnTheWorkers(t *testing.T) {
	want, err := builtin("ogre").Hunt(t.Context(), verify.HuntOptions{Seed: 5, Workers: 1})
	require.NoError(t, err)
	got, err := builtin("ogre").Hunt(t.Context(), verify.HuntOptions{Seed: 5, Workers: 16})
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestAHuntThatJudgedNothingHasNoVerdict(t *testing.T) {
	opts := verify.HuntOptions{Runs: 30, Choice: choose(t, "", "honest")}
	sub := builtin("naive")
	sub.Properties = []verify.Property{verify.Recovers}
	_, err := verify.Hunt(t.Context(), sub.Check, opts)
	require.ErrorIs(t, err, verify.ErrNoVerdict)

	sub.Properties = append(sub.Properties, verify.Monotonic)
	found, err := sub.Hunt(t.Context(), opts)
	require.ErrorIs(t, err, verify.ErrNoVerdict)
	require.ErrorContains(t, err, "recovers applied in none of the 30 scenarios")
	require.Positive(t, found.Judged[verify.Monotonic])
	require.Len(t, found.Judged, 2)
}

func TestHonestFaultsBlameNoRightTimer(t *testing.T) {
	for _, name := range []string{"naive", "clamp"} {
		for _, set := range []string{"honest", "wall"} {
			found, err := builtin(name).Hunt(t.Context(), verify.HuntOptions{Runs: 1000, Choice: choose(t, "", set)})
			require.NoError(t, errors.Join(err, found.Failure), "%s\n%s", name, found.Scenario.Marshal())
		}
	}
}

func TestAFineTickIsGivenACounterThatCanKeepItsBound(t *testing.T) {
	found, err := builtin("naive").Hunt(t.Context(), verify.HuntOptions{Runs: 100, Choice: choose(t, "tick_period=1ns", "honest")})
	require.NoError(t, errors.Join(err, found.Failure), "%s", found.Scenario.Marshal())
}

func TestHonestFaultsFindAnOverflow(t *testing.T) {
	overflows := reading(func(src source.Source) time.Duration {
		return time.Duration(int64(src.Counter())*1e6/int64(src.Frequency())) * us
	})
	overflows.Resolution = us
	choice := choose(t, "frequency=10000000 uptime=10d", "honest")
	found, err := overflows.Hunt(t.Context(), verify.HuntOptions{Runs: 1000, Choice: choice})
	require.NoError(t, err)
	require.Error(t, found.Failure)
	require.Equal(t, source.Machine{Frequency: 1e7, Uptime: 240 * time.Hour}, found.Scenario.Machine, "the keys outlast shrinking")
	require.NoError(t, builtin("naive").Check(found.Scenario))
}

func TestAHuntHitsTheWallClockOnlyOfATimerThatReadsIt(t *testing.T) {
	byDate := reading(func(src source.Source) time.Duration { return time.Duration(src.(source.Dater).Date().UnixNano()) })
	unread, err := byDate.Unread()
	require.NoError(t, err)
	require.Equal(t, []faults.Clock{faults.Counter, faults.Tick}, unread)

	found, err := byDate.Hunt(t.Context(), verify.HuntOptions{Runs: 100})
	require.NoError(t, err)
	require.Len(t, found.Scenario.Faults, 1)
	require.Contains(t, scenario.Describe(found.Scenario.Faults[0]), "clock=wall")
}

func TestAClockThatIsReadOnlyOnSomeMachinesCountsAsRead(t *testing.T) {
	unread, err := reading(func(src source.Source) time.Duration {
		if src.Traits().CoarseTick() {
			return time.Duration(src.Counter())
		}
		return time.Duration(src.TickCount())
	}).Unread()
	require.NoError(t, err)
	require.Equal(t, []faults.Clock{faults.Wall}, unread)
}

func TestARightTimerThatWrapsByDesignIsNotBlamed(t *testing.T) {
	skipIfShort(t)
	for _, unit := range []time.Duration{us, ms} {
		sub := altered("tickproof", func(d time.Duration) time.Duration { return time.Duration(uint32(d/unit)) * unit })
		sub.Resolution, sub.Wrap = unit, unit<<32
		found, err := sub.Hunt(t.Context(), verify.HuntOptions{Runs: 1000})
		require.NoError(t, errors.Join(err, found.Failure), "%s", found.Scenario.Marshal())
	}
}
