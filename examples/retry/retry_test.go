package retry_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/examples/retry"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

// leaping is the bubble's own clock, with a leap of its counter.
func leaping(t *testing.T) source.Source {
	start := time.Now()
	src, err := faults.Inject(source.Standard(), func() time.Duration { return time.Since(start) },
		faults.Leap{At: 2 * time.Second, By: time.Hour})
	require.NoError(t, err)
	return src
}

func never() bool { return false }

func TestALeapCutsTheRetriesShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		src := leaping(t)
		unguarded := func() time.Time { return time.Unix(0, int64(src.Counter())) }
		require.Equal(t, 2, retry.For(time.Minute, unguarded, never))
	})
}

func TestTheGuardedClockGivesTheWholeMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock, err := timer.NewClock(leaping(t))
		require.NoError(t, err)
		require.Equal(t, 60, retry.For(time.Minute, clock.Now, never))
	})
}
