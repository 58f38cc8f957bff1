package timer_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
)

var soak = flag.Duration("soak", 0, "run TestSoak for this long")

// A reference sets a timer against the standard clock. That is read on both
// sides of the start and of each read, so that no pause looks like an error.
type reference struct {
	before, after time.Time
	read          func() time.Duration
	last          time.Duration
	worst, back   time.Duration
}

func against(start func() (read func() time.Duration)) *reference {
	r := &reference{before: time.Now()}
	r.read, r.after = start(), time.Now()
	return r
}

func (r *reference) compare() {
	least := time.Since(r.after)
	reading := r.read()
	most := time.Since(r.before)
	r.worst = max(r.worst, least-reading, reading-most)
	r.back, r.last = max(r.back, r.last-reading), reading
}

// tolerance adds the standard clock's own step. Under Wine, a busy server can
// leave the tick late as well.
func tolerance(bound time.Duration) time.Duration {
	if runtime.GOOS == "windows" {
		return bound + time.Second
	}
	return bound + source.Standard().Traits().TickStep
}

func (r *reference) requireWithin(t *testing.T, bound time.Duration) {
	for time.Since(r.after) < 100*ms {
		for range 1000 {
			r.compare()
		}
		time.Sleep(ms)
	}
	r.compare()
	require.Zero(t, r.back)
	require.Positive(t, r.last)
	require.LessOrEqual(t, r.worst, tolerance(bound))
}

func startTimer() func() time.Duration { return timer.Start().Elapsed }

func startNow() func() time.Duration {
	zero := timer.Now()
	return func() time.Duration { return timer.Since(zero) }
}

func TestStartOnThisMachine(t *testing.T) {
	watch := timer.Start()
	require.Equal(t, source.System().Traits().Name, watch.Stats().Source)
	require.True(t, watch.Stats().FastPath)
	against(startTimer).requireWithin(t, watch.Bound())
}

// On Windows time.Since would give one or two values here.
func TestReadingsMoveWithTheCounter(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("this target's clock may be coarse")
	}
	watch, values := timer.Start(), map[time.Duration]bool{}
	for range 10_000 {
		values[watch.Elapsed()] = true
	}
	require.Greater(t, len(values), 50)
}

func TestNowOnThisMachine(t *testing.T) {
	bound := timer.Default().Bound()
	against(startNow).requireWithin(t, 2*bound)
	require.Zero(t, worstStepBack(100_000, startNow()))

	before, now, after := time.Now(), timer.Now(), time.Now()
	require.WithinRange(t, now, before.Add(-tolerance(bound)), after.Add(tolerance(bound)))
	require.Negative(t, timer.Until(before.Add(-time.Minute)))
}

func TestSinceSaturatesOnThisMachine(t *testing.T) {
	now := timer.Now()
	require.EqualValues(t, int64(math.MaxInt64), timer.Since(now.Add(-math.MaxInt64).Add(-time.Minute)))
	require.InDelta(t, time.Hour, timer.Since(now.Add(-time.Hour)), float64(time.Minute))
	require.InDelta(t, -time.Hour, timer.Since(now.Add(time.Hour)), float64(time.Minute))
}

// Readers replace the cached date while others use it.
func TestTheDateOfNowIsTheSystems(t *testing.T) {
	slack := tolerance(timer.Default().Bound())
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for start := time.Now(); time.Since(start) < 100*ms; {
				before, now, after := time.Now().Round(0), timer.Now().Round(0), time.Now().Round(0)
				if !assert.WithinRange(t, now, before.Add(-slack), after.Add(slack)) {
					return
				}
			}
		})
	}
	readers.Wait()
}

// A source that wraps the system's may change its tick, so the timer must ask the wrapper.
type anHourFast struct {
	source.Source
	ahead uint64
}

func (s *anHourFast) TickCount() uint64 { return s.Source.TickCount() + s.ahead }

func TestAWrappedSystemSourceIsNotBypassed(t *testing.T) {
	for name, build := range builders {
		src := &anHourFast{Source: source.OS()}
		watch := build(t, src, timer.FastPath())
		src.ahead = uint64(time.Hour)
		require.Greater(t, watch.Elapsed(), 59*time.Minute, name)
	}
}

func TestABubbleDoesNotDisturbTheProcessClock(t *testing.T) {
	for _, firstCallInBubble := range []bool{true, false} {
		if timer.ForgetDefault(); !firstCallInBubble {
			timer.Now()
		}
		before := time.Now()
		var inside time.Time
		synctest.Test(t, func(t *testing.T) {
			inside = timer.Now()
			time.Sleep(1000 * time.Hour)
			require.Less(t, timer.Since(inside), time.Minute)
		})
		for _, now := range []time.Time{inside, timer.Now()} {
			require.NotEqual(t, now, now.Round(0), "it has a monotonic reading")
			require.WithinDuration(t, before, now, time.Minute)
			require.WithinDuration(t, before, now.Round(0), time.Minute)
		}
	}
}

func TestTheStandardSourceFollowsABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := startClock(t, source.Standard(), timer.FastPath())
		for _, sleep := range []time.Duration{0, 0, 500 * us, 1000 * time.Hour} {
			time.Sleep(sleep)
			require.Equal(t, time.Now(), clock.Now())
		}
		require.Zero(t, clock.Stats().Corrections())
	})
}

func TestALeapInjectedIntoThisMachineIsRemoved(t *testing.T) {
	var zero time.Time
	armed := func() time.Duration {
		if zero.IsZero() {
			return 0
		}
		return time.Since(zero)
	}
	src, err := faults.Inject(source.System(), armed, faults.Leap{At: 20 * ms, By: 4687 * ms})
	require.NoError(t, err)
	var watch *timer.Timer
	r := against(func() func() time.Duration {
		watch, zero = start(t, src, timer.FastPath()), time.Now()
		return watch.Elapsed
	})
	r.requireWithin(t, watch.Bound())
	require.InDelta(t, 4687*ms, watch.Stats().CounterAhead.Largest, float64(tolerance(watch.Bound())+50*ms))
}

func TestNoReadAllocates(t *testing.T) {
	timers := []*timer.Timer{timer.Start(), start(t, source.System()), start(t, source.OS())}
	if _, ok := source.System().(source.Pinner); ok {
		timers = append(timers, start(t, source.System(), timer.PinLowest()))
	}
	for _, watch := range timers {
		require.Zero(t, testing.AllocsPerRun(1000, func() { watch.Elapsed(); watch.CPU() }))
		require.Zero(t, watch.Stats().PinFailures)
	}
	checked, err := timer.NewClock(source.System())
	require.NoError(t, err)
	time.Sleep(20 * ms)
	require.Zero(t, testing.AllocsPerRun(1000, func() { checked.Now() }))
	require.Zero(t, testing.AllocsPerRun(1000, func() { timer.Until(timer.Now()); timer.Since(time.Time{}) }))
}

// Every core runs tight loops, and now and then sleeps. There are twice as many
// goroutines as cores, so that the cores stay loaded.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("opt in with -soak 10m -timeout 0")
	}
	timer.Now()
	var workers sync.WaitGroup
	for worker := range 2 * runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			r := against([]func() func() time.Duration{startTimer, startNow}[worker%2])
			random := rand.New(rand.NewPCG(1, uint64(worker)))
			reads := 0
			for time.Since(r.after) < *soak {
				burst := random.IntN(1 << random.IntN(21))
				for range burst {
					r.compare()
				}
				reads += burst
				time.Sleep(time.Duration(random.Int64N(1 << random.IntN(25))))
			}
			t.Logf("%d reads, worst difference %v, worst step back %v", reads, r.worst, r.back)
			assert.Zero(t, r.back)
			assert.LessOrEqual(t, r.worst, 20*us)
		})
	}
	workers.Wait()
	t.Logf("%+v", timer.Default().Stats())
}
