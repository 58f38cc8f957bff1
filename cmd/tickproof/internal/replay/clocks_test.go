package replay

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

func glances(t *testing.T, in Input) (all []Glance) {
	require.NoError(t, in.Watch(func(g Glance) { all = append(all, g) }))
	return all
}

// withFaults is 10 s of reads, 100 ms apart, of a machine whose clocks are all fine.
func withFaults(t *testing.T, lines string) Input {
	s := scenario.Scenario{
		Machine: source.Machine{Frequency: 1e9, TickPeriod: time.Millisecond, Uptime: time.Hour},
		Reads:   scenario.Reads{Every: 100 * time.Millisecond, For: 10 * time.Second},
	}
	for line := range strings.SplitSeq(lines, ";") {
		one, err := scenario.ParseLine(line)
		require.NoError(t, err)
		s.Faults = append(s.Faults, one.Faults...)
	}
	return Input{Scenario: s}
}

var columns = map[string]faults.Clock{"tick_ms": faults.Tick, "mono_ms": faults.Counter, "wall_ms": faults.Wall}

// logOf opens a log of what some clocks showed.
func logOf(t *testing.T, head string, shown []Glance) Input {
	log := head
	for _, g := range shown {
		var cells []string
		for name := range strings.SplitSeq(head, ",") {
			cells = append(cells, strconv.FormatInt((time.Hour+g.At+g.Ahead[columns[name]]).Milliseconds(), 10))
		}
		log += "\n" + strings.Join(cells, ",")
	}
	return openLog(t, log)
}

func openLog(t *testing.T, log string) Input {
	path := filepath.Join(t.TempDir(), "clocks.log")
	require.NoError(t, os.WriteFile(path, []byte(log+"\n"), 0o600))
	in, err := Open(path, trace.Options{})
	require.NoError(t, err)
	return in
}

func TestAScenarioShowsEachClock(t *testing.T) {
	const vast = -106747 * 24 * time.Hour
	for lines, want := range map[string]ByClock{
		"leap clock=wall at=5s by=-1s":                              {faults.Wall: -time.Second},
		"stall clock=tick at=1s for=2s; leap at=5s by=3s":           {faults.Tick: -2 * time.Second, faults.Counter: 3 * time.Second},
		"leap at=5s by=-106747d":                                    {faults.Counter: vast},
		"wrap clock=tick at=2s; leap clock=wall at=1s by=1h for=1s": {},
	} {
		all := glances(t, withFaults(t, lines))
		assert.Equal(t, want, all[len(all)-1].Ahead, lines)
	}
}

func TestALogIsShownAsItsMachineWas(t *testing.T) {
	for _, c := range []struct{ head, faults string }{
		{"wall_ms,mono_ms", "leap clock=wall at=5s by=-1s"},
		{"wall_ms,mono_ms", "leap at=5s by=-2s"},
		{"wall_ms,mono_ms", "leap clock=wall at=2s by=1h; leap at=5s by=-2s; leap clock=wall at=7s by=-3s"},
		{"wall_ms,mono_ms", "stall at=2s for=3s"},
		{"tick_ms,mono_ms", "leap at=5s by=-106747d"},
		{"tick_ms,mono_ms", "stall clock=tick at=2s for=3s; leap at=8s by=4s"},
		{"tick_ms,mono_ms", "late-ticks at=2s for=3s"},
		{"tick_ms,mono_ms", "leap clock=tick at=2s by=-30s"},
		{"tick_ms,mono_ms", "glitch clock=tick at=2s by=-9s reads=2"},
		{"tick_ms,mono_ms", "glitch clock=tick at=2s by=9s"},
		{"tick_ms,mono_ms,wall_ms", "leap clock=tick at=2s by=9s"},
	} {
		truth := glances(t, withFaults(t, c.faults))
		in := logOf(t, c.head, truth)
		shown := glances(t, in)
		require.Len(t, shown, len(truth))
		for i, g := range shown {
			require.Equal(t, truth[i].At, g.At, c)
			for _, clock := range in.Clocks() {
				require.Equal(t, truth[i].Ahead[clock], g.Ahead[clock], c)
			}
		}
	}
}

func TestALoneClockShowsItsStepsBack(t *testing.T) {
	in := logOf(t, "wall_ms", glances(t, withFaults(t, "leap clock=wall at=2s by=-1s; leap clock=wall at=7s by=-1m")))
	assert.Equal(t, []faults.Fault{
		faults.Leap{Clock: faults.Wall, At: 1900 * time.Millisecond, By: -900 * time.Millisecond},
		faults.Leap{Clock: faults.Wall, At: 6800 * time.Millisecond, By: -59900 * time.Millisecond},
	}, shownSteps(t, in))
	assert.Equal(t, in.Scenario.Faults, shownSteps(t, in))

	spike := logOf(t, "wall_ms", glances(t, withFaults(t, "leap clock=wall at=2s by=1m for=100ms")))
	assert.Equal(t, spike.Scenario.Faults, shownSteps(t, spike))
}

func TestAStepThatALogTellsOfIsShownAsItIsNamed(t *testing.T) {
	in := openLog(t, `2025-03-02 10:00:00 box cron[7]: started
2025-03-02 10:00:04 box cron[7]: idle
2025-03-02 10:10:07 box chronyd[9]: System clock was stepped by 600.500000 seconds
2025-03-02 10:10:09 box cron[7]: idle`)
	assert.Equal(t, []faults.Fault{faults.Leap{Clock: faults.Wall, At: 6500 * time.Millisecond, By: 600500 * time.Millisecond}}, shownSteps(t, in))
	assert.Equal(t, in.Scenario.Faults, shownSteps(t, in))
}

// shownSteps returns each change in how far the wall clock is ahead.
func shownSteps(t *testing.T, in Input) (steps []faults.Fault) {
	var ahead time.Duration
	for _, g := range glances(t, in) {
		if g.Ahead[faults.Wall] != ahead {
			steps = append(steps, faults.Leap{Clock: faults.Wall, At: g.At, By: g.Ahead[faults.Wall] - ahead})
		}
		ahead = g.Ahead[faults.Wall]
	}
	return steps
}

func TestReadingsAreTimedAsTheFaultsAre(t *testing.T) {
	in := logOf(t, "wall_ms,mono_ms", glances(t, withFaults(t, "leap at=5s by=-2s")))
	naive, _ := verify.Builtin("naive")
	timeline := in.NewTimeline()
	verdict, err := in.Follow(naive, timeline.Observe)
	require.NoError(t, err)

	broken := verdict.Result(verify.Monotonic).Reading
	assert.Equal(t, 5*time.Second, broken.Call)
	assert.Equal(t, -2*time.Second, broken.Error)
	assert.Equal(t, 2*time.Second, verdict.WorstError)
	assert.Equal(t, []Conduct{
		{Reads: 50},
		{Reads: 51, WorstError: -2 * time.Second, LastError: -2 * time.Second, BackStep: 1900 * time.Millisecond},
	}, timeline.Conduct)
}
