//go:build linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withBugs returns a home that holds testdata/hunt.
func withBugs(t *testing.T) home {
	t.Helper()
	if !toolsRequired() {
		t.Skip("this is slow, and needs other languages; set TICKPROOF_REQUIRE_TOOLS=1")
	}
	h := newHome(t)
	require.NoError(t, os.CopyFS(h.dir, os.DirFS("testdata/hunt")))
	return h
}

func TestAHuntWithNoFlagsFindsEachBugAndClearsItsMend(t *testing.T) {
	h := withBugs(t)
	h.build("gcc -o bugs bugs.c")
	for bug, want := range map[string]string{
		"anniversary": "29 February", "record": "From 19 January 2038", "started": "milliseconds outgrow a signed", "token": `kind = "suspend"`,
	} {
		found := h.hunt(1, "-- ./bugs "+bug)
		assert.Contains(t, found.Scenario, want)
		h.sh(1, found.Replay)
		assert.Empty(t, h.hunt(0, "--runs 150 -- ./bugs "+bug+" mended").Failure)
	}
}

func TestAHuntFindsTheLongDayInPinoRoll(t *testing.T) {
	h := withBugs(t)
	h.build("npm install --ignore-scripts --no-audit --no-fund --prefix . broken@npm:pino-roll@2.1.0 mended@npm:pino-roll@2.2.0 && chmod -R a+rX .")
	stdout, _ := h.sh(1, "TZ=Europe/Berlin tickproof hunt -- node roll.js broken")
	assert.Contains(t, strings.Join(strings.Fields(stdout), " "), "That is a day of over 24 hours in the local zone")
	h.sh(1, stdout[strings.LastIndex(stdout, "  TZ="):])

	stdout, _ = h.sh(0, "TZ=Europe/Berlin tickproof hunt -- node roll.js mended")
	assert.NotContains(t, stdout, "fixed list", "the default budget covers it")
}

func TestAFindingRepeatsAtAnyPartOfASecond(t *testing.T) {
	h := newHome(t)
	const script = ` -- sh -c 'a=$(date +%s); sleep 0.05; test $(date +%s) -ge $a'`
	found := h.hunt(1, script)
	for _, fraction := range []string{"0", "5", "93", "96", "99"} {
		h.sh(1, fmt.Sprintf("tickproof run --inject %s --machine date=2030-01-01T00:00:00.%sZ%s", found.File, fraction, script))
	}
}

func TestAHuntStepsBetweenTwoWrites(t *testing.T) {
	h := newHome(t)
	found := h.hunt(1, "-- sh -c 'echo >a; sleep 0.02; echo >b; sleep 0.1; test b -nt a'")
	assert.Regexp(t, `by = "-.*\nevery = `, found.Scenario)
	h.sh(1, found.Replay)
}

func TestAGivenDateCanBeTheFinding(t *testing.T) {
	h := newHome(t)
	found := h.hunt(1, `--date +9y -- sh -c "test \$(date +%s) -lt $(($(date +%s) + 99999999))"`)
	assert.Contains(t, found.Scenario, "it fails on every date that was tried")
	h.sh(1, found.Replay)
	assert.Positive(t, h.hunt(0, "--date 2040-01-01 --faults calendar --runs 5 -- date").Judged)
}

func TestOneFlakeIsARemark(t *testing.T) {
	passed := newHome(t).hunt(0, `--runs 20 -- sh -c 'date >>runs; test $(wc -l <runs) -ne 9'`)
	assert.Equal(t, 1, passed.Chances)
	assert.Contains(t, passed.Summary[len(passed.Summary)-1].Text, "a little flaky")
}

func TestAHealthyRunThatNeverEndsNamesTheFlag(t *testing.T) {
	_, stderr := newHome(t).sh(2, "tickproof hunt --timeout 50ms -- sleep 100")
	assert.Contains(t, stderr, "raise --timeout")
}

func TestAHuntNeverOverwritesItsProgram(t *testing.T) {
	h := newHome(t)
	const script = "#!/bin/sh\na=$(date +%s); test $(date +%s) -ge $a\n"
	require.NoError(t, os.WriteFile(filepath.Join(h.dir, "check"), []byte(script), 0o777))
	for _, arguments := range []string{"-o check -- ./check", "-o check -- check", "--html check -- sh check", "-o check -- sh -c './check now'", "-o check --exec ./check"} {
		_, stderr := h.sh(2, "tickproof hunt --force "+arguments)
		assert.Contains(t, stderr, "check is the input", arguments)
	}
}

func TestAnInterruptLeavesNoDraft(t *testing.T) {
	h := newHome(t)
	drafts := func() []string {
		names, err := filepath.Glob(filepath.Join(h.dir, ".tickproof-*"))
		require.NoError(t, err)
		return names
	}
	for range 5 {
		cmd := h.command("exec tickproof replay healthy --html page.html")
		require.NoError(t, cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for len(ended) == 0 {
			if len(drafts()) > 0 {
				_ = cmd.Process.Signal(os.Interrupt) // it may have ended
			}
		}
		require.Empty(t, drafts())
	}
}

func TestAHuntThatSkipsIdleTimeAimsOverTheSimulatedLength(t *testing.T) {
	h := newHome(t)
	found := h.hunt(1, `--skip-idle -- sh -c 'sleep 1d; a=$(date +%s); sleep 10m; test $(date +%s) -ge $a'`)
	assert.Regexp(t, `by = "-1[01]m"`, found.Scenario)
	assert.Contains(t, found.Replay, "--skip-idle")
	h.sh(1, found.Replay)

	hung := h.hunt(1, `--skip-idle --timeout 5m -- sh -c 'end=$(($(date +%s) + 600)); while [ $(date +%s) -lt $end ]; do sleep 2m; done'`)
	assert.Contains(t, hung.Failure, "of simulated time")

	stdout, _ := h.sh(0, "tickproof hunt --runs 1 -- sh -c 'date; sleep 1; date'")
	assert.Contains(t, stdout, "--skip-idle")
}

func TestAHuntNamesTheMachine(t *testing.T) {
	h := newHome(t)
	const script = `for name in a b c; do tickproof run --name $name -- sh -c 'date +%s; date +%s' >$name; done; sort -nc b`
	require.NoError(t, os.WriteFile(filepath.Join(h.dir, "three.sh"), []byte(script), 0o644))
	found := h.hunt(1, "-- sh three.sh")
	assert.Equal(t, 1, strings.Count(found.Scenario, "[[fault]]"))
	assert.Contains(t, found.Scenario, `on = "b"`)
	assert.Contains(t, found.Summary[1].Text, "On b, the date went back")
	h.sh(1, found.Replay)
}

func BenchmarkHuntInDate(b *testing.B) {
	h := newHome(b)
	start := time.Now()
	stdout, _ := h.sh(0, fmt.Sprint("tickproof hunt --json --runs ", b.N+100, " -- date"))
	var doc programHuntJSON
	require.NoError(b, json.Unmarshal([]byte(stdout), &doc))
	b.ReportMetric(float64(doc.Runs)/time.Since(start).Seconds(), "scenarios/s")
	b.ReportMetric(0, "ns/op")
}
