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
	for seed := range uint64(20) {
		found, err := verify.Hunt(t.Context(), builtin("ogre").Check, verify.HuntOptions{Seed: seed, Runs: 100})
		require.NoError(t, err)
		require.Error(t, found.Failure)
		require.Equal(t, found.Failure, builtin("ogre").Check(found.Scenario))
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

	found, err = verify.Hunt(t.Context(), passes, verify.HuntOptions{For: ms})
	require.NoError(t, err)
	require.NoError(t, found.Failure)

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
