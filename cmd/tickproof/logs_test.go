//go:build unix || windows

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/sim"
)

// programLogs are logs of a wall clock and a monotonic one, by what went wrong.
// Each starts at 1483228799 and has its fault within 400 ms.
var programLogs = map[string]string{
	"nothing":        "realtime,monotonic\n1483228799.0,5.0\n1483228799.1,5.1\n1483228799.2,5.2\n1483228799.3,5.3\n",
	"a step back":    "realtime,monotonic\n1483228799.0,5.0\n1483228799.1,5.1\n1483225199.2,5.2\n1483225199.3,5.3\n",
	"a suspend":      "realtime,monotonic\n1483228799.0,5.0\n1483228799.1,5.1\n1483232399.2,5.2\n1483232399.3,5.3\n",
	"one wrong date": "realtime,monotonic\n1483228799.0,5.0\n1483228799.1,5.1\n1583228799.2,5.2\n1483228799.3,5.3\n",
	"a slew":         "wall_ms,mono_ms\n1483228799000,0\n1483228799150,100\n1483228799300,200\n1483228799450,300\n1483228799600,400\n",
	"a stopped date": "wall_ms,mono_ms\n1483228799000,0\n1483228799000,100\n1483228799000,200\n1483228799000,300\n",
	"a late counter": "wall_ms,mono_ms\n1483228799000,0\n1483228799100,0\n1483228799200,0\n1483228799300,0\n1483228799400,400\n",
	"a counter that steps back": "currentTimeMillis,nanoTime\n1483228799000,1000000000000000000\n1483228799100,1000000000100000000\n" +
		"1483228799200,1000000000099999999\n",
}

// saveFaults does what a user would to make a scenario of a log, and returns its text.
func saveFaults(t *testing.T, log string) []byte {
	from, to := filepath.Join(t.TempDir(), "clocks.log"), filepath.Join(t.TempDir(), "clocks.toml")
	require.NoError(t, os.WriteFile(from, []byte(log), 0o600))
	output, status := execute(t, shellquote.Join("replay", from, "-o", to))
	require.Zero(t, status, output)
	saved, err := os.ReadFile(to)
	require.NoError(t, err)
	return saved
}

func TestTheFirstExampleOfTheTracesPage(t *testing.T) {
	page, err := os.ReadFile("../../docs/traces.md")
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)```text\n(.*?)```.*?\\$ (.*?)\ntickproof: (.*?)\n\\.\\.\\.\n(.*?)\n").FindStringSubmatch(string(page))
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("clocks.log", []byte(example[1]), 0o600))
	doc := decode[replayJSON](t, example[2])
	assert.Equal(t, example[3], strings.Join(doc.Warnings, "\n"))
	assert.Equal(t, example[4], doc.Summary[0].Text)
}

func TestRowsFarApartSayWhatTheyCouldHide(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("hourly.csv", []byte("wall,mono\n1483228799.0,5.0\n1483232399.0,3605.0\n1483235998.0,7205.0\n"), 0o600))
	assert.Contains(t, decode[replayJSON](t, "replay hourly.csv").Summary[1].Text, "a step of under 14.4s may have passed for drift")
}

func TestFromALogToAFailingTest(t *testing.T) {
	for fault, log := range programLogs {
		s, err := scenario.Parse(bytes.NewReader(saveFaults(t, log)), fault)
		require.NoError(t, err)
		synctest.Test(t, func(t *testing.T) {
			clock, err := sim.NewClock(s)
			require.NoError(t, err, fault)

			// The code under test takes the date and the monotonic reading to keep step.
			start, keptStep := clock.Now(), true
			for range 50 {
				time.Sleep(10 * time.Millisecond)
				now := clock.Now()
				keptStep = keptStep && now.Round(0).Sub(start.Round(0)) == now.Sub(start)
			}
			assert.EqualValues(t, 1483228799, start.Unix(), fault)
			assert.Equal(t, fault == "nothing", keptStep, fault)
		})
	}
}
