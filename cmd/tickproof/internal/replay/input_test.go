package replay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

func TestAScenarioAboutOnlyTheDateKeepsTheRealUptime(t *testing.T) {
	for _, c := range []struct {
		names  []string
		uptime time.Duration
	}{
		{[]string{"year-2038"}, 0},
		{[]string{"leap-second", "laptop-lid"}, 0},
		{[]string{"year-2038", "stall at=1s for=1s"}, time.Hour},
		{[]string{"slew"}, time.Hour},
	} {
		s, err := replay.ForProgram(c.names, trace.Options{})
		require.NoError(t, err)
		require.Equal(t, c.uptime, s.Machine.Uptime, c.names)
	}
}

// BenchmarkManyFaults opens and replays files with ten times as many faults, all
// in force at once, up to the limit for their kind.
func BenchmarkManyFaults(b *testing.B) {
	const us, sec = time.Microsecond, time.Second
	for _, c := range []struct {
		name  string
		most  int
		fault func(i time.Duration) faults.Fault
	}{
		{"leaps", scenario.MaxFaults, func(i time.Duration) faults.Fault {
			return faults.Leap{At: sec + i*500*us, By: us, Every: 5*sec + i*100*us}
		}},
		{"tick-leaps", scenario.MaxFaults, func(i time.Duration) faults.Fault {
			return faults.Leap{Clock: faults.Tick, At: sec + i*500*us, By: 1000 * us, Every: 5*sec + i*100*us}
		}},
		{"glitches", scenario.MaxFaults, func(i time.Duration) faults.Fault {
			return faults.Glitch{At: sec + i*500*us, By: us, Every: 5*sec + i*100*us}
		}},
		{"drifts", 1000, func(i time.Duration) faults.Fault {
			return faults.Drift{At: sec + i*500*us, For: 5 * sec, PPM: int(1+i%7) * int(1-i%2*2)}
		}},
	} {
		for n := 100; n <= c.most; n *= 10 {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				s := scenario.Scenario{Reads: scenario.Reads{For: 20 * sec}}
				for i := range time.Duration(n) {
					s.Faults = append(s.Faults, c.fault(i))
				}
				benchmarkReplay(b, s)
			})
		}
	}
}

func benchmarkReplay(b *testing.B, s scenario.Scenario) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "many.toml")
	require.NoError(b, os.WriteFile(path, s.Marshal(), 0o600))
	for b.Loop() {
		input, err := replay.Open(path, trace.Options{})
		require.NoError(b, err)
		_, err = input.Run(verify.Builtins()[0], nil)
		require.NoError(b, err)
	}
}
