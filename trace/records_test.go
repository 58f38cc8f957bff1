package trace_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/trace"
)

func TestASampleNeverMixesRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SampledFrom([]struct{ header, record, lost string }{
			{"wall,mono\n", "%s,%s\n", ""},
			{"wall mono\n", "%s %s\n", "NaN"},
			{"", `{"wall": %s, "mono": %s}` + "\n", "null"},
			{"", "{\n \"wall\": %s,\n \"mono\": %s\n}\n", "null"},
			{"", "realtime=%s monotonic=%s\n", "?"},
		}).Draw(t, "shape")
		text, whole, lacking := shape.header, 0, 0
		for i, lost := range append([]int{-1}, rapid.SliceOf(rapid.IntRange(-2, 1)).Draw(t, "lost")...) {
			values := []any{fmt.Sprintf("%d.5", 1700000000+i), fmt.Sprintf("%d.5", i)}
			if lost >= 0 {
				values[lost] = shape.lost
				lacking++
			} else {
				whole++
			}
			text += fmt.Sprintf(shape.record, values...)
		}
		if strings.Contains(shape.record, "{\n") && lacking > whole {
			t.Skip("clocks on separate lines are one record only if they mostly come together")
		}
		got := mustRead(t, text, trace.Options{})
		require.Len(t, got.samples, whole)
		for _, s := range got.samples {
			require.Equal(t, time.Unix(1700000000, int64(s.Counter)).UTC(), s.Wall)
		}
		require.Len(t, got.warnings, 1+min(lacking, 1))
		if lacking > 0 {
			require.Contains(t, got.warnings[1], fmt.Sprintf("lacks a clock is passed over (%d in all)", lacking))
		}
	})
}

func TestARecordThatIsPassedOverHidesNoStepBack(t *testing.T) {
	for _, shape := range []struct{ header, whole, lacking string }{
		{"", "2025-04-19T20:%sZ beat monotonic=%s\n", "2025-04-19T20:%sZ request\n"},
		{"", `{"time":"2025-04-19T20:%sZ","mono":%s}` + "\n", `{"time":"2025-04-19T20:%sZ"}` + "\n"},
		{"wall,mono_s\n", "2025-04-19T20:%sZ,%s\n", "2025-04-19T20:%sZ,\n"},
	} {
		for rest, hidden := range map[string]bool{
			"10:21|09:52":                  true,
			"10:21|09:52|10:23|10:30 30.0": true,
			"10:21|09:52|10:00 30.0":       false, // which shows it
			"10:21|10:22|10:30 30.0":       false,
		} {
			log := shape.header
			for record := range strings.SplitSeq("10:00 0.0|10:10 10.0|10:20 20.0|"+rest, "|") {
				if date, counter, whole := strings.Cut(record, " "); whole {
					log += fmt.Sprintf(shape.whole, date, counter)
				} else {
					log += fmt.Sprintf(shape.lacking, date)
				}
			}
			if _, err := readAll(strings.NewReader(log), trace.Options{}); !hidden {
				assert.NoError(t, err, log)
			} else {
				assert.ErrorContains(t, err, "the date goes back 29s in a record that lacks", log)
				assert.ErrorContains(t, err, `give Options.CounterColumn as "none"`, log)
				mustRead(t, log, trace.Options{CounterColumn: "none"})
			}
		}
	}
}

func TestTheFirstRowMayLackAClock(t *testing.T) {
	got := mustRead(t, "date,time,mono_s\n2016-12-31,23:59:58,n/a\n2016-12-31,23:59:59.72,5\n", trace.Options{})
	assert.Equal(t, []trace.Sample{{Wall: leapSecond, Counter: 5e9, Core: trace.NoCore}}, got.samples)
}

func TestClocksOnLinesOfTheirOwnKeepTheirOrder(t *testing.T) {
	got := mustRead(t, "wall_s: 1\nmono_s: 1\nmono_s: 2\nwall_s: 3\nwall_s: 4\nmono_s: 4\n", trace.Options{})
	assert.Equal(t, []trace.Sample{
		{Wall: time.Unix(1, 0).UTC(), Counter: 1e9, Core: trace.NoCore}, {Wall: time.Unix(4, 0).UTC(), Counter: 4e9, Core: trace.NoCore},
	}, got.samples)
	assert.Contains(t, got.warnings[1], "(2 in all)")
}

func TestAMessageHoldsNoClocks(t *testing.T) {
	for _, line := range []string{
		"2025-04-09 08:15:0%d,100 INFO took %d ms",
		"2025-04-09 08:15:0%d,100 INFO counter=%d elapsed=5.5 cpu=2000",
		"2025-04-09T08:15:0%d.100Z: [Times: user=0.01 sys=0.00, real=0.%d secs]",
		"2025-04-09 08:15:0%d.100 lease of epoch 170000000%d ends 2020-01-01 00:00:00",
		"2025-04-09 08:15:0%d.100 retry at 2025-04-09 08:16:00.6 +0000 UTC m=+6%d.5",
		`{"time":"2025-04-09T08:15:0%d.1Z","msg":"ends 2025-04-09 08:15:09 +0000 UTC m=+%d.5"}`,
		"2025-04-09 08:15:0%d.100 failed\n2020-01-01 00:00:0%d was the deadline\n\t2020-01-01 00:00:00.000 too",
		"2025-04-09 08:15:0%d,100 ERROR failed\n  File \"a.py\", line %d, in boot\n    1/0\ntime is up",
		"2025-04-09 08:15:0%d,100 ERROR failed after %d tries\ntime is up",
		`{"time":"2025-04-09T08:15:0%d.1Z","msg":"boot","elapsed":%d,"expires":"2020-01-01T00:00:00Z"}`,
		`{"msg":"boot","time":"2025-04-09T08:15:0%d.1Z","counter":%d}`,
	} {
		got := mustRead(t, fmt.Sprintf(line+"\n"+line+"\n"+line+"\n", 1, 9, 2, 3, 3, 7), trace.Options{})
		require.Len(t, got.samples, 3, line)
		assert.Equal(t, trace.Sample{Wall: time.Date(2025, time.April, 9, 8, 15, 3, 1e8, time.UTC), Core: trace.NoCore}, got.samples[2], line)
	}
	once := "2025-04-09 08:15:01 up\n2025-04-09 08:15:02 uptime=5.5\n2025-04-09 08:15:03 down\n"
	assert.Len(t, mustRead(t, once, trace.Options{}).samples, 3)
	asked := mustRead(t, "2025-04-09 08:15:01 counter=5\n2025-04-09 08:15:02 counter=6\n", trace.Options{CounterColumn: "counter", Frequency: 1})
	assert.EqualValues(t, 6, asked.samples[1].Counter)
}

func TestAGoTimeInAMessageIsAClockIfItIsThePresent(t *testing.T) {
	for _, line := range []string{
		"2025/04/09 10:15:0%d 2025-04-09 10:15:0%[1]d.75 +0200 CEST m=+%[1]d.5\n",
		`{"time":"2025-04-09T08:15:0%d.751Z","msg":"now 2025-04-09 10:15:0%[1]d.75 +0200 CEST m=+%[1]d.5"}` + "\n",
	} {
		assert.EqualValues(t, 2.5e9, mustRead(t, fmt.Sprintf(line, 1)+fmt.Sprintf(line, 2), trace.Options{}).samples[1].Counter, line)
	}
}

func TestTheUptimesOfSeveralPeersAreNoClock(t *testing.T) {
	var log string
	for i := range 12 {
		log += fmt.Sprintf("2025-04-09 08:15:%02d INFO peer=%d uptime=%d.5\n", i, i%5, 1000*(1+i%5)+i)
	}
	_, err := readAll(strings.NewReader(log), trace.Options{})
	require.ErrorContains(t, err, `"uptime" does not rise as a clock does`)
	assert.Len(t, mustRead(t, log, trace.Options{CounterColumn: "none"}).samples, 12)
}

func TestASlowRequestIsNoStepBack(t *testing.T) {
	var log string
	for _, clock := range []string{"15:10", "15:01", "15:11", "05:12"} {
		log += "::1 - - [09/Apr/2025:08:" + clock + ` +0000] "GET / HTTP/1.1" 200 5` + "\n"
	}
	_, err := readAll(strings.NewReader(log), trace.Options{})
	require.ErrorContains(t, err, "log:2: the date goes back 9s, but an access log")
	require.ErrorContains(t, err, "Options.WallStep")
	assert.Equal(t, []string{"2025-04-09 08:15:10", "2025-04-09 08:15:11", "2025-04-09 08:05:12"}, walls(t, log, trace.Options{WallStep: time.Minute}))
}

func TestThreadsMayWriteOutOfOrder(t *testing.T) {
	for _, text := range []string{
		"2025-04-09 08:15:01.020 a\n2025-04-09 08:15:01.010 b\n2025-04-09 08:15:01.030 a\n",
		"2025-04-09 08:15:01.020 mono=5.02\n2025-04-09 08:15:01.021 mono=5.01\n2025-04-09 08:15:01.030 mono=5.03\n",
	} {
		got := mustRead(t, text, trace.Options{})
		assert.Len(t, got.samples, 2)
		assert.Contains(t, got.warnings[1], "log:2: a line up to 101ms behind the one above")
		assert.Len(t, mustRead(t, text, trace.Options{WallStep: ms}).samples, 3)
	}
}

func TestATimeServiceIsTakenAtItsWord(t *testing.T) {
	for log, want := range map[string][]time.Duration{
		"15:06 x|14:25 chronyd[4]: System clock was stepped by -41.250000 seconds|14:30 x":                    {0, -41250 * ms, 0},
		"15:06 x|45:10 chronyd[4]: Selected|45:10 System clock was stepped by 1800.400000 seconds":            {0, 1800400 * ms, 0},
		"15:06 x|15:07 ntpd[4]: 0.0.0.0 c61c 0c clock_step -30.5 s|14:37 ntpd[4]: ntpd: time set -30.500000s": {0, 0, -30500 * ms},
		"15:06 x|15:07 ntpd[4]: time\u00a0reset +0.263 s":                                                     {0, 263 * ms},
		"15:06 x|15:07 ntpdate[4]: step time server 192.0.2.7 offset -0.75 sec":                               {0, -750 * ms},
		"15:06 x|15:07 chronyd[4]: System clock wrong by 9.5 seconds|15:08 time set 5":                        {0, 0, 0},
	} {
		var steps []time.Duration
		for _, s := range mustRead(t, "Apr  9 08:"+strings.ReplaceAll(log, "|", "\nApr  9 08:")+"\n", trace.Options{}).samples {
			steps = append(steps, s.Stepped)
		}
		assert.Equal(t, want, steps, log)
	}
}
