package timer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

// dateError returns how far the wall part of now is ahead of the wall clock.
func dateError(now time.Time, src source.Dater) time.Duration { return now.Round(0).Sub(src.Date()) }

func TestTheDateJumpsAndTheMonotonicReadingDoesNot(t *testing.T) {
	for _, m := range []source.Machine{linux, {}} {
		for _, jump := range []time.Duration{time.Hour, -time.Hour, 50 * us} {
			// What Now runs, and a clock that asks for the date at every read.
			for late, option := range map[time.Duration]timer.Option{5 * ms: timer.FastPath(), 0: nil} {
				fake, src := machine(t, m, faults.Leap{Clock: faults.Wall, At: 10 * ms, By: jump})
				clock := startClock(t, src, option, exactIfCoarse(src))
				zero := clock.Now()
				for fake.Now() < 20*ms {
					fake.Advance(70 * us)
					now := clock.Now()
					require.Equal(t, fake.Now(), now.Sub(zero))
					require.Equal(t, fake.Now(), clock.Since(zero))
					if fake.Now() < 10*ms || fake.Now() >= 10*ms+late {
						require.InDelta(t, 0, dateError(now, src), float64(late/1000))
					}
				}
			}
		}
	}
}

func TestTheDateIsRightAcrossTheEndOfASecond(t *testing.T) {
	m := linux
	m.Date = time.Date(2030, time.January, 1, 0, 0, 0, 997_000_000, time.UTC)
	fake, src := machine(t, m)
	clock := startClock(t, src, timer.FastPath())
	last := clock.Now().Round(0)
	for fake.Now() < 10*ms {
		fake.Advance(300)
		now := clock.Now().Round(0)
		if off := dateError(now, src); !now.After(last) || now.Nanosecond() >= 1e9 || off > 0 || off < -5*us {
			t.Fatalf("%v after %v, which is %v off", now, last, off)
		}
		last = now
	}
}

// On macOS and Windows, NTP slews the date and not the monotonic clock.
func TestASlewedDateIsFollowedWithoutAStepBack(t *testing.T) {
	for _, ppm := range []int{-500, 500} {
		fake, src := machine(t, linux, faults.Drift{Clock: faults.Wall, PPM: ppm})
		clock := startClock(t, src, timer.FastPath())
		last := clock.Now().Round(0)
		for fake.Now() < 20*ms {
			fake.Advance(500)
			now := clock.Now().Round(0)
			if off := dateError(now, src); now.Before(last) || off > 1 || off < -8*us {
				t.Fatalf("%d ppm: %v after %v, which is %v off", ppm, now, last, off)
			}
			last = now
		}
	}
}

// It has on macOS, where counter and tick are one clock.
func TestAStepBackOfTheMonotonicClockMovesNeitherPart(t *testing.T) {
	fake, src := machine(t, linux, faults.Leap{Clock: faults.Both, At: time.Second, By: -time.Hour})
	clock := startClock(t, costly{src.Source}, timer.FastPath())
	zero := clock.Now()
	for fake.Now() < 2*time.Second {
		fake.Advance(300 * us)
		require.InDelta(t, 0, dateError(clock.Now(), src), float64(5*us))
	}
	require.InDelta(t, fake.Now(), clock.Since(zero), float64(201*ms))
}

func TestAPauseBeforeTheDateIsNotKept(t *testing.T) {
	fake, counted := machine(t, linux)
	src := &slowDate{counting: counted, fake: fake}
	clock := startClock(t, src, timer.FastPath())
	for _, pause := range []time.Duration{0, 0, 300 * us, 0} {
		fake.Advance(6 * ms)
		src.pause = pause
		clock.Now()
		require.Zero(t, dateError(clock.Now(), src))
	}
}

// slowDate is preempted once, just before it tells the date.
type slowDate struct {
	*counting
	fake  *source.Fake
	pause time.Duration
}

func (s *slowDate) Date() time.Time {
	s.fake.Advance(s.pause)
	s.pause = 0
	return s.counting.Date()
}

func TestADateWithNoRoomForAMonotonicReadingIsStillRight(t *testing.T) {
	m := linux
	m.Date = time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)
	fake, src := machine(t, m)
	clock := startClock(t, src, timer.FastPath())
	for range 5 {
		fake.Advance(us)
		require.Zero(t, dateError(clock.Now(), src))
	}
}

func TestWithoutAWallClockTheDateStartsAtTimeNow(t *testing.T) {
	fake, src := machine(t, linux)
	before := time.Now()
	clock := startClock(t, struct{ source.Source }{src}, timer.FastPath())
	zero := clock.Now().Round(0)
	require.WithinRange(t, zero, before.Round(0), time.Now().Round(0))
	for range 5 {
		fake.Advance(300 * us)
		require.Equal(t, fake.Now(), clock.Now().Round(0).Sub(zero))
	}
}

func TestWithoutAWallClockTheDateJumpsWithTheSystems(t *testing.T) {
	_, src := machine(t, linux)
	clock := startClock(t, struct{ source.Source }{src})
	zero := clock.Now()
	clock.StartedOn(time.Now().Add(-time.Hour))
	require.WithinDuration(t, time.Now(), clock.Now().Round(0), time.Minute)
	require.Zero(t, clock.Now().Sub(zero))
}

func TestAClockThatIsPausedWhileStartingStartsAgain(t *testing.T) {
	fake, counted := machine(t, linux)
	clock := startClock(t, &interrupted{counted, func() { fake.Advance(time.Second) }})
	require.Zero(t, clock.Elapsed())
}

func TestNowIsInTheLocalTimeOfTheMoment(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	for range 100 {
		time.Local = time.FixedZone("elsewhere", 3600)
		require.Same(t, time.Local, timer.Now().Location())
	}
}
