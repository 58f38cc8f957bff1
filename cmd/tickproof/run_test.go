//go:build linux && amd64

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/ptrace"
	"github.com/tickproof/tickproof/internal/timeline"
)

const anHourBack = "leap clock=wall by=-1h"

// A home is the directory of a user with no privileges, and has tickproof in it.
type home struct {
	testing.TB
	dir string
}

func toolsRequired() bool { return os.Getenv("TICKPROOF_REQUIRE_TOOLS") != "" }

func newHome(tb testing.TB) home {
	tb.Helper()
	if _, err := ptrace.Run(tb.Context(), ptrace.Job{Argv: []string{"true"}}); errors.Is(err, ptrace.ErrUnavailable) && !toolsRequired() {
		tb.Skip(err)
	}
	dir, err := os.MkdirTemp("", "tickproof") //nolint:usetesting // TempDir is closed to other users
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, os.RemoveAll(dir)) })
	require.NoError(tb, os.Chmod(dir, 0o777))
	binary, err := exec.LookPath("tickproof")
	require.NoError(tb, err)
	if os.Link(binary, filepath.Join(dir, "tickproof")) != nil {
		require.NoError(tb, exec.Command("cp", binary, dir).Run())
	}
	return home{tb, dir}
}

// command returns a line of shell, to be run in a process group of its own.
func (h home) command(line string) *exec.Cmd {
	const nobody = 65534
	ctx, cancel := context.WithTimeout(h.Context(), 5*time.Minute)
	h.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = h.dir, &syscall.SysProcAttr{Setpgid: true}, time.Minute
	cmd.Env = append(os.Environ(), "HOME="+h.dir, "TMPDIR="+h.dir, "PATH="+h.dir+":"+os.Getenv("PATH"), "TZ=UTC", "GORACE=atexit_sleep_ms=0")
	if os.Getuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// sh requires an exit status of a line of shell.
func (h home) sh(status int, line string) (stdout, stderr string) {
	h.Helper()
	var out, errs strings.Builder
	cmd := h.command(line)
	cmd.Stdout, cmd.Stderr = &out, &errs
	err := cmd.Run()
	require.Equal(h, status, cmd.ProcessState.ExitCode(), "%s: %v\n%s%s", line, err, &out, &errs)
	require.NotErrorIs(h, err, exec.ErrWaitDelay)
	return out.String(), errs.String()
}

func runLine(inject string, argv ...string) string {
	return runCommandLine(inject, "", argv)
}

// start runs a script under tickproof, and returns a function that reads a line of its output.
func (h home) start(script string) (*exec.Cmd, func() string) {
	cmd := h.command("exec " + runLine(anHourBack, "sh", "-c", script))
	from, to, err := os.Pipe()
	require.NoError(h, err)
	h.Cleanup(func() { _ = from.Close() })
	cmd.Stdout = to
	require.NoError(h, errors.Join(cmd.Start(), to.Close(), from.SetReadDeadline(time.Now().Add(time.Minute))))
	lines := bufio.NewReader(from)
	return cmd, func() string {
		line, err := lines.ReadString('\n')
		if !errors.Is(err, io.EOF) {
			require.NoError(h, err)
		}
		return strings.TrimSpace(line)
	}
}

func TestRunPassesEverythingThrough(t *testing.T) {
	h := newHome(t)
	stdout, stderr := h.sh(42, "echo in | WORD=word "+runLine("reset clock=wall", "sh", "-c", `cat; echo "$WORD" "$0" >&2; date +%Y >&7; exit 42`, "--a b")+" 7>&1")
	assert.Equal(t, "in\n1970\n", stdout)
	assert.Equal(t, "word --a b\n", stderr)

	const state = `env | grep -v ^_= | sort; ulimit -n; ls /proc/self/fd; grep ^SigBlk /proc/self/status; read children </proc/$$/task/$$/children; echo "$children"`
	bare, _ := h.sh(0, "ulimit -Sn 100; "+shellquote.Join("sh", "-c", state))
	wrapped, _ := h.sh(0, "ulimit -Sn 100; "+runLine(anHourBack, "sh", "-c", state))
	assert.Equal(t, bare, wrapped)
}

func TestClosedStreamsStayClosedAndIgnoredSignalsIgnored(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) && !toolsRequired() {
		t.Skip("only a build with cgo can tell")
	}
	h := newHome(t)
	const state = `grep ^SigIgn /proc/self/status >&3; for fd in 0 1 2; do test -e /proc/$$/fd/$fd; echo $? >&3; done`
	const ignoring, closing = "trap '' PIPE TERM USR1; ", " 3>&1 <&- >&- 2>/dev/null"
	bare, _ := h.sh(0, ignoring+shellquote.Join("sh", "-c", state)+closing)
	wrapped, _ := h.sh(0, ignoring+runLine(anHourBack, "sh", "-c", state)+closing)
	assert.Equal(t, bare, wrapped)
	assert.Contains(t, bare, "5200\n1\n1\n0\n")

	hunted, _ := h.sh(0, ignoring+`tickproof hunt --runs 3 -- sh -c 'date; grep ^SigIgn /proc/self/status >&3' 3>&1 >/dev/null`)
	assert.Contains(t, hunted, "5200\n")
}

func TestAHuntPassesOnTheCallersOtherDescriptors(t *testing.T) {
	stdout, _ := newHome(t).sh(0, `tickproof hunt --runs 3 -- sh -c 'date; echo three >&3; echo four >&4' 3>&1 4>&1 >/dev/null`)
	assert.Contains(t, stdout, "three\nfour\n")
}

func TestRunTakesEachFormOfScenario(t *testing.T) {
	h := newHome(t)
	const fromALog = `[machine]
frequency = 1000
date = 2016-12-31T23:00:00Z
[reads]
every = "1s"
for = "1h"
[[fault]]
kind = "leap"
clock = "wall"
by = "2h"`
	require.NoError(t, os.WriteFile(filepath.Join(h.dir, "log.toml"), []byte(fromALog), 0o644))
	const afterItsReads = "[reads]\nevery = '1ms'\nfor = '2ms'\n[[fault]]\nkind = 'reset'\nclock = 'wall'\n[[fault]]\nkind = 'leap'\nat = '1h'\nby = '1s'\nread = 9"
	require.NoError(t, os.WriteFile(filepath.Join(h.dir, "unread.toml"), []byte(afterItsReads), 0o644))
	for flags, want := range map[string]string{
		"--inject log.toml":                                     "2017\n",
		"--inject multiply-overflow --inject log.toml":          "2017\n",
		"--inject log.toml --inject year-2038":                  "2017\n",
		"--inject log.toml --inject 'leap clock=both by=50ns'":  "2017\n",
		"--inject log.toml --inject 'leap clock=wall by=400d'":  "2018\n",
		"--inject log.toml --machine date=2038-02-01T00:00:00Z": "2038\n",
		"--date 2028-02-29":                                     "2028\n",
		"--date @2147483640 --inject log.toml":                  "2038\n",
		"--inject unread.toml":                                  "1970\n",
		"--machine date=2100-02-01T00:00:00Z":                   "2100\n",
	} {
		stdout, stderr := h.sh(0, "tickproof run "+flags+" date +%Y")
		assert.Equal(t, want, stdout+stderr, flags)
	}
}

func TestAPrintedCommandKeepsANewline(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil && !toolsRequired() {
		t.Skip(err)
	}
	stdout, _ := newHome(t).sh(0, shellquote.Join("bash", "-c", runLine("reset clock=wall", "date", "+%Y\n'\\n")))
	assert.Equal(t, "1970\n'\\n\n", stdout)
}

func TestAScenarioAboutTheDateLeavesTheCounterAlone(t *testing.T) {
	for _, c := range []struct {
		inject, machine string
		stopped         bool
	}{{"leap-second", "", false}, {"laptop-lid", "", false}, {"year-2038", "", false}, {"leap-second", "uptime=49d", true}, {"multiply-overflow", "", true}} {
		s, err := scenarioForRun([]string{c.inject}, choiceFlags{machine: c.machine})
		require.NoError(t, err)
		touched, err := ptrace.Touched(s)
		require.NoError(t, err)
		assert.Equal(t, c.stopped, slices.Contains(touched, timeline.Counter), c)
	}
}

func TestRunSaysWhatWentWrong(t *testing.T) {
	h := newHome(t)
	for _, c := range []struct {
		status     int
		line, want string
	}{
		{0, runLine("leap clock=wall at=1h by=1s", "date"), "no fault was in force at any read of a clock: the program ended after"},
		{0, runLine("leap clock=wall read=99 by=1s", "date"), "all missed the faults"},
		{0, runLine("leap by=1s", "date"), "the program read no clock that the scenario touches"},
		{0, runLine("healthy", "date"), "no fault was in force"},
		{125, runLine("dual-core-drift", "date"), "dual-core-drift: fault 1 (migrate): a real program cannot be given this kind"},
		{125, "tickproof --json run --date +1d -- date", "run has no --json"},
		{125, "tickproof run -- date", "run takes a scenario and a command"},
		{125, "tickproof run --machine call_cost=1us -- date", "only the date and the uptime"},
		{125, "tickproof run --machine date=1969-01-01T00:00:00Z -- date", "before 1970"},
		{2, runLine(anHourBack, "tickproof", "hunt", "--", "date"), "tickproof is itself being traced"},
		{125, "tickproof run --date tomorow -- date", "2028-02-29"},
		{125, "tickproof run --date +1d --keep-real files -- date", "takes file-times and io_uring"},
		{126, runLine(anHourBack, "/dev/null"), "/dev/null cannot be executed"},
		{127, runLine(anHourBack, "./none"), "./none: command not found"},
		{2, "tickproof hunt -- ./none", "./none: command not found"},
		{2, "tickproof hunt --faults leap,migrate -- date", "--faults: migrate cannot be given to a real program"},
		{2, "tickproof hunt -- sh -c 'exit 3'", "with no fault, it exited with status 3"},
		{2, "tickproof hunt --timeout 50ms -- sleep 100", "with no fault, it was still running after 50"},
		{2, `tickproof hunt -- date '+ok  %texample.com/a%t(cached)'`, "add -count=1"},
		{2, "tickproof hunt -- mkdir once", "it is flaky"},
	} {
		_, stderr := h.sh(c.status, c.line)
		assert.Contains(t, stderr, c.want, c.line)
	}
}

func TestRunLeavesSignalsAndJobControlToTheProgram(t *testing.T) {
	cmd, next := newHome(t).start(`trap 'echo interrupted' INT; trap 'echo ended; exit 9' TERM; echo ready; while :; do sleep 0.01; done`)
	pid := cmd.Process.Pid
	require.Equal(t, "ready", next())

	require.NoError(t, unix.Kill(-pid, unix.SIGINT)) // as Ctrl-C does
	require.Equal(t, "interrupted", next())
	require.NoError(t, unix.Kill(pid, unix.SIGTERM))
	require.Equal(t, "ended", next())
	_ = cmd.Wait()
	assert.Equal(t, 9, cmd.ProcessState.ExitCode())

	cmd, next = newHome(t).start(`echo ready; exec sleep 100`)
	pid = cmd.Process.Pid
	require.Equal(t, "ready", next())
	require.NoError(t, unix.Kill(-pid, unix.SIGTSTP)) // as Ctrl-Z does
	var status unix.WaitStatus
	_, err := unix.Wait4(pid, &status, unix.WUNTRACED, nil)
	require.NoError(t, err)
	assert.Equal(t, unix.SIGTSTP, status.StopSignal())
	require.NoError(t, errors.Join(unix.Kill(-pid, unix.SIGCONT), unix.Kill(pid, unix.SIGUSR1)))
	assert.EqualError(t, cmd.Wait(), "signal: user defined signal 1")
}

func TestKillingRunLeavesNothingBehind(t *testing.T) {
	const script = `setsid sleep 1000 & sleep 1000 & kill -STOP $!; grep TracerPid /proc/$$/status | cut -f2; sleep 1000`
	for _, c := range []struct {
		signal   unix.Signal
		toTracer bool
	}{{unix.SIGKILL, false}, {unix.SIGTERM, false}, {unix.SIGKILL, true}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			cmd, next := newHome(t).start(script)
			pid, err := strconv.Atoi(next())
			require.NoError(t, err)
			if require.Greater(t, pid, 1); !c.toTracer {
				pid = cmd.Process.Pid
			}
			require.NoError(t, unix.Kill(pid, c.signal))
			assert.Error(t, cmd.Wait())
			assert.Empty(t, next(), "every process holds the pipe open until it ends")
		})
	}
}

func TestKillingAHuntLeavesNothingBehind(t *testing.T) {
	h := newHome(t)
	h.sh(0, "mkfifo -m 666 held")
	hunt := h.command(`exec tickproof hunt -- sh -c 'exec >held; setsid sleep 1000 & echo ready; sleep 1000'`)
	require.NoError(t, hunt.Start())
	h.sh(0, fmt.Sprintf("{ read line; kill -KILL %d; cat; } <held", hunt.Process.Pid))
	assert.Error(t, hunt.Wait())
}

func TestADaemonStaysUnderTheFaults(t *testing.T) {
	h := newHome(t)
	h.sh(0, "mkfifo -m 666 go year")
	_, stderr := h.sh(0, runLine("reset clock=wall", "sh", "-c", "setsid sh -c 'read line <go; date +%Y >year' <&- >&- 2>&- &"))
	assert.Contains(t, stderr, "the program has left processes running (1)")
	assert.Contains(t, stderr, "no fault has been in force at any read of a clock so far")
	year, _ := h.sh(0, "echo >go; cat year")
	assert.Equal(t, "1970\n", year)
}

// hunt requires an exit status of a hunt, and returns its JSON.
func (h home) hunt(status int, arguments string) (doc programHuntJSON) {
	h.Helper()
	stdout, _ := h.sh(status, "tickproof hunt --json "+arguments)
	require.NoError(h, json.Unmarshal([]byte(stdout), &doc))
	return doc
}

func TestAHuntGivesTheCommandThatRepeatsItsFinding(t *testing.T) {
	h := newHome(t)
	found := h.hunt(1, `--runs 200 --html page.html -- sh -c 'a=$(date +%s%N) b=$(date +%s%N); [ $b -ge $a ] || { echo backwards >&2; exit 5; }'`)
	assert.Equal(t, "exited with status 5", found.Failure)
	assert.Equal(t, []string{"backwards"}, found.LastLines)
	assert.FileExists(t, filepath.Join(h.dir, "page.html"))
	_, stderr := h.sh(5, found.Replay)
	assert.Equal(t, "backwards\n", stderr)

	cleared := h.hunt(0, "--runs 20 --parallel 2 -- date")
	assert.True(t, cleared.OK && cleared.Runs == 20 && cleared.Judged > 0, "%+v", cleared)
}
