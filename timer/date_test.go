package timer

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/source"
)

// moveWall changes only the wall part of t, as a change of date or a suspend
// does to time.Now. Package time has no way to, and a test may not set the date.
func moveWall(t *testing.T, from time.Time, by time.Duration) time.Time {
	moved := from.Add(by)
	(*struct {
		wall      uint64
		monotonic int64
	})(unsafe.Pointer(&moved)).monotonic -= int64(by)
	require.Zero(t, moved.Sub(from))
	require.Equal(t, by, moved.Round(0).Sub(from))
	return moved
}

func requireRealDate(t *testing.T, now time.Time) {
	require.WithinDuration(t, time.Now().Round(0), now.Round(0), time.Minute)
}

func TestNowFollowsTheDateButNotItsJumps(t *testing.T) {
	for _, jump := range []time.Duration{time.Hour, -time.Hour} {
		fake, err := source.NewFake(source.Machine{TickPeriod: 1})
		require.NoError(t, err)
		clock, err := newClock(fake, options{}, func() time.Time { return moveWall(t, time.Now(), jump) })
		require.NoError(t, err)
		zero := *clock.epoch.Load()

		fake.Advance(time.Second)
		now := clock.Now()
		requireRealDate(t, now)
		require.True(t, hasMonotonic(now))
		require.Equal(t, time.Second, now.Sub(zero))
	}
}

func TestAPauseWhileStartingDoesNotPartTheClockFromTheDate(t *testing.T) {
	fake, err := source.NewFake(source.Machine{TickPeriod: 1})
	require.NoError(t, err)
	zero, pause := time.Now(), time.Second
	clock, err := newClock(fake, options{}, func() time.Time {
		now := zero.Add(fake.Now())
		fake.Advance(pause)
		pause = 0
		return now
	})
	require.NoError(t, err)
	require.Equal(t, time.Second, clock.Since(zero))
}

func TestABubbleDoesNotDisturbTheProcessClock(t *testing.T) {
	for _, firstCallInBubble := range []bool{true, false} {
		process.once = sync.Once{}
		if !firstCallInBubble {
			Now()
		}
		var inside time.Time
		synctest.Test(t, func(t *testing.T) {
			inside = Now()
			time.Sleep(1000 * time.Hour)
			require.Less(t, Since(inside), time.Minute)
		})
		requireRealDate(t, inside)

		outside := Now()
		requireRealDate(t, outside)
		require.True(t, hasMonotonic(outside), "the very next call has a monotonic reading")
		require.False(t, outside.Before(inside))
		require.Less(t, time.Since(outside).Abs(), time.Minute)
	}
}

func TestTheStandardSourceFollowsABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock, err := NewClock(source.Standard())
		require.NoError(t, err)
		time.Sleep(1000 * time.Hour)
		require.Equal(t, time.Now(), clock.Now())
		require.Zero(t, clock.Stats().Corrections())
	})
}
