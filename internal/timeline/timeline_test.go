package timeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/faultlist"
	_ "github.com/tickproof/tickproof/internal/seeded"
	"github.com/tickproof/tickproof/internal/timeline"
)

const (
	ms  = time.Millisecond
	sec = time.Second

	wall = timeline.Wall
)

var program = timeline.Program(time.Hour, time.Unix(1e9, 0))

func compile(t require.TestingT, list ...faults.Fault) *timeline.Timeline {
	tl, err := faultlist.Compile(program, list...)
	require.NoError(t, err)
	return tl
}

func shown(tl *timeline.Timeline, c timeline.Clock, seconds ...time.Duration) (values []time.Duration) {
	for _, s := range seconds {
		values = append(values, tl.Shows(c, s*sec)/sec)
	}
	return values
}

func TestALeapForAWhileIsUndone(t *testing.T) {
	tl := compile(t, faults.Leap{Clock: faults.Wall, At: 10 * sec, By: 100 * time.Hour, For: time.Hour})
	require.Equal(t, []time.Duration{9, 360_010, 363_609, 3610}, shown(tl, wall, 9, 10, 3609, 3610))
	require.False(t, tl.Touches(timeline.Counter), "a fault of one clock moves no other")
}

func TestAStallRepeats(t *testing.T) {
	stall := faults.Stall{At: 8 * sec, For: 3 * sec, Every: 33 * sec}
	require.Equal(t, []time.Duration{8, 8, 38, 38, 39, 30_000_000}, shown(compile(t, stall), timeline.Counter, 8, 11, 41, 44, 45, 33_000_000))
	require.Equal(t, []time.Duration{8, 12, 68, 68}, shown(compile(t, stall, faults.Rate{At: 9 * sec, Factor: 2}), timeline.Counter, 11, 13, 41, 44))

	later := stall
	later.At = 12 * sec
	require.Equal(t, []time.Duration{54}, shown(compile(t, stall, later), timeline.Counter, 66))
	later.Every++
	_, err := faultlist.Compile(program, stall, later)
	require.ErrorContains(t, err, "fault 2 (stall): every would make it run into another")
}

func TestOnlyTheCounterMissesASleep(t *testing.T) {
	tl := compile(t, faults.Suspend{At: 2 * sec, For: 5 * sec, Every: 10 * sec, CounterStops: true})
	for c, want := range map[timeline.Clock]time.Duration{timeline.Counter: 10, timeline.Boot: 20, wall: 20} {
		require.Equal(t, want*sec, tl.Shows(c, 20*sec))
	}
	require.Equal(t, 10*sec, tl.Uncounted(20*sec))
	require.Equal(t, []time.Duration{sec, 7 * sec, 17 * sec}, []time.Duration{tl.Awake(sec), tl.Awake(2 * sec), tl.Awake(16 * sec)})
	require.Equal(t, []time.Duration{2 * sec, 3 * sec, 12 * sec}, []time.Duration{tl.Asleep(sec), tl.Asleep(3 * sec), tl.Asleep(7 * sec)})
}

func TestAResetOfTheWallClockIs1970(t *testing.T) {
	require.Equal(t, (2-1e9)*sec, compile(t, faults.Reset{Clock: faults.Wall, At: sec}).Shows(wall, 3*sec))
}

func TestALeapWaitsForItsRead(t *testing.T) {
	tl := compile(t, faults.Leap{Clock: faults.Wall, Read: 2, By: -time.Hour}, faults.Leap{Clock: faults.Wall, Read: 2, At: sec, By: ms})
	for _, at := range []time.Duration{0, time.Minute} {
		r := tl.NewReader()
		require.Equal(t, at, r.Read(timeline.Counter, at), "another clock's reads do not count")
		require.Equal(t, at, r.Read(wall, at))
		require.False(t, r.Faulted())
		require.Equal(t, at-time.Hour, r.Read(wall, at))
		require.True(t, r.Faulted())
		require.Equal(t, at+sec-time.Hour+ms, r.Read(wall, at+sec))
	}
	require.Equal(t, time.Hour, tl.Shows(wall, time.Hour), "the timeline itself never changes")
}

func TestASlewSparesOnlyTheRawCounter(t *testing.T) {
	tl := compile(t, faults.Slew{At: 10 * sec, For: 20 * sec, PPM: -100_000})
	for _, c := range []timeline.Clock{timeline.Counter, timeline.Boot, wall} {
		require.Equal(t, []time.Duration{10, 19, 38}, shown(tl, c, 10, 20, 40))
	}
	require.False(t, tl.Touches(timeline.Raw))
	require.Equal(t, []time.Duration{20}, shown(compile(t, faults.Rate{Factor: 2}), timeline.Raw, 10))
}

func TestStepsOfACenturyIn2106(t *testing.T) {
	const century = 100 * 365 * 24 * time.Hour
	date := time.Unix(1<<32, 0)
	tl, err := faultlist.Compile(timeline.Program(time.Hour, date),
		faults.Leap{Clock: faults.Wall, At: sec, By: century, For: sec}, faults.Leap{Clock: faults.Wall, At: 3 * sec, By: -century},
		faults.Slew{PPM: 500_000}, faults.Reset{Clock: faults.Wall, At: 4 * sec})
	require.NoError(t, err)
	require.Equal(t, century+1500*ms, tl.Shows(wall, sec))
	require.Equal(t, -century+4500*ms, tl.Shows(wall, 3*sec))
	require.Equal(t, time.Unix(3, 0), date.Add(tl.Piece(wall, 4*sec).At(6*sec)))

	at, sure := tl.Reaches(wall, 0, 4*sec)
	require.True(t, sure)
	require.Equal(t, 4*sec+(1<<32*sec*2+2)/3, at)
}

func instant(t *rapid.T, least, most int64) time.Duration {
	return time.Duration(rapid.Int64Range(least, most).Draw(t, "ns"))
}

// tinyMachine is tiny, with faults of the other clocks too.
func tinyMachine(t *rapid.T) []faults.Fault {
	list := tiny(t)
	for _, f := range []faults.Fault{
		faults.Slew{At: instant(t, 0, 60), For: instant(t, 0, 40), PPM: -83_333},
		faults.Stall{Clock: faults.Wall, At: instant(t, 0, 60), For: 3, Every: 11},
		faults.Suspend{At: instant(t, 0, 60), For: 4, Every: 13 * instant(t, 0, 1), CounterStops: true},
		faults.Reset{At: instant(t, 0, 100)},
		faults.LateTicks{At: instant(t, 0, 60), For: instant(t, 0, 40)},
		faults.LateTicks{At: instant(t, 0, 60), For: instant(t, 1, 40)},
	} {
		if rapid.Bool().Draw(t, f.Kind()) {
			list = append(list, f)
		}
	}
	return list
}

// tiny draws faults of the wall clock within 100 ns, so that every instant can be tried.
func tiny(t *rapid.T) (list []faults.Fault) {
	upTo := func(least, most int64) time.Duration { return instant(t, least, most) }
	for range rapid.IntRange(0, 12).Draw(t, "faults") {
		at, by := upTo(0, 60), upTo(1, 30)*(2*upTo(0, 1)-1)
		list = append(list, rapid.SampledFrom([]faults.Fault{
			faults.Leap{Clock: faults.Wall, At: at, By: by, For: upTo(0, 20)},
			faults.Leap{Clock: faults.Wall, At: at, By: by, Every: upTo(1, 9), For: upTo(1, 30), Seed: int64(upTo(0, 1))},
			faults.Stall{Clock: faults.Wall, At: at, For: upTo(1, 20)},
			faults.Rate{Clock: faults.Wall, At: at, For: upTo(1, 30), Factor: float64(upTo(1, 12)) / 4},
		}).Draw(t, "fault"))
	}
	return list
}

func TestLeapsAddUpHoweverTheyOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, at := tiny(t), time.Duration(rapid.Int64Range(0, 100).Draw(t, "at"))
		var want uint64
		next := arith.Forever
		for _, f := range list {
			one, due := compile(t, f).Jumped(wall, at)
			want, next = want+one, min(next, due)
		}
		got, due := compile(t, list...).Jumped(wall, at)
		require.Equal(t, want, got)
		require.Equal(t, next, due)
	})
}

func TestReachesIsTheFirstInstantThatShowsTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := tiny(t)
		if rapid.Bool().Draw(t, "stalls again and again") {
			list = append(list, faults.Stall{Clock: faults.Wall, At: 5, For: 3, Every: 11})
		}
		tl := compile(t, list...)
		from, value := time.Duration(rapid.Int64Range(0, 100).Draw(t, "from")), time.Duration(rapid.Int64Range(-50, 200).Draw(t, "value"))
		want := from
		for tl.Shows(wall, want) < value {
			want++
		}
		got, sure := tl.Reaches(wall, value, from)
		require.True(t, sure)
		require.Equal(t, want, got)
	})
}

func TestAValueThatIsNeverReached(t *testing.T) {
	at, sure := compile(t, faults.Stall{At: sec}).Reaches(timeline.Counter, 2*sec, 0)
	require.True(t, sure)
	require.Equal(t, arith.Forever, at)

	at, sure = compile(t, faults.Leap{At: sec, By: -sec, Every: sec}).Reaches(timeline.Counter, 2*sec, 0)
	require.False(t, sure)
	require.Greater(t, at, time.Minute)
}

func TestHarm(t *testing.T) {
	tl := compile(t,
		faults.Leap{At: 10 * ms, By: ms}, faults.Leap{At: 20 * ms, By: -ms, Every: 10 * ms, For: 25 * ms},
		faults.Stall{At: 50 * ms, For: 10 * ms}, faults.Rate{At: 70 * ms, For: 5 * ms, Factor: 2}, faults.Leap{At: sec, By: ms})
	whole := timeline.Harm{
		Jumps: timeline.Jumps{Gained: ms, Lost: 3 * ms, Last: 40 * ms}, Stalled: 60 * ms, SpeedChanged: 75 * ms,
		Slowest: timeline.TrueSpeed, Fastest: 2 * timeline.TrueSpeed, Least: 95 * ms, Most: 95 * ms, Until: sec,
	}
	require.Equal(t, whole, tl.Harm(timeline.Counter, 0, 100*ms))

	pieces := timeline.NoHarm()
	for at := time.Duration(0); at < 100*ms; at += 5 * ms {
		pieces.Add(new(tl.Harm(timeline.Counter, at, at+5*ms)))
	}
	require.Equal(t, whole, pieces)

	none := timeline.NoHarm()
	none.Least, none.Most, none.Until = 10*ms, 10*ms, sec
	require.Equal(t, none, tl.Harm(timeline.Counter, 90*ms, 100*ms))
}
