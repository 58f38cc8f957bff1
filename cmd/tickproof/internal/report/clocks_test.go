package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

// replayed takes the counter alone through a log of 201 rows.
func replayed(t *testing.T, head string, row func(i int64) string) Case {
	lines := []string{head}
	for i := range int64(201) {
		lines = append(lines, row(i))
	}
	path := filepath.Join(t.TempDir(), "log.csv")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	input, err := replay.Open(path, trace.Options{})
	require.NoError(t, err)

	naive, _ := verify.Builtin("naive")
	run := Run{Timer: "naive", Curve: new(Curve)}
	run.Verdict, err = input.Follow(naive, run.Curve.Observe)
	require.NoError(t, err)
	return Case{Scenario: input.Scenario, Reference: input.Trace.Reference(), Clocks: WatchClocks(input), Runs: []Run{run}}
}

// stepped has a row every 50 ms from 23:59:55, and a step of each clock at 5 s.
func stepped(t *testing.T, wall, counter time.Duration) Case {
	return replayed(t, "wall_ms,mono_ns", func(i int64) string {
		after := min(i/100, 1)
		return fmt.Sprint(1483228795000+50*i+after*wall.Milliseconds(), ",", 9e12+50e6*i+after*int64(counter))
	})
}

func TestAScenarioHasAChartOfClocksOnlyIfTheCounterIsNotEnough(t *testing.T) {
	for name, want := range map[string]bool{"healthy": false, "q274323": false, "leap-second": true, "lost-ticks": true, "slew": true} {
		s, found := scenario.Named(name)
		require.True(t, found, name)
		assert.Equal(t, want, WatchClocks(replay.Input{Scenario: s}).Charted, name)
	}
}

func TestAPageSaysTheTimeOfDay(t *testing.T) {
	page := string(render(t, "", stepped(t, -time.Second, 0)))
	assert.Regexp(t, `the date went back 1 s at 5 s into the run \(after 31 Dec 23:59:59.95\)`, page)
	assert.Regexp(t, "The wall clock began at 31 Dec 23:59:55.", page)

	alone := replayed(t, "wall_ms", func(i int64) string { return fmt.Sprint(1483228795000 + 50*i - min(i/100, 1)*1000) })
	assert.Regexp(t, `went back 950 ms at 4.95 s into the run \(after 31 Dec 23:59:59.95\)`, string(render(t, "", alone)))
}

func TestAClockThatALogLacksIsNotDrawn(t *testing.T) {
	c := replayed(t, "wall_ms", func(i int64) string { return fmt.Sprint(1483228795000 + 50*i) })
	assert.Empty(t, c.Clocks.Counter.points)
	assert.Empty(t, c.Clocks.Tick.points)
	assert.Len(t, c.Clocks.Wall.points, 201)
}

// assertDropsHalfway checks that a line is in the top of the clocks' chart only for the first half.
func assertDropsHalfway(t *testing.T, b *browser, colour string) {
	t.Helper()
	high := b.ink(".clocks", colour, 0.2)
	require.NotEmpty(t, high)
	assert.InDelta(t, 0, high[0], 0.01)
	assert.InDelta(t, 0.5, high[len(high)-1], 0.01)
	assert.Greater(t, len(b.ink(".clocks", colour, 1)), len(high)*3/2)
}

func testLeapSecond(t *testing.T, b *browser) {
	b.visit(t, render(t, "log", stepped(t, -time.Second, 0)), func() {
		assertDropsHalfway(t, b, "wall")
		assert.Equal(t, "time 4.95s read 100 counter 0 wall clock 0 it showed 31 Dec 23:59:59.95", b.hover(0.495, 0.05))
		assert.Equal(t, "time 5s read 101 counter 0 wall clock -1s it showed 31 Dec 23:59:59", b.hover(0.5, 0.95))
	})

	s := named("scenario", faults.Leap{Clock: faults.Wall, At: 2 * time.Second, By: -time.Second})
	s.Machine.Date, s.Reads.For = time.Date(1969, 12, 31, 23, 59, 58, 250e6, time.UTC), 4*time.Second
	b.visit(t, render(t, "scenario", simulate(t, s, "tickproof")), func() {
		assertDropsHalfway(t, b, "wall")
		b.click(".clocks .plot")
		b.press("End")
		assert.Regexp(t, "wall clock -1s it showed 1 Jan 00:00:01.25$", b.tip())
	})
}

func testStepsBack(t *testing.T, b *browser) {
	b.visit(t, render(t, "counter", stepped(t, 0, -2*time.Second)), func() {
		assert.Equal(t, "time 5s read 101 counter -2s wall clock 0 it showed 1 Jan 00:00:00", b.hover(0.5, 0.95))
		assertAt(t, 0.5, b.ink(".figures figure", "broken", 1))
	})
	vast := replayed(t, "tick,counter_ns", func(i int64) string { return fmt.Sprint(50*i, ",", 50e6*i-min(i/100, 1)*9223e15) })
	b.visit(t, render(t, "vast", vast), func() {
		assert.Equal(t, "time 5s read 101 counter -292.5y tick 0", b.hover(0.5, 0.95))
	})
}
