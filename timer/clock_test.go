package timer_test

import (
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

// elapsedOn returns a new clock's readings as durations. Since goes by the
// monotonic reading, so the real date cannot disturb them.
func elapsedOn(t require.TestingT, src source.Source, opts ...timer.Option) (*timer.Clock, func() time.Duration) {
	clock, err := timer.NewClock(src, opts...)
	require.NoError(t, err)
	zero := clock.Now()
	return clock, func() time.Duration { return clock.Since(zero) }
}

// worstStepBack reads on several goroutines. Each reading is set against the
// highest that had been published before it began.
func worstStepBack(reads int, read func() time.Duration) time.Duration {
	var highest, worst atomic.Int64
	raise := func(most *atomic.Int64, to int64) {
		for old := most.Load(); to > old && !most.CompareAndSwap(old, to); {
			old = most.Load()
		}
	}
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range reads {
				before := highest.Load()
				reading := int64(read())
				raise(&worst, before-reading)
				raise(&highest, reading)
			}
		})
	}
	readers.Wait()
	return time.Duration(worst.Load())
}

func TestClockKeepsItsOrderAcrossGoroutines(t *testing.T) {
	cores := func(skew time.Duration) faults.Fault {
		return faults.Migrate{At: ms, Every: 7 * us, Offsets: []time.Duration{0, skew}}
	}
	for name, c := range map[string]struct {
		fault faults.Fault
		fast  time.Duration // the most that the fast path may step back
	}{
		"drift":       {faults.Drift{PPM: 500}, 0},
		"leaps":       {faults.Leap{At: ms, By: 4687 * ms, Every: ms}, 0},
		"small leaps": {faults.Leap{At: ms, By: 3 * us, Every: 50 * us}, 0},
		"stall":       {faults.Stall{At: ms, For: ms}, 0},
		"rate":        {faults.Rate{At: ms, Factor: 3}, 0},
		"tick resets": {faults.Reset{Clock: faults.Tick, At: ms}, 0},
		"large skew":  {cores(-59 * ms), 0},
		"small skew":  {cores(-5 * us), timer.Window},
	} {
		for option, allowed := range map[*timer.Option]time.Duration{new(timer.Option): 0, new(timer.FastPath()): c.fast} {
			m := linux
			m.CallCost = 100
			_, src := machine(t, m, c.fault)
			_, read := elapsedOn(t, src.Source, *option)
			require.LessOrEqual(t, worstStepBack(10_000, read), allowed, name)
		}
	}
}

func TestClockKeepsItsBoundOnTheFastPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.Duration(rapid.IntRange(1, 2e6).Draw(t, "at"))
		fault := rapid.SampledFrom([]faults.Fault{
			faults.Drift{PPM: 500}, faults.Drift{PPM: -500}, faults.Rate{At: at, Factor: 0.34}, faults.Rate{At: at, Factor: 3},
			faults.Leap{At: at, By: time.Second}, faults.Leap{At: at, By: 15 * us, Every: 40 * us}, faults.Leap{At: at, By: -time.Second},
		}).Draw(t, "fault")
		m := source.Machine{Frequency: 2_595_123_456, TickPeriod: rapid.SampledFrom([]time.Duration{1, us, 100 * us}).Draw(t, "tick")}
		every := time.Duration(rapid.IntRange(1, 3000).Draw(t, "every"))
		fake, src := machine(t, m, fault)
		clock, read := elapsedOn(t, src, timer.FastPath())
		var last time.Duration
		for range 3000 {
			fake.Advance(every)
			reading := read()
			if reading < last || (reading-fake.Now()).Abs() > clock.Bound() {
				t.Fatalf("it read %v after %v, at %v", reading, last, fake.Now())
			}
			last = reading
		}
	})
}

func TestClockChecksSeldomOnTheFastPath(t *testing.T) {
	fake, src := machine(t, linux)
	clock, read := elapsedOn(t, src, timer.FastPath())
	for range 100_000 {
		fake.Advance(10)
		require.Equal(t, fake.Now(), read())
	}
	// One for each of 50 windows, and about 98 at random.
	require.InDelta(t, 150, src.ticks, 80)
	require.True(t, clock.Stats().FastPath)
}

func TestAStallInsideTheWindowCannotFreezeTheClock(t *testing.T) {
	fake, src := machine(t, linux, faults.Stall{At: 5 * us})
	clock, read := elapsedOn(t, src, timer.FastPath())
	// The chance of no check in so many reads is below 1 in 10^16.
	for range 40_000 {
		fake.Advance(ms)
		read()
	}
	require.Equal(t, fake.Now(), read())
	require.False(t, clock.Stats().FastPath)
}

func TestClockCallbackMayReadTheClock(t *testing.T) {
	fake, src := machine(t, linux, faults.Leap{At: ms, By: time.Second})
	var read func() time.Duration
	var seen []time.Duration
	_, read = elapsedOn(t, src, timer.OnCorrection(func(c timer.Correction) { seen = append(seen, c.At, read()) }))
	fake.Advance(2 * ms)
	require.Equal(t, 2*ms, read())
	require.Equal(t, []time.Duration{2 * ms, 2 * ms}, seen)
}

func TestSinceAndUntilSaturate(t *testing.T) {
	fake, src := machine(t, linux)
	clock, _ := elapsedOn(t, src)
	fake.Advance(time.Hour)
	require.EqualValues(t, int64(math.MaxInt64), clock.Since(clock.Now().Add(-math.MaxInt64).Add(-time.Minute)))
	now, past, future := clock.Now(), time.Time{}, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	require.Equal(t,
		[]time.Duration{math.MaxInt64, math.MinInt64, math.MinInt64, math.MaxInt64, time.Minute, time.Minute},
		[]time.Duration{
			clock.Since(past), clock.Since(future), clock.Until(past), clock.Until(future),
			clock.Since(now.Add(-time.Minute)), clock.Until(now.Add(time.Minute)),
		})
}

func TestAWindowSurvivesAWrapAndAStepBackOfTheTick(t *testing.T) {
	for _, fault := range []faults.Fault{faults.Wrap{At: 5 * us}, faults.Leap{Clock: faults.Tick, At: 5 * us, By: -time.Second}} {
		m := linux
		m.CounterBits = 56
		fake, src := machine(t, m, fault)
		_, read := elapsedOn(t, src, timer.FastPath())
		for range 30_000 { // enough for forced checks within the window
			fake.Advance(1)
			require.InDelta(t, fake.Now(), read(), 30, fault.Kind())
		}
	}
}

// interrupted lets something happen just after one read of the counter.
type interrupted struct {
	*counting
	once func()
}

func (i *interrupted) OrderedCounter() uint64 {
	value, once := i.counting.OrderedCounter(), i.once
	if i.once = nil; once != nil {
		once()
	}
	return value
}

func TestAReaderThatIsOvertakenByACheckIsStillRight(t *testing.T) {
	fake, counted := machine(t, linux, faults.Leap{At: 500 * ms, By: time.Hour})
	src := &interrupted{counting: counted}
	_, read := elapsedOn(t, src, timer.FastPath())
	for _, pause := range []time.Duration{3 * us, time.Second} {
		fake.Advance(ms)
		src.once = func() { read(); fake.Advance(pause) }
		require.Equal(t, fake.Now()+pause, read())
	}
}
