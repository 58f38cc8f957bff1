//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withPrograms returns a home that holds testdata/programs.
func withPrograms(tb testing.TB) home {
	tb.Helper()
	if _, isTest := tb.(*testing.T); isTest && !toolsRequired() {
		tb.Skip("this is slow, and needs other languages; set TICKPROOF_REQUIRE_TOOLS=1")
	}
	h := newHome(tb)
	require.NoError(tb, os.CopyFS(h.dir, os.DirFS("testdata/programs")))
	return h
}

// build runs a line of shell as the tests' own user, who has the compilers' caches.
func (h home) build(line string) {
	cmd := exec.CommandContext(h.Context(), "sh", "-c", line)
	cmd.Dir = h.dir
	output, err := cmd.CombinedOutput()
	require.NoError(h, err, "%s\n%s", line, output)
}

func TestProgramsInEachLanguageSeeTheDateStepAndWaitTheRightTime(t *testing.T) {
	for name, c := range map[string]struct{ build, run string }{
		"C":        {"gcc -pthread -o steps steps.c", "./steps"},
		"static C": {"gcc -pthread -static -o steps steps.c", "./steps"},
		"Go":       {"go build -o steps steps.go", "./steps"},
		"Python":   {"", "python3 steps.py"},
		"Node":     {"", "node steps.js"},
		"Java":     {"javac Steps.java", "java -XX:-UsePerfData Steps"},
	} {
		t.Run(name, func(t *testing.T) {
			h := withPrograms(t)
			h.build(c.build)
			for _, by := range []time.Duration{-time.Hour, 20 * 365 * 24 * time.Hour} {
				stdout, stderr := h.sh(0, runLine(fmt.Sprint("leap clock=wall read=3000 by=", by), strings.Fields(c.run)...))
				var step, slept, waited int64
				_, err := fmt.Sscan(stdout, &step, &slept, &waited)
				require.NoError(t, err, stdout)
				assert.Empty(t, stderr)
				assert.InDelta(t, by.Seconds(), step, 60)
				// A wait by the wrong clock would take no time, or years. The rest is for a busy machine.
				assert.True(t, min(slept, waited) >= 190 && max(slept, waited) < 30_000, "it slept %d ms and waited %d", slept, waited)
			}

			// A sleep that kept real time would measure 10 s.
			stdout, _ := h.sh(0, "tickproof run --inject 'leap clock=wall read=3000 by=1h' --inject 'rate factor=50' "+c.run)
			var step, slept int64
			_, err := fmt.Sscan(stdout, &step, &slept)
			require.NoError(t, err, stdout)
			assert.True(t, slept >= 190 && slept < 10_000, "it slept %d ms", slept)
		})
	}
}

func TestAHuntTellsTwoStopwatchesApart(t *testing.T) {
	h := withPrograms(t)
	h.build("gcc -DCLOCK=CLOCK_REALTIME -o by-date stopwatch.c && gcc -DCLOCK=CLOCK_MONOTONIC -o by-counter stopwatch.c")
	found := h.hunt(1, "-- ./by-date")
	assert.Contains(t, found.Scenario, "read = 2")
	h.sh(1, found.Replay)
	assert.True(t, h.hunt(0, "-- ./by-counter").OK)
	assert.Contains(t, h.hunt(1, "--faults counter -- ./by-counter").Scenario, "[[fault]]")
}

func TestAHuntFindsAWaitThatAStepMakesEndless(t *testing.T) {
	h := withPrograms(t)
	h.build("gcc -pthread -o timedwait timedwait.c")
	found := h.hunt(1, "--runs 500 -- ./timedwait")
	assert.True(t, found.Hung)
	assert.Contains(t, found.Scenario, `by = "-1h`)
}

func TestGoTestExec(t *testing.T) {
	h := withPrograms(t)
	stdout, _ := h.sh(0, `GOCACHE=$HOME/cache CGO_ENABLED=0 go test -vet=off -v -exec "tickproof run --inject 'reset clock=wall' --" year_test.go`)
	assert.Contains(t, stdout, "the year is 1970")
}

func TestRedisLosesAKeyEarlyWhenTheDateLeaps(t *testing.T) {
	// Nobody knows when the key will be set, so the leap repeats. One that is over by then does no harm.
	for inject, want := range map[string]string{"leap clock=wall every=100ms by=2h": "0", "leap clock=wall by=2h": "1"} {
		h := withPrograms(t)
		server := h.command("exec " + runLine(inject, "redis-server", "--port", "0", "--unixsocket", filepath.Join(h.dir, "socket"), "--save", ""))
		require.NoError(t, server.Start())
		stdout, _ := h.sh(0, `cli() { redis-cli -s socket "$@"; }
			until cli ping >/dev/null 2>&1; do sleep 0.05; done
			cli set key value ex 3600; sleep 0.5; cli exists key; cli shutdown`)
		assert.Equal(t, "OK\n"+want+"\n", stdout, inject)
		assert.NoError(t, server.Wait())
	}
}

func TestNoChildKeepsTheRealClocksInSilence(t *testing.T) {
	h := withPrograms(t)
	h.build("gcc -m32 -static -nostdlib -o exit32 exit32.s && gcc -o sealed sealed.c")
	_, stderr := h.sh(0, runLine(anHourBack, "sh", "-c", "./exit32; ./sealed"))
	assert.Contains(t, stderr, "exit32 keeps the real clocks: it is a 32-bit program")
	assert.Contains(t, stderr, "sealed keeps the real clocks")
	assert.False(t, h.hunt(2, "--runs 10 -- sh -c 'date; ./exit32'").OK)
	assert.False(t, h.hunt(2, "--runs 10 -- unshare --user --map-root-user --time --fork date").OK)

	// A daemon's child is not killed for escaping, though tickproof has had its last word.
	h.sh(0, "mkfifo -m 666 go status")
	h.sh(0, runLine(anHourBack, "sh", "-c", "(read line <go; ./exit32; echo $? >status) <&- >&- 2>log &"))
	stdout, _ := h.sh(0, "echo >go; cat status log")
	assert.Regexp(t, "^0\ntickproof: .*exit32 keeps the real clocks", stdout)

	if os.Getuid() == 0 { // or there is no other user to make it for
		h.build("cp /bin/date set-uid && chmod u+s set-uid")
		stdout, stderr := h.sh(0, runLine("reset clock=wall", "sh", "-c", "./set-uid +%Y"))
		assert.Equal(t, "1970\n", stdout)
		assert.Contains(t, stderr, "set-uid is set-uid or set-gid: it runs under the faults, but without those privileges")
	}
}

func TestFilesAreNewIn2038(t *testing.T) {
	h := withPrograms(t)
	stdout, stderr := h.sh(0, `mkdir tree; tickproof run --date 2038-02-01 -- sh -ec '
		cd tree; printf "copy: new\n\tcp new copy\n" >Makefile; touch new
		find . -name new -mmin -1; make --silent; make; tar cf ../tree.tar .; tar xf ../tree.tar; date -r new +%Y'`)
	assert.Equal(t, "./new\nmake: 'copy' is up to date.\n2038\n", stdout)
	assert.Empty(t, stderr)
}

func TestAHuntJudgesProgramsByTheirFiles(t *testing.T) {
	h := withPrograms(t)
	found := h.hunt(1, "-- sh stale.sh")
	assert.Contains(t, found.Scenario, `by = "-`)
	h.sh(1, found.Replay)
	assert.True(t, h.hunt(0, "--runs 60 -- /usr/bin/python3 fresh.py").OK)
}

func TestRunAsTheFirstProcessOfAContainer(t *testing.T) {
	h := withPrograms(t)
	h.build("gcc -o reap reap.c")
	const container = "unshare --user --map-root-user --pid --fork --mount-proc "
	h.sh(7, container+runLine(anHourBack, "./reap"))
	stdout, _ := h.sh(128+15, container+runLine("reset clock=wall", "sh", "-c", "date +%Y; kill -TERM 1; exec sleep 100"))
	assert.Equal(t, "1970\n", stdout)
}

func TestARedisKeyExpiresInSkippedTime(t *testing.T) {
	stdout, _ := withPrograms(t).sh(0, `tickproof run --skip-idle -- sh -c '
		redis-server --port 0 --unixsocket socket --save "" --hz 1 >/dev/null &
		cli() { redis-cli -s socket "$@"; }
		until cli ping >/dev/null 2>&1; do sleep 1; done
		cli set key value ex 3600; sleep 59m; cli exists key; sleep 2m; cli exists key; cli shutdown; wait'`)
	assert.Equal(t, "OK\n1\n0\n", stdout)
}

// Each program ends by waiting for a day, to show that skips do go on.
func TestNoSkipOvertakesTheKernelsOwnWork(t *testing.T) {
	for _, program := range []string{"terminal.py", "disk.py"} {
		_, stderr := withPrograms(t).sh(0, "tickproof run --skip-idle -- python3 "+program)
		assert.Empty(t, stderr, program)
	}
}

func (h home) buildCronDay() {
	libraries, err := filepath.Abs("../../examples/libraries")
	require.NoError(h, err)
	h.build(shellquote.Join("go", "build", "-C", libraries, "-buildvcs=false", "-o", h.dir, "./cronday"))
}

func TestACronJobRuns288TimesInASkippedDay(t *testing.T) {
	h := withPrograms(t)
	h.buildCronDay()
	stdout, _ := h.sh(0, "tickproof run --skip-idle --date '2028-02-28 12:02' -- ./cronday")
	assert.Equal(t, "288\n", stdout)
}

func TestEveryThreadOfACrowdIsServed(t *testing.T) {
	h := withPrograms(t)
	h.build("gcc -pthread -o many many.c")
	h.sh(0, runLine(anHourBack, "./many", "threads", "2000"))
}
