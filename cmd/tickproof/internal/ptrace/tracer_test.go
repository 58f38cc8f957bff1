//go:build linux && amd64

package ptrace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

// known is a machine whose clocks start at values that a probe can be told.
var known = source.Machine{Date: time.Date(2001, time.June, 1, 0, 0, 0, 0, time.UTC), Uptime: 1000 * time.Hour}

func originOf(clock int32) time.Duration {
	if clock == unix.CLOCK_REALTIME || clock == unix.CLOCK_TAI {
		return time.Duration(known.Date.UnixNano()) + (linuxClock{id: clock}.honest() - realtime.honest()).Round(time.Second)
	}
	return known.Uptime
}

func under(t *testing.T, m source.Machine, lines ...string) scenario.Scenario {
	s := scenario.Scenario{Machine: m}
	for _, line := range lines {
		one, err := scenario.ParseLine(line)
		require.NoError(t, err)
		s.Faults = append(s.Faults, one.Faults...)
	}
	return s
}

func run(t *testing.T, job Job) (Result, string) {
	t.Helper()
	var output strings.Builder
	if job.Output = &output; job.Timeout == 0 {
		job.Timeout = time.Minute
	}
	result, err := Run(t.Context(), job)
	if errors.Is(err, ErrUnavailable) && os.Getenv("TICKPROOF_REQUIRE_TOOLS") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
	return result, output.String()
}

// probe requires that a probe passes.
func probe(t *testing.T, s scenario.Scenario, args ...string) (Result, string) {
	t.Helper()
	return probeJob(t, Job{Scenario: s}, args...)
}

func probeJob(t *testing.T, job Job, args ...string) (Result, string) {
	t.Helper()
	job.Argv = append([]string{must(os.Executable()), "probe"}, args...)
	result, output := run(t, job)
	require.False(t, result.TimedOut, "it hung\n%s", output)
	require.Zero(t, result.Status, output)
	require.False(t, result.Escaped, result.Warnings)
	return result, output
}

func TestEveryReadOfAClockSeesItsFaultAndNoOther(t *testing.T) {
	const leap = 1000 * time.Hour
	for line, moved := range map[string][]timeline.Clock{
		"leap clock=wall by=1000h":                   {timeline.Wall},
		"leap clock=both by=1000h":                   {timeline.Counter, timeline.Boot, timeline.Raw},
		"suspend for=1000h counter_stops=true":       {timeline.Wall, timeline.Boot},
		"suspend for=1000h":                          {timeline.Counter, timeline.Wall, timeline.Boot, timeline.Raw},
		"glitch clock=wall by=1000h reads=100000000": {timeline.Wall},
	} {
		result, output := probe(t, under(t, source.Machine{}, line), "read")
		assert.Equal(t, moved, result.Stopped, line)
		assert.True(t, result.Faulted, line)
		require.Equal(t, 12, strings.Count(output, "\n"))
		for row := range strings.Lines(output) {
			var clock timeline.Clock
			var id int32
			var seconds float64
			must(fmt.Sscan(row, &clock, &id, &seconds))
			want := linuxClock{id: max(id, 0)}.honest()
			if slices.Contains(moved, clock) {
				want += leap
			}
			assert.InDelta(t, want.Seconds(), seconds, 100, "%s: %s", line, row)
		}
	}
}

func TestDeadlinesEndWhenTheFaultyClockReachesThem(t *testing.T) {
	for clock, name := range map[int32]string{
		unix.CLOCK_REALTIME: "wall", unix.CLOCK_TAI: "wall", unix.CLOCK_MONOTONIC: "counter", unix.CLOCK_BOOTTIME: "counter",
	} {
		for line, deadline := range map[string]time.Duration{
			"leap clock=C at=200ms by=1h":                 30 * time.Minute,
			"leap clock=C at=100ms by=-200ms":             150 * time.Millisecond,
			"leap clock=C read=500 by=1h":                 30 * time.Minute,
			"stall clock=C at=50ms for=200ms":             100 * time.Millisecond,
			"rate clock=C factor=1000":                    4 * time.Minute,
			"suspend at=200ms for=1h":                     30 * time.Minute,
			"suspend at=50ms for=1h every=60m100ms":       2*time.Hour + 200*time.Millisecond,
			"leap clock=C by=-50us every=100us for=400ms": 150 * time.Millisecond,
		} {
			if line = strings.Replace(line, "=C", "="+name, 1); clock > unix.CLOCK_MONOTONIC && !strings.Contains(line, "at=200ms") {
				continue
			}
			t.Run(fmt.Sprint(clock, " ", line), func(t *testing.T) {
				t.Parallel()
				args := []string{"wait", fmt.Sprint(clock), (originOf(clock) + deadline).String()}
				if strings.Contains(line, "read=") {
					args = append(args, "reading")
				}
				probe(t, under(t, known, line), args...)
			})
		}
	}
}

func TestRepeatingTimersFollowTheirClock(t *testing.T) {
	for _, line := range []string{"leap clock=wall at=200ms by=1h", "leap clock=wall at=200ms by=-1h", "suspend at=200ms for=1h", "leap clock=wall read=30 by=1h"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			probe(t, under(t, source.Machine{Date: known.Date}, line), "repeat", "0", originOf(unix.CLOCK_REALTIME).String())
		})
	}
}

func TestAStepLosesNoUnreadExpiries(t *testing.T) {
	probe(t, under(t, source.Machine{}, "leap clock=wall read=500 by=-1h"), "unread")
}

func TestAStepInterruptsNoWait(t *testing.T) {
	probe(t, under(t, source.Machine{}, "leap clock=wall every=50ms by=1h"), "epoll")
}

func TestATimerfdHearsOfAStep(t *testing.T) {
	probe(t, under(t, source.Machine{Date: known.Date}, "leap clock=wall read=500 by=-1h"), "cancel", "0", originOf(unix.CLOCK_REALTIME).String())
}

func TestATimerDoesNotGiveAwayALeapToCome(t *testing.T) {
	probe(t, under(t, source.Machine{}, "leap clock=wall at=10m by=1h"), "left")
}

func TestTheKernelStillRefusesBadCalls(t *testing.T) { probe(t, under(t, known), "bad") }

func TestNoThreadIsStarved(t *testing.T) {
	probeJob(t, Job{Scenario: under(t, known), Watch: []timeline.Clock{timeline.Wall}}, "spin")
}

func TestChildrenAndExecsShareTheTimeline(t *testing.T) {
	_, output := probe(t, under(t, known, "leap clock=wall by=3660d"), "family")
	assert.Equal(t, "child 2011\nexec 2011\n", output)
}

func TestALeapFallsAtItsRead(t *testing.T) {
	result, output := run(t, Job{
		Argv: []string{"sh", "-c", "for i in 1 2 3 4; do date -u +%Y; done"}, Watch: []timeline.Clock{timeline.Wall},
		Scenario: under(t, known, "leap clock=wall read=3 by=366d"),
	})
	if reads := result.Reads[timeline.Wall]; len(reads) != 4 {
		t.Skipf("this shell, or date, reads the clock for itself: %v", reads)
	}
	assert.Equal(t, "2001\n2001\n2002\n2002\n", output)
	assert.IsIncreasing(t, result.Reads[timeline.Wall])
}

func TestAFaultThatComesTooLateWasNotInForce(t *testing.T) {
	result, _ := probe(t, under(t, known, "leap clock=wall at=1h by=1h"), "read")
	assert.False(t, result.Faulted)
}

// requireGone takes a list of process numbers. One that nobody reaps is gone enough.
func requireGone(t *testing.T, pids string) {
	t.Helper()
	require.NotEmpty(t, pids)
	for pid := range strings.FieldsSeq(pids) {
		state := readProc(must(strconv.Atoi(pid)), "status").field("State")
		assert.Regexp(t, "^([ZX]|$)", state, "process %s", pid)
	}
}

func TestNothingOutlivesARun(t *testing.T) {
	t.Parallel()
	result, output := run(t, Job{Argv: []string{"sh", "-c", `
		sleep 100 & echo $!
		trap '' TERM; sleep 100 & echo $!
		sleep 100 & echo $!; kill -STOP $!
		exit 7`}})
	assert.Equal(t, 7, result.Status)
	assert.False(t, result.TimedOut)
	requireGone(t, output)
}

func probeKillsAtOnce([]string) {
	for range 100 {
		child := exec.Command("sleep", "100")
		must(0, errors.Join(child.Start(), child.Process.Kill()))
		_ = child.Wait()
	}
}

func TestAChildThatIsKilledAsItBeginsHasNotEscaped(t *testing.T) { probe(t, under(t, known), "kill") }

func TestAHangIsEnded(t *testing.T) {
	result, _ := run(t, Job{Argv: []string{"sleep", "100"}, Timeout: 50 * time.Millisecond})
	assert.True(t, result.TimedOut)
	assert.Equal(t, "SIGTERM", result.Signal)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := Run(ctx, Job{Argv: []string{"sleep", "1000"}})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAProgramThatCannotBegin(t *testing.T) {
	run(t, Job{Argv: []string{"true"}})
	dir := t.TempDir()
	for name, want := range map[string]error{"tickproof-no-such-program": ErrNotFound, dir + "/none": ErrNotFound, dir: ErrNotExecutable} {
		_, err := Run(t.Context(), Job{Argv: []string{name}})
		assert.ErrorIs(t, err, want, name)
	}
	path := filepath.Join(dir, "program")
	require.NoError(t, os.WriteFile(path, []byte("\x7fELF\x00"), 0o700))
	_, err := Run(t.Context(), Job{Argv: []string{path}})
	assert.ErrorIs(t, err, ErrNotExecutable)
}

func TestAProgramMayNotSetTheRealClock(t *testing.T) {
	_, status := run(t, Job{Argv: []string{"cat", "/proc/self/status"}})
	assert.Zero(t, must(strconv.ParseUint(procFile(status).field("CapPrm"), 16, 64))&(1<<unix.CAP_SYS_TIME))
}

func TestKindsThatCannotBeHonouredAreRefusedByName(t *testing.T) {
	for line, want := range map[string]string{
		"migrate offsets=[0s,1ms]":      "(migrate): a real program cannot be given this kind",
		"wrap at=1s":                    "(wrap)",
		"preempt by=1s":                 "(preempt)",
		"slow by=1s":                    "(slow)",
		"refuse-pin":                    "(refuse-pin)",
		"late-ticks for=1s":             "(late-ticks): a Linux program has no tick",
		"stall clock=tick":              "(stall): clock is tick",
		"glitch by=1s call=2":           "(glitch): call",
		"suspend for=999999us every=1s": "(suspend): every",
	} {
		_, err := Touched(under(t, known, line))
		assert.ErrorContains(t, err, want)
		assert.IsType(t, &faults.Error{}, err)
	}
}
