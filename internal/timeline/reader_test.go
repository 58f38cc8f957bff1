package timeline_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
)

var counters = []timeline.Clock{timeline.Counter, timeline.Boot, timeline.Raw}

func TestALeapAtAReadMovesEveryCounter(t *testing.T) {
	r := compile(t, faults.Leap{Read: 3, By: time.Hour}).NewReader()
	require.Equal(t, sec, r.Read(timeline.Raw, sec))
	require.Equal(t, sec, r.Read(timeline.Counter, sec))
	require.Equal(t, time.Hour+sec, r.Read(timeline.Boot, sec))
	for range 3 {
		for _, c := range counters {
			require.Equal(t, time.Hour+2*sec, r.Read(c, 2*sec))
		}
	}
}

func TestAGlitchCountsTheReadsOfEveryCounter(t *testing.T) {
	r := compile(t, faults.Glitch{At: sec, By: time.Hour, Reads: 2}).NewReader()
	var got []time.Duration
	for _, c := range counters {
		got = append(got, r.Read(c, sec))
	}
	require.Equal(t, []time.Duration{time.Hour + sec, time.Hour + sec, sec}, got)
}

func TestQuietUntil(t *testing.T) {
	r := compile(t, faults.Leap{Clock: faults.Wall, Read: 1, By: sec}, faults.Glitch{At: sec, By: ms, Reads: 2, Every: 4 * sec, For: 5 * sec}).NewReader()
	require.Zero(t, r.QuietUntil(wall))
	r.Read(wall, 0)
	require.Equal(t, arith.Forever, r.QuietUntil(wall))

	quiet := []time.Duration{r.QuietUntil(timeline.Raw)}
	for _, at := range []time.Duration{2, 3, 6, 7} {
		r.Read(timeline.Counter, at*sec)
		quiet = append(quiet, r.QuietUntil(timeline.Raw))
	}
	require.Equal(t, []time.Duration{sec, 0, 5 * sec, 0, arith.Forever}, quiet)
}

// byRead draws faults that depend on the reads of a program.
func byRead(t *rapid.T) (list []faults.Fault) {
	for range rapid.IntRange(0, 20).Draw(t, "faults by read") {
		clock := rapid.SampledFrom([]faults.Clock{faults.Counter, faults.Wall}).Draw(t, "clock")
		at, by, n := instant(t, 0, 40), instant(t, 1, 30), rapid.IntRange(1, 12).Draw(t, "n")
		list = append(list, rapid.SampledFrom([]faults.Fault{
			faults.Leap{Clock: clock, Read: n, By: by},
			faults.Leap{Clock: clock, Read: n, At: at, By: -by, For: instant(t, 0, 20)},
			faults.Leap{Clock: clock, Read: n, At: at, By: by, Every: instant(t, 1, 9)},
			faults.Glitch{Clock: clock, At: at, By: by, Reads: n, Every: instant(t, 0, 20)},
		}).Draw(t, "fault"))
	}
	return list
}

type read struct {
	clock timeline.Clock
	at    time.Duration
}

func someReads(t *rapid.T, from time.Duration) (reads []read) {
	for range 30 {
		from += instant(t, 0, 4)
		reads = append(reads, read{rapid.SampledFrom(append(counters, wall)).Draw(t, "clock"), from})
	}
	return reads
}

func TestLeapsAtReadsAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := byRead(t)
		all := compile(t, list...).NewReader()
		var each []*timeline.Reader
		for _, f := range list {
			each = append(each, compile(t, f).NewReader())
		}
		for _, next := range someReads(t, 0) {
			want := next.at
			for _, r := range each {
				want += r.Read(next.clock, next.at) - next.at
			}
			require.Equal(t, want, all.Read(next.clock, next.at))
		}
	})
}

func TestQuietReadsNeedNotBeCounted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tl := compile(t, append(tinyMachine(t), byRead(t)...)...)
		counting, sparing := tl.NewReader(), tl.NewReader()
		for _, next := range someReads(t, 0) {
			got := sparing.Shows(next.clock, next.at)
			if next.at >= sparing.QuietUntil(next.clock) {
				got = sparing.Read(next.clock, next.at)
			}
			require.Equal(t, counting.Read(next.clock, next.at), got)
		}
	})
}

func TestFaultsAddedLaterAreAsIfKnownFromTheStart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, before := append(tinyMachine(t), byRead(t)...), someReads(t, 0)
		running := compile(t, list...).NewReader()
		for _, next := range before {
			running.Read(next.clock, next.at)
		}
		now := before[len(before)-1].at + 1
		for _, f := range append(tiny(t), byRead(t)...) {
			list = append(list, faultlist.Later(f, now, running))
		}
		tl := compile(t, list...)
		running.Switch(tl)

		knowing := tl.NewReader()
		for _, next := range before {
			knowing.Read(next.clock, next.at)
		}
		for _, next := range someReads(t, now) {
			require.Equal(t, knowing.Read(next.clock, next.at), running.Read(next.clock, next.at))
		}
	})
}

func TestEndedFaultsKeepThePastAndDoNoMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, reads := append(tinyMachine(t), byRead(t)...), someReads(t, 1)
		r := compile(t, list...).NewReader()
		for _, next := range reads {
			r.Read(next.clock, next.at)
		}
		now, faulty := reads[len(reads)-1].at, r.Timeline
		r.Switch(compile(t, faultlist.End(faultlist.End(list, now), now+50)...))

		require.Equal(t, arith.Forever, r.Asleep(now))
		for _, c := range append(counters, wall) {
			for at := range now + 1 {
				require.Equal(t, faulty.Shows(c, at), r.Shows(c, at), "clock %d at %v", c, at)
			}
			require.Equal(t, arith.Forever, r.QuietUntil(c))
			require.Equal(t, arith.Forever, r.Piece(c, now).Until)
			require.Equal(t, faulty.Shows(c, now)+sec, r.Read(c, now+sec))
		}
	})
}

func TestAStallThatRepeatsCanComeAgainOnceEnded(t *testing.T) {
	stall := faults.Stall{For: 6 * sec, Every: 10 * sec}
	list := faultlist.End([]faults.Fault{stall}, 13*sec)
	tl := compile(t, append(list, faultlist.Later(stall, 15*sec, nil))...)
	require.Equal(t, []time.Duration{4, 6, 6, 10}, shown(tl, timeline.Counter, 13, 15, 21, 25))
}

func TestAReaderOfManyRepeatingLeapsAgreesWithItsTimeline(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := append(tinyMachine(t), byRead(t)...)
		for range 20 {
			list = append(list, faults.Leap{
				Clock: faults.Wall, At: instant(t, 0, 60), By: instant(t, 1, 9) * (2*instant(t, 0, 1) - 1),
				Every: instant(t, 1, 40), For: instant(t, 0, 60), Seed: int64(instant(t, 0, 1)),
			})
		}
		r := compile(t, list...).NewReader()
		for _, next := range someReads(t, 0) {
			r.Read(next.clock, next.at)
			to := max(0, next.at+instant(t, -10, 2))
			from, tl := max(0, to-instant(t, 0, 10)), r.Timeline
			require.Equal(t, tl.Harm(wall, from, to), r.Harm(wall, from, to))
			require.Equal(t, tl.Piece(wall, from), r.Piece(wall, from))
			require.Equal(t, fmt.Sprint(tl.Jumped(wall, to)), fmt.Sprint(r.Jumped(wall, to)))
		}
	})
}

func BenchmarkLeapsAtReads(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		list := make([]faults.Fault, n)
		for i := range list {
			list[i] = faults.Leap{Read: i + 1, By: ms}
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				r := compile(b, list...).NewReader()
				for i := range n {
					r.Read(timeline.Counter, time.Duration(i))
				}
			}
		})
	}
}
