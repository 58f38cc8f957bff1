package diagnose_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

// named returns the faults in a log whose rows have spaces between them.
func named(t *testing.T, frequency uint64, rows string) string {
	file := strings.Join(strings.Fields(rows), "\n") + "\n"
	return strings.Join(describe(analyseLog(t, bytes.NewBufferString(file), trace.Options{Frequency: frequency}).Scenario), "; ")
}

func TestStepsBackAreNamedHoweverSmall(t *testing.T) {
	for rows, want := range map[string]string{
		"tick,counter 1000,10000000 1000,10010000 1000,9990000 1000,10000000": "leap at=2ms by=-2ms",
		"tick,counter 1000,10000 1000,20000 1000,19999 1000,29999":            "leap at=2ms by=-100ns",
		"tick,counter 1000,0 1000,10000 1000,20000 1000,15000 1000,25000":     "leap at=3ms by=-500us",
		"tick,counter 1000,0 1000,10000 1000,20000 1000,15000 1000,40000":     "glitch at=3ms by=-1.5ms",
		"tick,counter 1000,0 1000,10000 999,20000 1000,30000":                 "leap clock=tick at=2ms by=-2ms",
		"tick,counter,tick_after 10,0,10 11,10000,9 12,20000,12":              "glitch clock=tick at=1ms by=-2ms call=2",
		"tick,counter,tick_after 10,0,10 11,10000,15 12,20000,12":             "glitch clock=tick at=1ms by=3ms call=2",
		"counter 0 10000 20000 5000 15000":                                    "leap at=2ms by=-1.5ms",
		"counter 0 10000 20000 90000000000 90000010000":                       "",
		"tick 10 20 30 25 35": "leap clock=tick at=20ms by=-5ms",
		"wall 1483228799.72 1483228799.82 1483228799.92 1483228799.02 1483228799.12":   "leap clock=wall at=200ms by=-900ms",
		"wall_ms,counter 0,0 10,100000 20,200000 19,300000 29,400000":                  "leap clock=wall at=30ms by=-1ms",
		"wall_ms,counter 0,0 10,100000 20,200000 30,199000 40,299000":                  "leap at=30ms by=-10.1ms",
		"wall_ms,tick,counter 0,0,0 1,0,10000 2,0,20000 1,0,30000 2,0,40000 3,0,50000": "leap clock=wall at=3ms by=-1ms",
	} {
		assert.Equal(t, want, named(t, 10_000_000, rows), rows)
	}
}

func TestAStepBackIsReproduced(t *testing.T) {
	log := bytes.NewBufferString("tick,counter\n1000,10000\n1000,20000\n1000,19990\n1000,29990\n")
	again := analyse(t, record(t, analyseLog(t, log, trace.Options{Frequency: 10_000_000}).Scenario, nil, 0))
	require.Len(t, again.Scenario.Faults, 1)
}

// hopping is a log of cores that are visited in turn, 1 ms apart.
func hopping(header string, offsets []int, from, step int) string {
	for i := range 12 {
		counter := 100 + i + offsets[i%len(offsets)]
		if i >= from {
			counter += step
		}
		header += fmt.Sprintf(" %d,%d,%d", counter*10_000, i%len(offsets), i)
	}
	return header
}

func TestStepsBackThatFollowTheCores(t *testing.T) {
	for _, third := range []string{"tick", "wall_ms", "row"} {
		header := "counter,core," + third
		assert.Regexp(t, `^migrate .*offsets=\[0s, -3ms\]$`, named(t, 1e7, hopping(header, []int{0, -3}, 0, 0)), third)
		assert.Regexp(t, `^migrate .*offsets=\[0s, 0s, 3ms, 0s\]$`, named(t, 1e7, hopping(header, []int{0, 0, 3, 0}, 0, 0)), third)
		assert.Regexp(t, `^leap at=\S+ by=-[45]ms$`, named(t, 1e7, hopping(header, []int{0, 0}, 6, -5)), third)
		assert.Regexp(t, `^leap at=\S+ by=-[12]ms$`, named(t, 1e7, hopping(header, []int{0, 0, 0}, 7, -2)), third)
		assert.Empty(t, named(t, 1e7, hopping(header, []int{0, 0, 0}, 0, 0)), third)
	}
}

func TestSizesThatTheRowsGiveExactly(t *testing.T) {
	for rows, want := range map[string]string{
		"tick,counter 1000,1000000000 1001,1001000000 962,1002000000 963,1003000000": "leap clock=tick at=2ms by=-40ms",
		"tick,counter 1000,1000000000 1100,1100000000 1200,1200000000 " +
			"1300,-9223011998700000000 1400,-9223011998600000000 1500,-9223011998500000000": "leap at=300ms by=-106747d19h46m40s",
		"tick64,counter 4000000000000,0 4000000000100,100000000 200,200000000 300,300000000":         "leap clock=tick at=200ms by=-46296d7h6m40s",
		"tick,counter 0,0 100,100000000 105,4792123456 205,4892123456":                               "leap at=105ms by=4.687123456s",
		"tick,counter 0,0 100,100000000 200,1200000000 300,2300000000 400,2400000000":                "leap at=200ms by=1s; leap at=300ms by=1s",
		"tick,counter 0,0 100,100000000 200,150000000 300,200000000 400,300000000":                   "leap at=200ms by=-50ms; leap at=300ms by=-50ms",
		"tick,counter 0,0 1,1000000 2,1002000000 3,1003000000 4,3004000000 5,3005000000":             "leap at=2ms by=1s; leap at=4ms by=2s",
		"tick,counter 0,0 100,100000000 200,300000000 300,500000000 400,700000000 500,800000000":     "rate at=100ms for=300ms factor=2",
		"tick,counter 0,0 100,100000000 200,1200000000 300,2300000000 400,2400000000 500,9500000000": "leap at=200ms by=1s; leap at=300ms by=1s; leap at=500ms by=7s",
	} {
		assert.Equal(t, want, named(t, 1e9, rows), rows)
	}
}

func TestFaultsOfTheWallClock(t *testing.T) {
	for rows, want := range map[string]string{
		"realtime,monotonic 1483228799.720,51238.200 1483228799.820,51238.300 1483228799.920,51238.400 " +
			"1483228799.020,51238.500 1483228799.120,51238.600 1483228799.220,51238.700": "leap clock=wall at=300ms by=-1s",
		"real_sec,real_nsec,mono_sec,mono_nsec 1600000000,400000000,300,900000000 1600003000,300000000,320,500000000": "leap clock=wall at=19.6s by=49m40.3s",

		"wall_ms,tick 0,0 100,100 5200,200 5300,300":                    "leap clock=wall at=200ms by=5s",
		"wall_ms,mono_ms 0,0 100,100 5200,200 5300,300 400,400 500,500": "leap clock=wall at=200ms by=5s for=200ms",
		"wall_ms,mono_ms 0,0 100,100 100,200 100,300 100,400 200,500":   "stall clock=wall at=100ms for=300ms",
		"wall_ms,mono_ms 0,0 100,100 200,100 300,100 400,100 500,200":   "stall at=100ms for=300ms",

		// A program may be held up between its two reads, most of all the first time.
		"wall_ms,mono_ms 0,0 100,100 200,900 1000,1000 1100,1100": "",
		"wall_ms,mono_ms 0,60 160,160 260,260":                    "",
	} {
		assert.Equal(t, want, named(t, 0, rows), rows)
	}
}

// threeClocks simulates s into a trace that has the wall clock too.
func threeClocks(t require.TestingT, s scenario.Scenario, noCounter, noTick bool) *bytes.Buffer {
	fake, src, err := s.Build()
	require.NoError(t, err)
	var file bytes.Buffer
	h := trace.Header{Frequency: src.Frequency(), Traits: src.Traits(), NoCounter: noCounter, NoTick: noTick, WallStep: src.Traits().TickStep}
	w, err := trace.NewWriter(&file, h)
	require.NoError(t, err)
	take := func() {
		src.BeginRead()
		require.NoError(t, w.Write(trace.Sample{Tick: src.TickCount(), Counter: src.Counter(), Wall: src.Date(), TickAfter: src.TickCount(), Core: trace.NoCore}))
	}
	take()
	for step := range s.Steps(fake.Now) {
		fake.Advance(step.At - fake.Now())
		take()
	}
	require.NoError(t, w.Flush())
	return &file
}

func TestThreeClocksShowWhichLied(t *testing.T) {
	for line, want := range map[string]string{
		"leap clock=wall at=20ms by=-1s":                            "",
		"leap clock=wall at=20ms by=55d for=30ms":                   "leap clock=wall at=20ms by=55d; leap clock=wall at=50ms by=-55d",
		"rate clock=wall at=20ms for=50ms factor=1.083":             "",
		"stall clock=wall at=20ms for=50ms":                         "",
		"leap at=20ms by=1s":                                        "",
		"rate at=20ms for=50ms factor=2":                            "",
		"leap clock=tick at=20ms by=1s":                             "",
		"leap clock=tick at=20ms by=-1s":                            "",
		"leap clock=tick at=20ms by=1s for=30ms":                    "",
		"rate clock=tick at=20ms for=50ms factor=1.25":              "",
		"stall clock=tick at=20ms for=50ms":                         "",
		"suspend at=20ms for=1h counter_stops=true tick_stops=true": "leap clock=wall at=20ms by=1h",
	} {
		s, err := scenario.ParseLine(line)
		require.NoError(t, err)
		_, end := s.Faults[0].Span()
		s.Machine, s.Reads = source.Machine{TickPeriod: us}, scenario.Reads{For: 100 * ms}
		if strings.HasPrefix(line, "suspend") {
			s.Reads = scenario.Reads{At: []time.Duration{10 * ms, end, end + 10*ms}}
		}
		if want == "" {
			want = line
		}
		assert.Equal(t, []string{want}, []string{strings.Join(describe(analyse(t, threeClocks(t, s, false, false)).Scenario), "; ")})
	}
}

// Whichever other clocks a log has, a fault of its wall clock is that and no more.
func TestWallFaultsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := drawBench(t)
		b.least, b.blur, b.Reads.For = 2*b.least, 2*b.blur, 2*b.Reads.For
		var want []faults.Fault
		for range rapid.IntRange(0, 2).Draw(t, "faults") {
			switch f := b.addFault(t, "leap", "stall", "rate").(type) {
			case faults.Leap:
				f.Clock = faults.Wall
				want = append(want, f)
			case faults.Stall:
				f.Clock = faults.Wall
				want = append(want, f)
			case faults.Rate:
				f.Clock = faults.Wall
				want = append(want, f)
			}
		}
		b.Faults = append([]faults.Fault{}, want...)
		b.addDrift(t)
		lacks := oneOf(t, "lacks", faults.Counter, faults.Tick, faults.Wall)
		found := analyse(t, threeClocks(t, b.Scenario, lacks == faults.Counter, lacks == faults.Tick)).Scenario
		got := harmful(found)
		require.Len(t, got, len(want), "%s\ncame back as %q", b.Marshal(), describe(found))
		for i := range want {
			require.Contains(t, scenario.Describe(got[i]), "clock=wall")
			b.requireClose(t, want[i], got[i])
		}
	})
}

func TestTheScenarioStartsOnTheLogsDate(t *testing.T) {
	r := analyseLog(t, bytes.NewBufferString("wall,nanoTime\n2038-01-19T03:14:07Z,-5\n"), trace.Options{})
	assert.Equal(t, source.Machine{Frequency: 1e9, CounterBits: 64, Date: time.Unix(1<<31-1, 0).UTC()}, r.Scenario.Machine)
}
