package world

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

const (
	counter, wall, boot, raw = timeline.Counter, timeline.Wall, timeline.Boot, timeline.Raw

	uptime = 1000 * time.Hour
	date   = 1_000_000_000 * time.Second
	day    = 24 * time.Hour
)

var honest = Origins{counter: uptime, wall: date, boot: uptime, raw: uptime}

func parse(t *testing.T, lines ...string) (s scenario.Scenario) {
	for _, line := range lines {
		one, err := scenario.ParseLine(line)
		require.NoError(t, err)
		s.Faults = append(s.Faults, one.Faults...)
	}
	return s
}

func begin(t *testing.T, name string, lines ...string) (*World, *Machine) {
	w, m, err := New(name, parse(t, lines...), honest)
	require.NoError(t, err)
	return w, m
}

func join(t *testing.T, w *World, name string, lines ...string) *Machine {
	m, err := w.Start(name, parse(t, lines...))
	require.NoError(t, err)
	return m
}

// ringsAt follows the world as a tracer would, and returns the real time at which an alarm rings.
func ringsAt(w *World, set func(ring func())) time.Duration {
	rang := false
	set(func() { rang = true })
	for w.Ring(); !rang; w.Advance(w.Due()) {
		if w.Due() == Never {
			return Never
		}
	}
	return w.real
}

func TestADeadlineComesWhenItsOwnClockSays(t *testing.T) {
	for _, c := range []struct {
		fault string
		clock timeline.Clock
		want  time.Duration
	}{
		{"rate factor=10", counter, 300 * time.Millisecond},
		{"rate factor=10", wall, 3 * time.Second},
		{"slew ppm=500000", wall, 2 * time.Second},
		{"slew ppm=500000", boot, 2 * time.Second},
		{"slew ppm=500000", raw, 3 * time.Second},
		{"leap clock=wall at=1s by=1h", wall, time.Second},
		{"leap clock=wall at=1s by=-1h", wall, time.Hour + 3*time.Second},
		{"leap clock=wall at=1s by=-1h", counter, 3 * time.Second},
		{"leap clock=wall by=-500us every=1ms for=10s", wall, 6 * time.Second},
		{"stall at=1s", counter, Never},
		{"suspend at=1s for=8h counter_stops=true", boot, time.Second},
		{"suspend at=1s for=8h counter_stops=true", counter, 3 * time.Second},
	} {
		w, m := begin(t, "", c.fault)
		got := ringsAt(w, func(ring func()) { m.At(c.clock, honest[c.clock]+3*time.Second, ring) })
		assert.InDelta(t, c.want, got, float64(time.Millisecond), "%s, clock %d", c.fault, c.clock)
		assert.True(t, c.want == Never || m.Shows(c.clock) >= honest[c.clock]+3*time.Second, c.fault)
	}
}

func TestALeapAtAReadMovesEveryFormOfTheCounterAndItsDeadlines(t *testing.T) {
	w, m := begin(t, "", "leap read=2 by=1h")
	rang := false
	m.At(boot, uptime+time.Minute, func() { rang = true })
	w.Advance(time.Second)
	assert.Equal(t, uptime+time.Second, m.Read(counter))
	assert.Equal(t, uptime+time.Second+time.Hour, m.Read(counter))
	assert.Equal(t, m.Shows(counter), m.Shows(boot))
	w.Ring()
	assert.True(t, rang)
}

func TestSkipsEndDeadlinesInOrderAndMeetEachFaultAtItsTime(t *testing.T) {
	w, m := begin(t, "", "leap clock=wall at=90m by=1h")
	var log []string
	note := func(name string) func() { return func() { log = append(log, fmt.Sprint(name, " ", w.Now())) } }
	m.At(counter, uptime+2*time.Hour, note("counter"))
	m.At(wall, date+2*time.Hour, note("wall"))
	m.At(counter, uptime+time.Hour, note("first"))
	m.At(counter, uptime+time.Hour, note("second"))
	m.At(counter, uptime+time.Minute, note("stopped")).Stop()
	m.At(counter, uptime+200*365*day, note("for ever"))
	for w.CanSkip() {
		w.Skip(w.real)
	}
	assert.Equal(t, []string{"first 1h0m0s", "second 1h0m0s", "wall 1h30m0s", "counter 2h0m0s"}, log)
	w.Advance(time.Second)
	assert.Equal(t, 2*time.Hour+time.Second, w.Now())
}

func TestATimerCountsEveryExpiry(t *testing.T) {
	w, m := begin(t, "", "suspend at=90s for=8h counter_stops=true")
	var counts []uint64
	timer := m.NewTimer(boot, uptime+time.Minute, time.Minute, func(count uint64) { counts = append(counts, count) })
	w.Advance(time.Minute)
	w.Advance(100 * time.Second)
	assert.Equal(t, []uint64{1, 480}, counts)
	left, interval := timer.Left()
	assert.Equal(t, [2]time.Duration{20 * time.Second, time.Minute}, [2]time.Duration{left, interval})
	timer.Stop()
	assert.Equal(t, Never, w.Due())

	var total uint64
	m.NewTimer(counter, m.Shows(counter)+1, 1, func(count uint64) { total += count })
	assert.Equal(t, uint64(0), total)
	for range 10 {
		w.Advance(w.Due())
	}
	assert.EqualValues(t, 1+9*leastGap, total)
}

func TestAStepIsAJumpOfTheDateOrAWaking(t *testing.T) {
	for fault, want := range map[string]time.Duration{
		"leap clock=wall at=1s by=1ns": time.Second, "suspend at=2s for=1h": 2 * time.Second,
		"slew at=1s ppm=500": Never, "leap at=1s by=1h": Never,
	} {
		w, m := begin(t, "", fault)
		assert.Equal(t, want, ringsAt(w, func(ring func()) { m.AtStep(ring) }), fault)
	}
}

func TestAPieceIsWithheldUntilItsReadsNeedNotBeSeen(t *testing.T) {
	w, m := begin(t, "", "suspend at=1s for=1h", "rate clock=wall at=2h factor=2", "glitch clock=wall at=3h by=1s")
	isEmpty := func() bool { return m.Piece(wall).Until == m.Piece(wall).From }
	assert.True(t, isEmpty(), "before the first read")
	m.Read(wall)
	assert.Equal(t, Piece{0, time.Second, date, timeline.TrueSpeed}, m.Piece(wall))
	assert.False(t, m.Faulted())

	w.Advance(time.Second)
	assert.True(t, isEmpty(), "before the first read under a fault")
	m.Read(wall)
	assert.True(t, m.Faulted())
	assert.Equal(t, Piece{time.Second, time.Hour, date + time.Hour + time.Second, timeline.TrueSpeed}, m.Piece(wall))

	w.Advance(time.Hour)
	assert.Equal(t, Piece{time.Hour, 2 * time.Hour, date + 2*time.Hour, 2 * timeline.TrueSpeed}, m.Piece(wall))
	w.Advance(2 * time.Hour)
	assert.True(t, isEmpty(), "while a glitch is due")
}

func TestMachinesShareTrueTimeAndTheFaultsThatAreOnNone(t *testing.T) {
	w, script := begin(t, "", "leap clock=wall by=1m", "leap clock=wall by=1h on=a")
	w.Advance(time.Second)
	a, b := join(t, w, "a"), join(t, w, "b", "leap clock=wall at=2s by=24h")
	_, err := w.Start("a", scenario.Scenario{})
	require.EqualError(t, err, "a machine named a is running already")

	ahead := func(m *Machine) time.Duration { return m.Shows(wall) - date - w.Now() }
	w.Advance(3*time.Second - 1)
	assert.Equal(t, []time.Duration{time.Minute, time.Hour + time.Minute, time.Minute}, []time.Duration{ahead(script), ahead(a), ahead(b)})
	w.Advance(3 * time.Second)
	assert.Equal(t, day+time.Minute, ahead(b))

	a.At(wall, date+day, func() { t.Error("an alarm has outlived its machine") })
	a.End()
	w.Advance(2 * day)
	var own scenario.Scenario
	own.Machine.Date = time.Unix(5, 0)
	again, err := w.Start("a", own)
	require.NoError(t, err)
	assert.Equal(t, 5*time.Second+time.Hour+time.Minute, again.Shows(wall))
}

func TestANamedMachineSleepsWhileItsPeersGoOn(t *testing.T) {
	w, script := begin(t, "", "suspend at=1s for=1m counter_stops=true on=a")
	a := join(t, w, "a")
	assert.Equal(t, time.Second, ringsAt(w, func(ring func()) { a.OnSleep = ring }))
	assert.True(t, a.Asleep() && a.Faulted() && !script.Asleep())
	assert.Equal(t, time.Minute+time.Second, ringsAt(w, func(ring func()) { a.OnWake = ring }))
	assert.Equal(t, time.Minute, script.Shows(counter)-a.Shows(counter))
	assert.Equal(t, script.Shows(wall), a.Shows(wall))
}

func TestInjectCountsFromNowAndMovesDeadlinesUnderWay(t *testing.T) {
	w, _ := begin(t, "")
	a := join(t, w, "a")
	got := ringsAt(w, func(ring func()) {
		a.At(wall, date+time.Hour, ring)
		w.Advance(time.Minute)
		placed, err := a.Inject(parse(t, "leap clock=wall at=1s by=2h").Faults)
		require.NoError(t, err)
		assert.Equal(t, []faults.Fault{faults.Leap{Clock: faults.Wall, At: 61 * time.Second, By: 2 * time.Hour, On: "a"}}, placed)
	})
	assert.Equal(t, 61*time.Second, got)
	for line, want := range map[string]string{"leap by=1s on=b": "is on b", "leap by=1s read=1": "use at", "wrap at=1s": "cannot be given"} {
		_, err := a.Inject(parse(t, line).Faults)
		assert.ErrorContains(t, err, want)
	}
}

func TestHealMendsTheDateAndNeverStepsTheCounterBack(t *testing.T) {
	w, m := begin(t, "a", "leap by=1h for=1m", "rate factor=2", "leap clock=wall by=-1s every=1s", "suspend at=5s for=1h")
	w.Advance(10 * time.Second)
	before := m.Shows(counter)
	require.True(t, m.Asleep())
	require.NoError(t, m.Heal())
	assert.Equal(t, date+10*time.Second, m.Shows(wall))
	w.Advance(10*time.Second + time.Hour)
	assert.False(t, m.Asleep())
	assert.Equal(t, date+w.Now(), m.Shows(wall))
	assert.InDelta(t, before+time.Hour, m.Shows(counter), 1)
}

func TestTheDateOfTheStartIsStoredAsTheRealOne(t *testing.T) {
	w, m := begin(t, "", "leap clock=wall by=1d", "leap clock=wall at=1s by=-1h")
	w.Advance(2 * time.Second)
	assert.Equal(t, date, m.DiskTime(date+day, date))
}

func TestATimeThatWasGivenIsTheSameOnEveryMachine(t *testing.T) {
	w, giver := begin(t, "", "leap clock=wall at=500ms by=1d")
	stored := giver.DiskTime(date+time.Second, date)
	w.Advance(2 * time.Second)
	assert.Equal(t, date+time.Second, giver.FileTime(stored, date))
	assert.Equal(t, date+time.Second, join(t, w, "other").FileTime(stored, date))
}

func TestAFileShowsWhatTheWallClockDidWhenItWasStamped(t *testing.T) {
	const since = date - time.Millisecond
	w, m := begin(t, "", "leap clock=wall by=400d", "leap clock=wall at=2s by=-1h")
	w.Advance(3 * time.Second)
	m.At(counter, uptime+day, func() {})
	w.Skip(w.real)
	w.Advance(4 * time.Second)
	for stamp, want := range map[time.Duration]time.Duration{
		since - 1:                since - 1,
		since:                    date + 400*day,
		date + time.Second:       date + 400*day + time.Second,
		date + 3*time.Second - 1: date + 400*day - time.Hour + 3*time.Second - 1,
		date + 3*time.Second:     date + 401*day - time.Hour,
		date + day:               date + day,
	} {
		assert.Equal(t, want, m.FileTime(stamp, since), stamp-date)
	}

	for given, stored := range map[time.Duration]time.Duration{
		m.Shows(wall):                date + 4*time.Second,
		date + 400*day + time.Second: date + time.Second,
		date + 2500*time.Millisecond: date + 2500*time.Millisecond, // which the kernel might have stamped
		date + 500*day:               date + 500*day,
		time.Second:                  time.Second,
	} {
		assert.Equal(t, stored, m.DiskTime(given, since))
		assert.Equal(t, given, m.FileTime(stored, since))
	}
}

func TestASharedSuspendPassesAtOnce(t *testing.T) {
	w, m := begin(t, "", "suspend at=1s for=30d")
	w.Advance(time.Minute)
	assert.Equal(t, [2]time.Duration{30*day + time.Minute, time.Minute}, [2]time.Duration{w.Now(), w.Awake()})
	assert.False(t, m.Asleep())
}

func TestTouched(t *testing.T) {
	for line, want := range map[string][]timeline.Clock{
		"leap clock=wall by=1s on=a":        {wall},
		"slew ppm=1":                        {counter, wall, boot},
		"stall at=1s":                       {counter, boot, raw},
		"suspend for=1s counter_stops=true": {wall, boot},
	} {
		got, err := Touched(parse(t, line))
		require.NoError(t, err)
		assert.Equal(t, want, got, line)
	}
}

func TestNoSkipFollowsADeadlineThatHasJustCome(t *testing.T) {
	w, m := begin(t, "")
	var rung []time.Duration
	for _, at := range []time.Duration{time.Millisecond, time.Hour} {
		m.At(counter, uptime+at, func() { rung = append(rung, at) })
	}
	w.Skip(2 * time.Millisecond)
	assert.Equal(t, []time.Duration{time.Millisecond}, rung)
	assert.Equal(t, 2*time.Millisecond, w.Now())
}
