package source_test

import (
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/tickproof/tickproof/internal/seeded"
	"github.com/tickproof/tickproof/source"
)

const ms = time.Millisecond

func TestFakeCounterIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := source.Machine{Frequency: rapid.Uint64Min(1).Draw(t, "frequency"), CounterBits: rapid.IntRange(1, 64).Draw(t, "bits")}
		fake, err := source.NewFake(m)
		require.NoError(t, err)
		now := rapid.Int64Min(0).Draw(t, "now")
		fake.Advance(time.Duration(now))

		want := new(big.Int).Mul(big.NewInt(now), new(big.Int).SetUint64(m.Frequency))
		want.Div(want, big.NewInt(1e9)).Mod(want, new(big.Int).Lsh(big.NewInt(1), uint(m.CounterBits)))
		require.Equal(t, want.Uint64(), fake.Counter())
	})
}

func TestFakeTickIsSound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		duration := func(label string, least, most time.Duration) time.Duration {
			return time.Duration(rapid.Int64Range(int64(least), int64(most)).Draw(t, label))
		}
		m := source.Machine{TickPeriod: duration("period", 1, time.Second), TickUnit: duration("unit", 1, 20*ms), Uptime: duration("uptime", 0, 1<<60)}
		fake, err := source.NewFake(m)
		require.NoError(t, err)
		fake.Advance(duration("now", 0, 1<<60))

		lag := m.Uptime + fake.Now() - time.Duration(fake.TickCount())*m.TickUnit
		require.GreaterOrEqual(t, lag, time.Duration(0))
		require.Less(t, lag, fake.Traits().TickStep)
	})
}

func TestFakeTickStep(t *testing.T) {
	for period, step := range map[time.Duration]time.Duration{0: 16625 * time.Microsecond, 10 * ms: 10 * ms, 1: 1} {
		fake, err := source.NewFake(source.Machine{TickPeriod: period})
		require.NoError(t, err)
		require.Equal(t, step, fake.Traits().TickStep)
	}
}

func TestFakeStartsAtItsUptimeAndWraps(t *testing.T) {
	fake, err := source.NewFake(source.Machine{Frequency: 1000, CounterBits: 8, TickBits: 8, TickPeriod: ms, Uptime: 250 * ms})
	require.NoError(t, err)
	require.Equal(t, [2]uint64{250, 250}, [2]uint64{fake.Counter(), fake.TickCount()})
	fake.Advance(10 * ms)
	fake.Advance(-time.Hour)
	require.Equal(t, [2]uint64{4, 4}, [2]uint64{fake.Counter(), fake.TickCount()})
}

func TestFakeCPUClockRunsOnlyWhileBusy(t *testing.T) {
	fake, err := source.NewFake(source.Machine{Frequency: 1000, CallCost: 2 * ms})
	require.NoError(t, err)
	fake.Advance(time.Second)
	fake.Work(5 * ms)
	require.Equal(t, [2]uint64{1005, 1007}, [2]uint64{fake.Counter(), fake.Counter()})
	require.Equal(t, 9*ms, fake.CPUClock())
	require.Equal(t, 1009*ms, fake.Now())
}

func TestImpossibleMachinesAreRefused(t *testing.T) {
	for cause, m := range map[string]source.Machine{
		"65 bits":     {CounterBits: 65},
		"-1 bits":     {TickBits: -1},
		"negative":    {Uptime: -1},
		"tick unit":   {TickUnit: -ms},
		"over a year": {TickPeriod: 1 << 62},
	} {
		_, err := source.NewFake(m)
		require.ErrorContains(t, err, cause)
	}
}
