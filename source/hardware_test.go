//go:build linux && (amd64 || arm64) && !purego

package source

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/internal/register"
)

func TestOnlyTheHardwareSourceItselfIsReadDirectly(t *testing.T) {
	src := chooseByKernel(counterClocksource, nil)
	require.True(t, register.IsCounterOf(src))
	require.False(t, register.IsCounterOf(struct{ Source }{src}), "a wrapper may change the counter")
	require.False(t, register.IsCounterOf(OS()))
}

func TestTheCounterIsUsedOnlyIfTheKernelUsesIt(t *testing.T) {
	require.IsType(t, &hardware{}, chooseByKernel(counterClocksource, nil))
	require.True(t, goruntime.IsOneClock(OS()))
	require.False(t, goruntime.IsOneClock(struct{ Source }{OS()}), "a wrapper may part the two")
	require.False(t, goruntime.IsOneClock(chooseByKernel(counterClocksource, nil)))

	demoted := chooseByKernel("hpet", nil)
	require.IsType(t, &monotonicAlone{}, demoted)
	require.Contains(t, demoted.Traits().Reason, "hpet")

	unknown := chooseByKernel("", os.ErrNotExist)
	require.IsType(t, &monotonicAlone{}, unknown)
	require.Contains(t, unknown.Traits().Reason, "unknown")
}

// Under an emulator System sees the host's clocksource, so this asks for the
// hardware counter by name.
func TestTheHardwareCounterKeepsTime(t *testing.T) {
	src := chooseByKernel(counterClocksource, nil)
	firstCount, firstNanos := readTogether()
	time.Sleep(50 * time.Millisecond)
	bare := src.Counter()
	count, nanos := readTogether()
	require.InEpsilon(t, nanos-firstNanos, int64(arith.Duration(count-firstCount, src.Frequency())), 0.02)
	require.Less(t, firstCount, bare)
	require.LessOrEqual(t, bare, count)
}

// Only here is the instruction itself within reach, to set beside BenchmarkElapsed.
func BenchmarkBareCounter(b *testing.B) {
	b.Run("call=unordered", func(b *testing.B) {
		for b.Loop() {
			register.Read()
		}
	})
	b.Run("call=ordered", func(b *testing.B) {
		for b.Loop() {
			register.ReadInOrder()
		}
	})
}
