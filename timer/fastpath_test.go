package timer_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

// checksIn reads the timer, and returns how many of the reads checked the tick.
func checksIn(fake *source.Fake, src *counting, watch *timer.Timer, reads int, every time.Duration) (checks int) {
	for range reads {
		fake.Advance(every)
		before := src.ticks
		if watch.Elapsed(); src.ticks > before {
			checks++
		}
	}
	return checks
}

func TestWhenTheFastPathChecks(t *testing.T) {
	for every, want := range map[time.Duration]int{
		0:            1028, // the counter has not advanced
		1:            4,    // one in 257
		us:           52,   // one a window
		timer.Window: 1028,
	} {
		fake, src := machine(t, linux)
		watch := start(t, src, timer.FastPath())
		require.Equal(t, want, checksIn(fake, src, watch, 1028, every), "every %v", every)
		require.Equal(t, fake.Now(), watch.Elapsed())
		require.Equal(t, 2+5*us+2*timer.Window, watch.Bound())
	}
}

func TestWhenTheFastPathIsIgnored(t *testing.T) {
	for _, c := range []struct {
		bits   int
		option timer.Option
		fast   bool
	}{{56, nil, true}, {55, nil, false}, {64, timer.PinLowest(), false}} {
		fake, src := machine(t, source.Machine{Frequency: 1e9, TickPeriod: 1, CounterBits: c.bits})
		watch := start(t, src, timer.FastPath(), c.option)
		require.Equal(t, c.fast, checksIn(fake, src, watch, 100, us) < 100)
		require.Equal(t, c.fast, watch.Bound() > timer.Window)
		require.Equal(t, c.fast, watch.Stats().FastPath)
	}
}

func TestTheFastPathStaysOffAfterACorrection(t *testing.T) {
	fake, src := machine(t, linux, faults.Leap{At: time.Minute, By: time.Second})
	watch := start(t, src, timer.FastPath())
	checksIn(fake, src, watch, 1, time.Minute)
	require.Equal(t, 100, checksIn(fake, src, watch, 100, us))

	checksIn(fake, src, watch, 1, 5*time.Second)
	watch.Reset()
	checksIn(fake, src, watch, 1, 4999*ms)
	require.Equal(t, 100, checksIn(fake, src, watch, 100, us), "a reset is no pardon")

	checksIn(fake, src, watch, 1, ms)
	require.Equal(t, 5, checksIn(fake, src, watch, 100, us))
}

func TestTheFastPathIsNotUsedOnAFarFasterCounter(t *testing.T) {
	for factor, fast := range map[float64]bool{0.5: true, 1.083: true, 1.2: false} {
		fake, src := machine(t, linux, faults.Rate{Factor: factor})
		watch := start(t, src, timer.FastPath())
		checksIn(fake, src, watch, 11_000, ms)
		require.Equal(t, fast, checksIn(fake, src, watch, 100, us) < 100, factor)
		require.InDelta(t, fake.Now(), watch.Elapsed(), 10)
	}
}

func TestAStallInAnIdleGapGivesOneWindowOfLateReadings(t *testing.T) {
	fake, src := machine(t, linux, faults.Stall{At: 2 * us, For: time.Second})
	watch := start(t, src, timer.FastPath())
	checksIn(fake, src, watch, 1, us)
	fake.Advance(time.Second + 2*us)
	require.Equal(t, 3*us, watch.Elapsed())
	fake.Advance(timer.Window)
	require.Equal(t, fake.Now(), watch.Elapsed())
}

func TestTheFastPathSaturatesToo(t *testing.T) {
	fake, src := machine(t, source.Machine{Frequency: 1e9, TickPeriod: 1})
	_, read := elapsedOn(t, src, timer.FastPath())
	for _, step := range []time.Duration{math.MaxInt64 - 10*us, us, us, time.Hour} {
		fake.Advance(step)
		require.Equal(t, fake.Now(), read())
	}
}
