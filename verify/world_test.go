package verify_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

func TestClocksShareTrueTime(t *testing.T) {
	var world verify.World
	early, err := world.Clock(exact(sec))
	require.NoError(t, err)
	world.Advance(time.Hour)
	world.Advance(-time.Minute)
	sleepy, err := world.GuardedClock(exact(sec, faults.Suspend{At: time.Hour + sec, For: time.Minute}))
	require.NoError(t, err)
	require.Equal(t, time.Date(2000, 1, 1, 1, 0, 0, 0, time.UTC), sleepy())

	world.Advance(sec)
	require.Equal(t, sleepy(), early(), "one machine's sleep passes for the other too")
	require.Equal(t, time.Hour+time.Minute+sec, world.Elapsed())

	_, err = world.Clock(exact(sec, faults.Leap{}))
	require.ErrorContains(t, err, "by is 0s")
}

func ExampleWorld() {
	s, _ := scenario.Named("q274323")
	var world verify.World
	trusting, _ := world.Clock(s)
	guarded, _ := world.GuardedClock(s)
	start := trusting()

	world.Advance(10 * time.Second)
	fmt.Println(trusting().Sub(start).Round(time.Millisecond), guarded().Sub(start))
	// Output: 14.687s 10s
}
