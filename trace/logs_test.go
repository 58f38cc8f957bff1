package trace_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/trace"
)

const ms = time.Millisecond

var leapSecond = time.Date(2016, time.December, 31, 23, 59, 59, 720e6, time.UTC)

// leapSecondRows are a wall clock that steps back by a second, and a monotonic one.
var leapSecondRows = []struct {
	wall      time.Time
	monotonic time.Duration
}{
	{leapSecond, 51238200 * ms},
	{leapSecond.Add(100 * ms), 51238300 * ms},
	{leapSecond.Add(200 * ms), 51238400 * ms},
	{leapSecond.Add(-700 * ms), 51238500 * ms},
	{leapSecond.Add(-600 * ms), 51238600 * ms},
}

func logOf(header string, row func(wall time.Time, monotonic time.Duration) string) string {
	for _, r := range leapSecondRows {
		header += row(r.wall, r.monotonic) + "\n"
	}
	return header
}

func seconds(wall time.Time) float64 { return float64(wall.UnixMilli()) / 1000 }

// dates is a log with the wall clock in one layout.
func dates(header, layout, separator string) string {
	return logOf(header, func(w time.Time, m time.Duration) string {
		return fmt.Sprintf("%s%s%.1f", w.Format(layout), separator, m.Seconds())
	})
}

func inUnits(header string, wall, monotonic time.Duration) string {
	return logOf(header, func(w time.Time, m time.Duration) string {
		return fmt.Sprintf("%d,%d", w.UnixNano()/int64(wall), m/monotonic)
	})
}

func inParts(header, format string, unit time.Duration) string {
	return logOf(header, func(w time.Time, m time.Duration) string {
		return fmt.Sprintf(format, w.Unix(), time.Duration(w.Nanosecond())/unit, m/time.Second, m%time.Second/unit)
	})
}

func decimal(header, format string, unit time.Duration) string {
	return logOf(header, func(w time.Time, m time.Duration) string {
		return fmt.Sprintf(format, seconds(w), float64(m)/float64(unit))
	})
}

// leapSecondLogs all hold leapSecondRows.
var leapSecondLogs = map[string]string{
	"POSIX":               decimal("CLOCK_REALTIME CLOCK_MONOTONIC\n", "%.3f %.3f", time.Second),
	"with boot time":      decimal("realtime,monotonic,boottime\n", "%.3f,%.3f,7", time.Second),
	"Python":              decimal("time.time(),time.monotonic()\n", "%.2f,%v", time.Second),
	"Python's finest":     decimal("time perf_counter\n", "%.2f %v", time.Second),
	"Python's integers":   inUnits("time_ns,monotonic_ns\n", 1, 1),
	"Java":                inUnits("System.currentTimeMillis(),System.nanoTime()\n", ms, 1),
	"Java's doubles":      decimal("wall,mono\n", "%.11E,%v", time.Second),
	"JavaScript":          inUnits("Date.now(),performance.now()\n", ms, ms),
	"Go":                  inUnits("UnixMicro,runtime.nanotime\n", time.Microsecond, 1),
	"C++":                 inUnits("system_clock,steady_clock\n", 100, 100),
	"units in the names":  inUnits("Wall clock (ms),Monotonic [us]\n", ms, time.Microsecond),
	"units by the values": inUnits("timestamp,uptime\n", time.Microsecond, ms),
	"units after spaces":  decimal("wall (s)  mono (ms)\n", "%.3f  %.1f", ms),
	"decimal commas":      strings.ReplaceAll(decimal("wall;mono\n", "%.3f;%.3f", time.Second), ".", ","),
	"thousands":           strings.ReplaceAll(decimal("wall;mono\n", "%.3f;%.3f", time.Second), "51238", "51,238"),
	"aligned names":       decimal("  Wall clock   Monotonic clock   Wall drift\n", "%.3f  %.3f  0", time.Second),
	"timespec":            inParts("real_sec,real_nsec,mono_sec,mono_nsec\n", "%d,%d,%d,%d", 1),
	"timeval":             inParts("tv_sec tv_usec mono.tv_sec mono.tv_usec\n", "%d %d %d %d", time.Microsecond),
	"unpadded":            inParts("real mono\n", "%d.%d %d.%09d", 1),
	"RFC 3339":            dates("time,monotonic\n", time.RFC3339Nano, ","),
	"basic ISO 8601":      dates("date,monotonic\n", "20060102T150405.000Z", ","),
	"a space in the date": dates("timestamp monotonic\n", "2006-01-02 15:04:05.000000", " "),
	"date and time":       dates("date time monotonic\n", "2006/01/02 15:04:05.000", " "),
	"another zone": logOf("wall\tmono\n", func(w time.Time, m time.Duration) string {
		return fmt.Sprintf("%v\t%v", w.In(time.FixedZone("IST", 19800)), m)
	}),
	"two names for a date": dates("date hour monotonic\n", "2006-01-02 15:04:05.000", " "),
	"a day and its time":   dates("day,hour,monotonic\n", "2006-01-02,15:04:05.000", ","),
	"the same, no header":  dates("", "2006-01-02;15:04:05.000", ";"),
	"a date by any name":   dates("when,monotonic\n", time.RFC3339Nano, ","),
	".NET": logOf("DateTime.UtcNow.Ticks,Stopwatch.GetTimestamp\n", func(w time.Time, m time.Duration) string {
		return fmt.Sprintf("%d,%d", w.UnixNano()/100+621355968e9, m/100)
	}),
	"FILETIME": logOf("filetime,mono\n", func(w time.Time, m time.Duration) string {
		return fmt.Sprintf("%d,%v", w.UnixNano()/100+116444736e9, m)
	}),
	"a dated title":             dates("Exported 2017-01-01 10:00\ndate,time,mono\n", "2006-01-02,15:04:05.000", ","),
	"coloured":                  dates("", "\x1b[m2006-01-02\u00a015:04:05.000", "\x1b[0m \x1b[36mmono=\x1b[0m"),
	"no header":                 decimal("", "%.3f %.3f", time.Second),
	"no header, dates":          dates("Starting.\n", "2006-01-02 15:04:05.000", " "),
	"no header, integers":       inUnits("", ms, 1),
	"labels":                    decimal("", "realtime=%.3f monotonic=%.3f", time.Second),
	"labels with units":         decimal("Test 1\n", "wall clock: %.3f s, monotonic time: %.0f ms", ms),
	"labels and spaces":         decimal("", "wall %.3f mono %.3f", time.Second),
	"JSON":                      decimal("", `{"level":3,"time":%.3f,"mono_ms":%.0f}`, ms),
	"objects":                   decimal("", "{\n  dateNow: %.3f,\n  diff: -3.5,\n  perfNow: %.0f,\n}", ms),
	"a line each":               inParts("$ ./a.out\n", "CLOCK_REALTIME: secs %d, nsecs %d\nCLOCK_MONOTONIC: secs %d, nsecs %d\n", 1),
	"hrtime":                    inParts("", "Date.now() %d.%09d hrtime [ %d, %d ]", 1),
	"among other lines":         dates("Starting.\n", "2006-01-02 15:04:05,000", " INFO worker7 monotonic="),
	"tuples":                    decimal("", "(%.3f, %v)", time.Second),
	"strace":                    inParts("", "clock_gettime(CLOCK_REALTIME, {tv_sec=%d, tv_nsec=%d}) = 0\nclock_gettime(CLOCK_MONOTONIC, {tv_sec=%d, tv_nsec=%d}) = 0", 1),
	"labels and decimal commas": strings.ReplaceAll(decimal("", "wall=%.3f mono=%.3f", time.Second), ".", ","),
	"Go's Time": logOf("", func(w time.Time, m time.Duration) string {
		return fmt.Sprintf("%v m=+%.9f", w, m.Seconds())
	}),
}

func requireLeapSecond(t *testing.T, got contents) {
	require.Len(t, got.samples, len(leapSecondRows))
	for i, want := range leapSecondRows {
		require.Equal(t, trace.Sample{Wall: want.wall, Counter: uint64(want.monotonic), Core: trace.NoCore}, got.samples[i])
	}
	h := got.header
	require.True(t, h.Frequency == 1e9 && h.HasWall() && h.NoTick && !h.NoCounter, "%+v", h)
	require.Contains(t, got.warnings[0], " as the wall clock")
	require.Len(t, got.warnings, 1)
}

func TestLogsAsPeopleWriteThem(t *testing.T) {
	for name, text := range leapSecondLogs {
		t.Run(name, func(t *testing.T) { requireLeapSecond(t, mustRead(t, text, trace.Options{})) })
	}
}

func TestColumnsByNumber(t *testing.T) {
	for text, opts := range map[string]trace.Options{
		decimal("", "x %.3f 7 %.3f", time.Second):             {WallColumn: "2", CounterColumn: "4"},
		decimal("a;b\n", "%.3f;%.3f", time.Second):            {WallColumn: "1", CounterColumn: "2"},
		decimal("a,monotonic\n", "%.3f,%v", time.Second):      {WallColumn: "1"},
		decimal("a,b\n", "%.3f,%.1f", ms):                     {WallColumn: "a", CounterColumn: "b"},
		decimal("", "a=%.3f b=%.1f", time.Second):             {WallColumn: "a", CounterColumn: "b", Frequency: 1},
		inParts("", "%d %d %d %d", 1):                         {WallColumn: "1+2", CounterColumn: "3+4"},
		inParts("a,b,c,d\n", "%d,%d,%d,%d", time.Microsecond): {WallColumn: "a+b", CounterColumn: "c+d"},
	} {
		t.Run(text[:20], func(t *testing.T) { requireLeapSecond(t, mustRead(t, text, opts)) })
	}
}

func TestOnlyALinesFirstDateIsItsClock(t *testing.T) {
	got := mustRead(t, "2016-12-31T23:59:59.72Z lease until 2017-01-01T00:01:00Z\n", trace.Options{})
	assert.Equal(t, []trace.Sample{{Wall: leapSecond, Core: trace.NoCore}}, got.samples)
}

func TestAListOfCounts(t *testing.T) {
	want := []trace.Sample{{Counter: 1483228799, Core: trace.NoCore}, {Counter: 1483228798, Core: trace.NoCore}}
	assert.Equal(t, want, mustRead(t, "1483228799\n1483228798\n", tenMHz).samples)
	assert.Equal(t, want, mustRead(t, "0:1483228799\n1:1483228798\n", trace.Options{Frequency: 1e7, CounterColumn: "2"}).samples)
}

func TestSaysWhatItGuessed(t *testing.T) {
	for text, want := range map[string]string{
		leapSecondLogs["Java"]:          `"System.currentTimeMillis()" as the wall clock, in milliseconds; "System.nanoTime()" as the counter, in nanoseconds`,
		leapSecondLogs["no header"]:     `column 1 as the wall clock, in seconds; column 2 as the counter, in seconds`,
		leapSecondLogs["date and time"]: `"date" as the wall clock, taken to be in UTC (see Options.Zone); "monotonic" as the counter, in seconds`,
		leapSecondLogs["unpadded"]:      `"real" as the wall clock, in seconds and nanoseconds that lack their leading zeros; "mono" as the counter, in seconds`,
		"nanoTime\n5\n4\n":              `"nanoTime" as the counter, in nanoseconds; no other clock, so only steps back can show`,
		"mono_ms,boot_s\n5,4\n":         `"mono_ms" as the counter, in milliseconds; "boot_s" as the tick, in seconds`,
	} {
		assert.Equal(t, []string{"log: read " + want}, mustRead(t, text, trace.Options{}).warnings)
	}
}

func TestAnyClocksWillDo(t *testing.T) {
	for text, want := range map[string]trace.Sample{
		"GetTickCount,wall\n7,1483228799720\n": {Tick: 7, TickAfter: 7, Wall: leapSecond},
		"GetTickCount\n7\n":                    {Tick: 7, TickAfter: 7},
		"1483228799720\n":                      {Wall: leapSecond},
		"2016-12-31T23:59:60.72Z started\n":    {Wall: leapSecond},
		"2016-12-31T23:59:59.72Z 1483228799720\n2016-12-31T23:59:59.73Z 1483238799720\n": {Counter: 1483228799720, Wall: leapSecond},
		"millis: 1,483,228,799,720 nanos: 1,234,567\n":                                   {Counter: 1234567, Wall: leapSecond},
		"clock_gettime(CLOCK_MONOTONIC, {tv_sec=1, tv_nsec=2}) = 0\n":                    {Counter: 1e9 + 2},
		"value,Monotonic time in ms\n3,5\n":                                              {Counter: 5e6},
		"nanoTime\n-1\n":                                                                 {Counter: 1<<64 - 1},
		"hrtime.bigint()\n5n\n":                                                          {Counter: 5},
		"monotonic\n1e-05\n":                                                             {Counter: 10_000},
		"wall_s\n7.5\n":                                                                  {Wall: time.Unix(7, 5e8).UTC()},
		"mono_ms,tick,time\n1.5,7,1483228799.72\n":                                       {Counter: 1_500_000, Tick: 7, TickAfter: 7, Wall: leapSecond},
		"monotonic_raw_us,monotonic_coarse_ms\n1,2\n":                                    {Counter: 1000, Tick: 2e6, TickAfter: 2e6},
	} {
		want.Core = trace.NoCore
		got := mustRead(t, text, trace.Options{})
		assert.Equal(t, want, got.samples[0], text)
		assert.Equal(t, [3]bool{want.Counter == 0, want.Tick == 0, want.Wall.IsZero()},
			[3]bool{got.header.NoCounter, got.header.NoTick, !got.header.HasWall()}, text)
	}
}

func TestBareHexadecimal(t *testing.T) {
	got := mustRead(t, "QPC tick\n00989680 00001000\n009b0780 00001010\n009D7880 00001020\n", tenMHz)
	assert.Equal(t, []trace.Sample{bare(0x989680, 0x1000), bare(0x9b0780, 0x1010), bare(0x9d7880, 0x1020)}, got.samples)
	assert.Equal(t, []string{`log: read "QPC" as the counter, hexadecimal; "tick" as the tick, in milliseconds, hexadecimal`}, got.warnings)

	got = mustRead(t, "tsc tick\n1f0a 1000\n2b3c 1016\n", tenMHz)
	assert.Equal(t, []trace.Sample{bare(0x1f0a, 1000), bare(0x2b3c, 1016)}, got.samples)
}

func TestFrequencyIsEstimatedFromTheWallClock(t *testing.T) {
	text := "tsc,gettimeofday\n"
	for i := range int64(20) {
		text += fmt.Sprintf("%d,%d\n", i*pmTimer, 1483228799+i)
	}
	assert.EqualValues(t, pmTimer, mustRead(t, text, trace.Options{}).header.Frequency)
}

func TestShortFloatsOutOfOrderAreNotTakenForUnpadded(t *testing.T) {
	got := mustRead(t, "mono\n7.917545481\n7.91854548\n7.918145481\n7.919545481\n7.92054548\n7.921545481\n", trace.Options{})
	assert.Equal(t, uint64(7_918_545_480), got.samples[1].Counter)
}

func TestLongLogsAreReadPastTheRowsThatAreKept(t *testing.T) {
	var text strings.Builder
	for i := range 9000 {
		fmt.Fprintf(&text, "%s INFO monotonic=%d.5\n", leapSecond.Add(time.Duration(i)*time.Second).Format(time.DateTime), i)
		if i < 999 {
			text.WriteString(strings.Repeat("\tat a frame\n", 9))
		}
	}
	got := mustRead(t, text.String(), trace.Options{})
	require.Len(t, got.samples, 9000)
	assert.EqualValues(t, 8999.5e9, got.samples[8999].Counter)
}

func TestNoneLeavesAColumnOut(t *testing.T) {
	got := mustRead(t, "time,monotonic\n12:00:01,5.5\n", trace.Options{WallColumn: "none"})
	assert.Equal(t, []trace.Sample{{Counter: 5.5e9, Core: trace.NoCore}}, got.samples)
}

func TestCoarseDigitsWidenTheWallStep(t *testing.T) {
	assert.Equal(t, 1010*ms, mustRead(t, "date,uptime\n1483228799,5.25\n1483228800,6.25\n", trace.Options{}).header.WallStep)
}

func TestAUnitIsNotRounded(t *testing.T) {
	const rows = "counter,tick\n0,4280649116\n1,0\n2,14318180\n"
	opts := tenMHz
	require.NoError(t, opts.SetTickUnit("69.841ns"))
	for _, got := range []contents{mustRead(t, rows, opts), mustRead(t, formatLine+"# tick_unit=0.069841us\n"+rows, tenMHz)} {
		assert.Equal(t, time.Nanosecond, got.header.Traits.TickUnit)
		assert.InDelta(t, 2*999_996_009.38, got.samples[2].Tick-got.samples[0].Tick, 2)
	}
	for _, unit := range []string{"0ns", "-1.5ns", "5", "0." + strings.Repeat("1", 30) + "ns"} {
		assert.Error(t, opts.SetTickUnit(unit), unit)
	}
}

// A log of a counter and a tick opens whatever else it holds.
func TestASpareColumnIsNoReasonToRefuse(t *testing.T) {
	for _, text := range []string{
		"counter,tick,time\n1000000,16,12:00:01\n2000000,31,12:00:02\n",
		"counter,tick,wall\n1000000,16,north\n2000000,31,south\n",
		"counter,tick,wall\n1000000,16\n2000000,31\n",
		"counter,tick,monotonic,realtime\n1000000,16,5.5,1.5\n2000000,31,4.5,1.5\n",
	} {
		got := mustRead(t, text, tenMHz)
		assert.Equal(t, mustRead(t, clean, tenMHz).samples, got.samples, text)
		assert.Regexp(t, "^log: .*wall clock", strings.Join(got.warnings, "\n"), text)
	}
	got := mustRead(t, "counter,tick,time\n1,2,1483228799720\n3,4,not yet known\n5,6,14832", tenMHz)
	first := bare(1, 2)
	first.Wall = leapSecond
	assert.Equal(t, []trace.Sample{first, bare(3, 4), bare(5, 6)}, got.samples)
	assert.Contains(t, got.warnings[1], "log:3: a wall clock that cannot be read is left out of its row (2 in all)")
}

func TestAmbiguousLogsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"realtime,wall,mono\n1,2,3\n":                                      `log:1: columns 1 ("realtime") and 2 ("wall") could both be the wall clock`,
		"wall,mono\n5,7\n6,9\n":                                            `cannot tell the unit of "wall", the wall clock; give it with Options.WallUnit`,
		"wall,mono\n23:59:59.720,7.5\n":                                    `the wall clock "23:59:59.720" is neither Unix time nor a whole date`,
		"wall,mono\n2016-13-31T23:59:59Z,7.5\n":                            `log:2: the wall clock "2016-13-31T23:59:59Z" is neither`,
		"monotonic\n5\n4\n":                                                "no other clock shows the counter's frequency; give it with Options.Frequency",
		"wall,mono\n1483228799,\n1483228800,\n":                            `"mono", the counter, is empty in the first rows`,
		"2016-12-31 23:59:59 mono=00:00:01\n":                              `the counter "00:00:01" is not a number`,
		"wall,uptime\n1483228700,90.5\n1483228701,91.5\n1483228799,20.5\n": `log:4: "uptime" starts again from zero`,
		"1483228791 5\n1483228792 3\n1483228793 6\n1483228794 2\n":         "column 2 does not rise as a clock does",
		"mono_s 0\nwall_s 1\nmono_s 1\nwall_s 4\nmono_s 4\nwall_s 6\nmono_s 6\nwall_s 13\nmono_s 13\nwall_s 14\nmono_s 14\nwall_s 19\nmono_s 19\n": `begin in the middle of a sample; remove the first "mono_s"`,
		"counter\n5.5\n":                                                        `cannot tell the unit of "counter"`,
		"1483228799 1483228799720\n":                                            "columns 1 and 2 could both be the wall clock",
		"wall,mono_ms\n1483228799,999\n1483228800,1.000\n":                      `"1.000" may be a fraction or have a thousands separator`,
		"wall_s,mono_s\n1.48323E+09,5\n":                                        "rounded by a spreadsheet",
		"wall_s,mono_s\n1,5\n99999999999,6\n":                                   `log:3: the wall clock "99999999999" is over 292 years`,
		"mono_sec,mono_nsec\n1,5\n2,1000000000\n":                               `log:3: the counter "2 1000000000" has a fraction that is not`,
		"elapsed_ms\n16\n15\n17\n14\n13\n":                                      "does not rise as a clock does",
		"wall_s=1 mono_s=2 wall_s=3 mono_s=4\n":                                 `log:1: "wall_s" comes twice`,
		"time,monotonic\n12:00:01,5.5\n":                                        `"time" looks like the wall clock, but "12:00:01" is neither`,
		"timestamp,monotonic\n1 brumaire 225,5.5\n":                             `"timestamp" looks like the wall clock`,
		`{"time": "12:00:01", "mono": 5.5}` + "\n":                              `"time" looks like the wall clock`,
		"wall,mono_s\n1483228799,4\n1483228798,3\n1483228797,2\n1483228796,1\n": "put the oldest row first",
		"User=0.01s Real=0.02s\nUser=0.01s Real=0.01s\n":                        "found no clock",
		"counter,tick\n1000,1\n12a4,2\n1400,3\n":                                `log:3: the counter "12a4" is not`,
	} {
		_, err := readAll(strings.NewReader(text), trace.Options{})
		assert.ErrorContains(t, err, want, text)
	}
}

func TestACutLogLosesOnlyItsLastRow(t *testing.T) {
	for _, name := range []string{"POSIX", "labels", "a line each", "Go's Time"} {
		whole := strings.TrimSpace(leapSecondLogs[name])
		for cut := range 12 {
			got := mustRead(t, whole[:len(whole)-cut], trace.Options{})
			assert.Len(t, got.samples, len(leapSecondRows)-min(cut, 1), "%s less %d", name, cut)
			assert.Len(t, got.warnings, 2, "%s less %d", name, cut)
		}
	}
}

func TestMessagesNameOptionsAsTheCallerDoes(t *testing.T) {
	_, err := readAll(strings.NewReader(clean), trace.Options{OptionName: strings.ToUpper})
	assert.ErrorContains(t, err, "give it with FREQUENCY")
}

// Like format1.csv, this file must open whole in every later release.
func TestFormat1WithAWallClockOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/format1-wall.csv")
	require.NoError(t, err)
	got := mustRead(t, string(text), trace.Options{})
	assert.Equal(t, []trace.Sample{
		{Counter: 10, Tick: 1, TickAfter: 2, Core: trace.NoCore, Wall: leapSecond},
		{Counter: 20, Tick: 2, TickAfter: 2, Core: 3, Wall: time.Unix(0, 1).UTC()},
	}, got.samples)
	assert.Equal(t, 4*ms, got.header.WallStep)
	assert.Empty(t, got.warnings)
	assert.Equal(t, string(text), write(t, got.header, got.samples))
}
