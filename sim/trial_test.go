package sim_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/sim"
)

func try(t *testing.T, property func(*sim.Clock) error, lines ...string) sim.Outcome {
	o, err := sim.Try(t, parse(t, lines...), time.Minute, property)
	require.NoError(t, err)
	return o
}

func TestAFailedAssertionIsShrunk(t *testing.T) {
	found := sim.Hunt(t, func(c *sim.Clock) error {
		start := c.Now().UTC()
		c.Sleep(sec)
		require.Positive(c.T(), c.Since(start))
		return nil
	}, sim.WantFailure())
	require.Len(t, found.Faults, 1)
	require.InDelta(t, -1500*ms, found.Faults[0].(faults.Leap).By, float64(500*ms))
}

func complain(tb testing.TB) {
	tb.Helper()
	tb.Error("through a helper")
}

//nolint:thelper // the lines that are logged should be these functions' own
func TestEveryWayToFailTheRunsTIsAFailure(t *testing.T) {
	for want, fail := range map[string]func(testing.TB){
		`^the property failed its T$`:                        testing.TB.Fail,
		`^trial_test.go:\d+: a 1\ntrial_test.go:\d+: b 2$`:   func(tb testing.TB) { tb.Log("a", 1); tb.Errorf("b %d", 2) },
		`^trial_test.go:\d+: stop$`:                          func(tb testing.TB) { tb.Fatal("stop"); tb.Log("not reached") },
		`^raw$`:                                              func(tb testing.TB) { _, _ = fmt.Fprintln(tb.Output(), "raw"); tb.FailNow() },
		`^trial_test.go:\d+: in a cleanup$`:                  func(tb testing.TB) { tb.Cleanup(func() { tb.Fatalf("in a cleanup") }) },
		`^panic: in a cleanup`:                               func(tb testing.TB) { tb.Cleanup(func() { panic("in a cleanup") }) },
		`^trial_test.go:\d+: before\npanic: after`:           func(tb testing.TB) { tb.Log("before"); panic("after") },
		`^trial_test.go:\d+: elsewhere\ndeadlock: these gor`: func(tb testing.TB) { go func() { tb.Error("elsewhere") }(); select {} },
	} {
		o := try(t, func(c *sim.Clock) error { fail(c.T()); return nil })
		require.Error(t, o.Failure, want)
		require.Regexp(t, want, o.Failure.Error())
	}

	o := try(t, func(c *sim.Clock) error { c.T().Log("here"); complain(c.T()); return nil })
	var logged, complained int
	_, err := fmt.Sscanf(o.Failure.Error(), "trial_test.go:%d: here\ntrial_test.go:%d: through a helper", &logged, &complained)
	require.NoError(t, err)
	require.Equal(t, logged, complained)
}

func TestTestifysTraceEndsAtTheProperty(t *testing.T) {
	o := try(t, func(c *sim.Clock) error { require.Positive(c.T(), -1); return nil })
	require.Regexp(t, `Error Trace:\t.*trial_test.go:\d+\n\s+Error: `, o.Failure.Error())
}

func TestALogIsNoFailureAndASkipIsNoPass(t *testing.T) {
	require.Equal(t, sim.Outcome{}, try(t, func(c *sim.Clock) error { c.T().Log("fine"); return nil }))
	o := try(t, func(c *sim.Clock) error { c.T().Skip("not now"); return errors.New("not reached") })
	require.NoError(t, o.Failure)
	require.ErrorContains(t, o.SetAside, "skipped")
}

func TestCleanupsRunInTheRunsBubble(t *testing.T) {
	for _, end := range []func(testing.TB){func(testing.TB) {}, testing.TB.FailNow, func(testing.TB) { select {} }} {
		var order []string
		try(t, func(c *sim.Clock) error {
			stop := make(chan bool)
			go func() { <-stop }()
			c.T().Cleanup(func() { close(stop); order = append(order, "first") })
			c.T().Cleanup(func() {
				<-c.T().Context().Done()
				c.Sleep(sec)
				order = append(order, "second")
				c.T().FailNow()
			})
			end(c.T())
			return nil
		})
		require.Equal(t, []string{"second", "first"}, order)
	}
}

func TestOnlyAHuntsClockHasAT(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { require.Panics(t, func() { machine(t).T() }) })
}

func janitor(c *sim.Clock) {
	for {
		c.Sleep(sec)
	}
}

func TestGoroutinesThatAreLeftBehindAreNoFailure(t *testing.T) {
	sim.Hunt(t, func(c *sim.Clock) error {
		go janitor(c)
		c.Sleep(time.Minute)
		c.Now()
		return nil
	}, sim.Runs(50))
}

func awaitReply(replies chan bool) { <-replies }

func TestADeadlockNamesItsGoroutines(t *testing.T) {
	stuck := func(*sim.Clock) error {
		replies := make(chan bool)
		for range 3 {
			go awaitReply(replies)
		}
		select {}
	}
	require.Regexp(t, `^deadlock: these goroutines wait for ever
3 goroutines \[chan receive\]:
    \S+/sim_test.awaitReply
        \S+/trial_test.go:\d+
    created by \S+/sim_test.TestADeadlockNamesItsGoroutines.func1
        \S+/trial_test.go:\d+
goroutine \[select \(no cases\)\]:
    \S+/sim_test.TestADeadlockNamesItsGoroutines.func1
        \S+/trial_test.go:\d+$`, try(t, stuck).Failure.Error())

	behindAJanitor := try(t, func(c *sim.Clock) error { go janitor(c); return stuck(c) })
	require.ErrorContains(t, behindAJanitor.Failure, "awaitReply")
}

func TestADeadlockOnAMutexIsAFailure(t *testing.T) {
	o := try(t, func(*sim.Clock) error {
		var mu sync.Mutex
		for {
			mu.Lock()
		}
	}, "leap clock=wall by=1s")
	require.ErrorContains(t, o.Failure, "deadlock: these goroutines wait for ever\ngoroutine [sync.Mutex.Lock]")
}

func TestAFailureThatLeavesAMutexLockedIsKept(t *testing.T) {
	o := try(t, func(c *sim.Clock) error {
		var mu sync.Mutex
		go janitor(c)
		c.T().Cleanup(mu.Lock)
		mu.Lock()
		return errors.New("the cause")
	}, "leap clock=wall by=1s")
	require.EqualError(t, o.Failure, "the cause")
}

// readUnder has two goroutines read the clock under a mutex, every second of true time.
func readUnder(mu *sync.Mutex, c *sim.Clock) error {
	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			for range 3 {
				time.Sleep(sec)
				mu.Lock()
				c.Now()
				mu.Unlock()
			}
		})
	}
	readers.Wait()
	return nil
}

func TestWhatABubbleCannotSimulateIsSetAside(t *testing.T) {
	var mu sync.Mutex
	o := try(t, func(c *sim.Clock) error { return readUnder(&mu, c) }, "suspend for=1m")
	require.NoError(t, o.Failure)
	require.ErrorContains(t, o.SetAside, "waits for a mutex")
	if sim.Patched {
		require.True(t, mu.TryLock(), "later runs may need the mutex")
	}

	o = try(t, func(c *sim.Clock) error { c.Sleep(time.Minute); return nil }, "suspend at=1s for=2500000h")
	require.NoError(t, o.Failure)
	require.ErrorContains(t, o.SetAside, "never wakes")
}

func TestAJamWithNoFaultNamesItsGoroutines(t *testing.T) {
	o := try(t, func(c *sim.Clock) error {
		var mu sync.Mutex
		mu.Lock()
		go func() { defer mu.Unlock(); janitor(c) }()
		mu.Lock()
		return nil
	})
	require.ErrorContains(t, o.SetAside, "waits for a mutex")
	require.Contains(t, o.Goroutines, "[sync.Mutex.Lock]")
	require.Contains(t, o.Goroutines, "janitor")
}

func TestCodeThatReadsTheClockUnderAMutexPasses(t *testing.T) {
	sim.Hunt(t, func(c *sim.Clock) error { return readUnder(new(sync.Mutex), c) }, sim.Runs(100))
}

func TestARunEndsWithNoMutexHeldByASuspend(t *testing.T) {
	var shared sync.Mutex
	try(t, func(c *sim.Clock) error {
		go func() {
			shared.Lock()
			defer shared.Unlock()
			c.Now()
		}()
		time.Sleep(sec)
		return nil
	}, "suspend for=1m")
	assert.True(t, shared.TryLock())
}

func TestAHangInRealTimeNamesItsGoroutines(t *testing.T) {
	outside := make(chan bool)
	defer close(outside)
	_, err := sim.Try(t, parse(t), sec, func(*sim.Clock) error { awaitReply(outside); return nil })
	require.ErrorContains(t, err, "hangs in real time")
	require.ErrorContains(t, err, "awaitReply")
}
