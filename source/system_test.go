package source_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

func forEachRealSource(t *testing.T, test func(*testing.T, source.Source)) {
	for name, src := range map[string]source.Source{"System": source.System(), "OS": source.OS(), "Standard": source.Standard()} {
		t.Run(name, func(t *testing.T) { test(t, src) })
	}
}

func TestRealClocksKeepTime(t *testing.T) {
	forEachRealSource(t, func(t *testing.T, src source.Source) {
		traits := src.Traits()
		require.NoError(t, source.Validate(src.Frequency(), traits))
		require.NotEmpty(t, traits.Name)
		require.NotEmpty(t, traits.Reason)

		// The standard clock brackets both ends, so a pause cannot fail the test.
		outer := time.Now()
		count, tick := src.Counter(), src.TickCount()
		inner := time.Now()
		time.Sleep(200 * ms)
		least := time.Since(inner)
		count, tick = src.Counter()-count, src.TickCount()-tick
		most := time.Since(outer)

		slack := 2*traits.TickStep + most/50
		for _, measured := range []time.Duration{arith.Duration(count, src.Frequency()), arith.Times(tick, traits.TickUnit)} {
			require.Greater(t, measured, least-slack)
			require.Less(t, measured, most+slack)
		}
	})
}

func TestRealCPUClockIsADuration(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("there is no CPU clock on this target")
	}
	forEachRealSource(t, func(t *testing.T, src source.Source) {
		start, deadline := src.CPUClock(), time.Now().Add(time.Minute)
		require.GreaterOrEqual(t, start, time.Duration(0))
		require.Less(t, start, 24*time.Hour)
		for src.CPUClock() < start+20*ms {
			require.True(t, time.Now().Before(deadline), "the CPU clock does not run")
		}
	})
}

func TestRealReadsDoNotAllocate(t *testing.T) {
	forEachRealSource(t, func(t *testing.T, src source.Source) {
		require.Zero(t, testing.AllocsPerRun(100, func() { src.Counter(); src.TickCount(); src.CPUClock() }))
	})
}

func TestPinningRestoresTheMask(t *testing.T) {
	pinner, ok := source.System().(source.Pinner)
	if !ok {
		t.Skip("this platform cannot pin")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	allowed := pinner.AllowedCores()
	require.NotZero(t, allowed)

	for core := range allowed.All() {
		previous, err := pinner.Pin(core)
		require.NoError(t, err)
		require.Equal(t, allowed, previous)

		pinned, err := pinner.Pin(core) // what it replaces is the first pin
		require.NoError(t, err)
		require.Equal(t, source.Cores(core), pinned)
		require.Equal(t, allowed, pinner.AllowedCores())
		require.NoError(t, pinner.Unpin(pinned))
		require.NoError(t, pinner.Unpin(previous))
	}
	for _, missing := range []int{-1, source.MaxCores - 1, source.MaxCores} {
		_, err := pinner.Pin(missing)
		require.Error(t, err)
	}
	previous, err := pinner.Pin(allowed.Lowest())
	require.NoError(t, err)
	require.Equal(t, allowed, previous)
	require.NoError(t, pinner.Unpin(previous))
}

func TestCoreSet(t *testing.T) {
	set := source.Cores(700, 3, 64, -1, source.MaxCores)
	require.Equal(t, []int{3, 64, 700}, slices.Collect(set.All()))
	require.Equal(t, 3, set.Lowest())
	require.True(t, set.Has(64))
	require.False(t, set.Has(0) || set.Has(-1) || set.Has(source.MaxCores))
	require.Zero(t, source.CoreSet{}.Lowest())
}

func ExampleFake() {
	fake, err := source.NewFake(source.Machine{Frequency: 3_579_545})
	if err != nil {
		panic(err)
	}
	fake.Advance(20 * time.Millisecond)
	fmt.Println(fake.Counter(), "counts,", fake.TickCount(), "ms by the tick")
	// Output: 71590 counts, 15 ms by the tick
}

func ExampleSystem() {
	traits := source.System().Traits()
	fmt.Printf("%s, because %s\n", traits.Name, traits.Reason)
}
