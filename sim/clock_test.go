package sim_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/timepatch"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/sim"
)

const (
	ms  = time.Millisecond
	sec = time.Second
)

func parse(t *testing.T, lines ...string) (s scenario.Scenario) {
	for _, line := range lines {
		one, err := scenario.ParseLine(line)
		require.NoError(t, err)
		s.Faults = append(s.Faults, one.Faults...)
	}
	return s
}

func machine(t *testing.T, lines ...string) *sim.Clock {
	c, err := sim.NewClock(parse(t, lines...))
	require.NoError(t, err)
	return c
}

// bubble runs a subtest in a bubble.
func bubble(t *testing.T, name string, f func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

// took returns the true time that f takes.
func took(f func()) time.Duration {
	start := timepatch.TrueNow()
	f()
	return timepatch.TrueNow().Sub(start)
}

func dates(from, to time.Time) time.Duration { return to.Round(0).Sub(from.Round(0)) }

func TestTheDateAndTheMonotonicReadingMoveApart(t *testing.T) {
	for line, want := range map[string]struct{ wall, counter time.Duration }{
		"leap clock=wall at=2s by=-1h":            {10*sec - time.Hour, 10 * sec},
		"leap clock=wall at=2s by=-1h for=1s":     {10 * sec, 10 * sec},
		"rate clock=wall at=2s factor=0.5":        {6 * sec, 10 * sec},
		"leap at=2s by=-1h":                       {10 * sec, 10*sec - time.Hour},
		"leap clock=both at=2s by=1s":             {10 * sec, 11 * sec},
		"glitch clock=wall at=2s by=3s":           {13 * sec, 10 * sec},
		"stall at=1s for=1s every=4s":             {10 * sec, 7 * sec},
		"suspend at=2s for=5s counter_stops=true": {10 * sec, 5 * sec},
		"leap clock=wall read=2 by=-1s":           {9 * sec, 10 * sec},
	} {
		bubble(t, line, func(t *testing.T) {
			time.Sleep(time.Hour) // faults count from the machine's start
			c := machine(t, line)
			start := c.Now()
			require.True(t, start.Equal(time.Now()))
			time.Sleep(10 * sec)
			now := c.Now()
			require.Equal(t, want.wall, dates(start, now))
			require.Equal(t, want.counter, now.Sub(start))
		})
	}
}

func TestHealthyMachinesAgreeWheneverTheyStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		early := machine(t)
		time.Sleep(time.Hour)
		late := machine(t)
		require.Equal(t, early.Now(), late.Now())
		require.Equal(t, sec, late.Until(early.Now().Add(sec)))
		require.Equal(t, time.Local, late.Now().Location())
	})
}

func TestASavedScenarioGoesStraightIn(t *testing.T) {
	s, err := scenario.Parse(strings.NewReader(`format = 1
[machine]
frequency = 1000
counter_bits = 32
uptime = "1h"
date = 2038-01-19T03:14:07Z
[reads]
at = ["1s", "3s"]
[[fault]]
kind = "wrap"
clock = "tick"
at = "1s"
[[fault]]
kind = "late-ticks"
at = "1s"
for = "1s"
[[fault]]
kind = "reset"
at = "2s"
`), "saved.toml")
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		c, err := sim.NewClock(s)
		require.NoError(t, err)
		start := c.Now()
		time.Sleep(time.Minute)
		require.Equal(t, int64(math.MaxInt32+60), c.Now().Unix())
		require.Equal(t, 58*sec-time.Hour, c.Since(start))
	})
}

func TestWhatCannotBeShownIsRefused(t *testing.T) {
	_, err := sim.NewClock(scenario.Scenario{})
	require.ErrorContains(t, err, "inside synctest.Test")

	for line, want := range map[string]string{
		"preempt at=1s by=1s":         "fault 1 (preempt): it happens between a timer and the hardware",
		"leap clock=tick at=1s by=1s": "fault 1 (leap): it moves neither the wall clock nor the counter",
		"wrap at=1s":                  "fault 1 (wrap): it moves neither",
	} {
		bubble(t, line, func(t *testing.T) {
			_, err := sim.NewClock(parse(t, line))
			require.ErrorContains(t, err, want)
		})
	}
}

const wait = 10 * sec

// trueLengths has how long a wait takes under each fault.
var trueLengths = map[string]time.Duration{
	"leap clock=wall at=2s by=1h":             wait,
	"leap at=2s by=1h":                        2 * sec,
	"leap at=2s by=-1h":                       time.Hour + wait,
	"leap at=2s by=-1h for=1m":                62 * sec,
	"rate at=2s factor=2":                     6 * sec,
	"stall at=1s for=1s every=2s":             19 * sec,
	"suspend at=2s for=1m counter_stops=true": time.Minute + wait,
	"suspend at=2s for=1m":                    62 * sec,
}

func TestEveryWaitFollowsTheCounter(t *testing.T) {
	const d = wait
	waits := map[string]func(*sim.Clock){
		"Sleep": func(c *sim.Clock) { c.Sleep(d) },
		"AfterFunc": func(c *sim.Clock) {
			done := make(chan bool)
			c.AfterFunc(d, func() { close(done) })
			<-done
		},
		"NewTicker": func(c *sim.Clock) {
			ticker := c.NewTicker(d)
			defer ticker.Stop()
			<-ticker.C
		},
		"WithTimeout": func(c *sim.Clock) {
			ctx, cancel := c.WithTimeout(context.Background(), d)
			defer cancel()
			<-ctx.Done()
		},
	}
	for line, want := range trueLengths {
		for name, f := range waits {
			bubble(t, name+" "+line, func(t *testing.T) {
				c := machine(t, line)
				require.Equal(t, want, took(func() { f(c) }))
			})
		}
	}
}

func TestALeapThatAReadSetsOffMovesTheWaitsUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := machine(t, "leap read=1 at=1s by=1h")
		time.AfterFunc(sec, func() { c.Now() })
		require.Equal(t, 2*sec, took(func() { c.Sleep(time.Minute) }))
	})
}

func TestASuspendedMachineHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		laptop, server := machine(t, "suspend at=1s for=1m counter_stops=true"), machine(t)
		time.Sleep(2 * sec)
		var read, slept time.Duration
		var both sync.WaitGroup
		both.Go(func() { read = took(func() { laptop.Now() }) })
		both.Go(func() { slept = took(func() { server.Sleep(sec) }) })
		both.Wait()
		require.Equal(t, 59*sec, read)
		require.Equal(t, sec, slept)
	})
}

func TestWaitsThatASuspendPutsOffEndInTheirOrder(t *testing.T) {
	for range 100 {
		synctest.Test(t, func(t *testing.T) {
			c := machine(t, "suspend at=1ms for=1m")
			early, asEarly := c.After(sec), c.After(2*sec)
			c.Sleep(2 * sec)
			require.Len(t, early, 1)
			require.Len(t, asEarly, 1)
		})
	}
}

func pending(c <-chan time.Time) bool {
	synctest.Wait()
	select {
	case <-c:
		return false
	default:
		return true
	}
}

// The same steps are taken on package time's timer and on ours.
func TestTimersBehaveAsPackageTimes(t *testing.T) {
	type timer interface {
		Stop() bool
		Reset(time.Duration) bool
	}
	steps := func(t timer, c <-chan time.Time) (seen []bool) {
		for _, d := range []time.Duration{sec, 0, -sec, math.MinInt64, math.MaxInt64, 280 * 365 * 24 * time.Hour} {
			for _, wait := range []time.Duration{0, ms, sec, time.Minute} {
				pass := func() bool { time.Sleep(wait); synctest.Wait(); return true }
				seen = append(seen, t.Reset(d), pass(), t.Stop(), t.Stop(), pending(c))
				seen = append(seen, t.Reset(d), pass(), t.Reset(d), pass(), pending(c), t.Stop())
			}
		}
		return seen
	}
	synctest.Test(t, func(t *testing.T) {
		c := machine(t)
		theirs, ours := time.NewTimer(math.MaxInt64), c.NewTimer(math.MaxInt64)
		require.Equal(t, steps(theirs, theirs.C), steps(ours, ours.C))
		theirs, ours = time.AfterFunc(math.MaxInt64, func() {}), c.AfterFunc(math.MaxInt64, func() {})
		require.Equal(t, steps(theirs, theirs.C), steps(ours, ours.C))
	})
}

func TestATickerKeepsItsPhaseAndDropsWhatItMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := machine(t, "leap at=1500ms by=1h", "leap clock=wall at=1200ms by=-1m")
		start, ticker := c.Now(), c.NewTicker(sec)
		for _, want := range []time.Duration{sec, time.Hour + 1500*ms, time.Hour + 2*sec} {
			require.Equal(t, want, (<-ticker.C).Sub(start))
		}
		ticker.Reset(time.Minute)
		require.Equal(t, 2*sec, dates(start, <-ticker.C))
		ticker.Stop()
		time.Sleep(time.Hour)
		require.True(t, pending(ticker.C))
		require.Panics(t, func() { c.NewTicker(0) })
	})
}

func TestContexts(t *testing.T) {
	bubble(t, "expiry reaches children", func(t *testing.T) {
		c := machine(t, "leap clock=wall at=1s by=1h")
		deadline := c.Now().Add(time.Minute).Round(0)
		parent, cancelParent := context.WithCancel(t.Context())
		ctx, cancel := c.WithDeadline(parent, deadline)
		child, cancelChild := context.WithCancel(context.WithValue(ctx, t, "value"))
		defer cancelChild()
		require.Equal(t, time.Minute, took(func() { <-child.Done() }))
		cancel()
		cancelParent()
		for _, ctx := range []context.Context{ctx, child} {
			got, _ := ctx.Deadline()
			require.Equal(t, deadline, got)
			require.Equal(t, context.DeadlineExceeded, ctx.Err())
			require.Equal(t, context.DeadlineExceeded, context.Cause(ctx))
		}
	})
	bubble(t, "a parent's end", func(t *testing.T) {
		c, cause := machine(t), errors.New("shut down")
		parent, cancelParent := context.WithCancelCause(context.WithValue(t.Context(), t, "value"))
		ctx, cancel := c.WithTimeout(parent, sec)
		defer cancel()
		require.NoError(t, ctx.Err())
		require.Equal(t, "value", ctx.Value(t))
		cancelParent(cause)
		require.Equal(t, context.Canceled, ctx.Err())
		require.Equal(t, cause, context.Cause(ctx))
	})
	bubble(t, "a parent's earlier deadline", func(t *testing.T) {
		c := machine(t)
		parent, cancelParent := c.WithTimeout(t.Context(), sec)
		defer cancelParent()
		ctx, cancel := c.WithTimeout(parent, time.Hour)
		defer cancel()
		deadline, _ := ctx.Deadline()
		require.Equal(t, sec, c.Until(deadline))
		require.Equal(t, sec, took(func() { <-ctx.Done() }))
		require.Equal(t, context.DeadlineExceeded, ctx.Err())
	})
	bubble(t, "past and cancelled", func(t *testing.T) {
		c := machine(t)
		ctx, cancel := c.WithTimeout(t.Context(), 0)
		defer cancel()
		require.Equal(t, context.DeadlineExceeded, ctx.Err())
		ctx, cancel = c.WithTimeout(t.Context(), sec)
		cancel()
		time.Sleep(time.Minute)
		require.Equal(t, context.Canceled, ctx.Err())
	})
}

func TestAStandardContextUnderOursEndsOnTime(t *testing.T) {
	ways := map[string]func(*testing.T, *sim.Clock){"passed": func(*testing.T, *sim.Clock) {}}
	if sim.Patched {
		ways["installed"] = func(t *testing.T, c *sim.Clock) { require.NoError(t, c.Install()) }
		ways["beside an installed one"] = func(t *testing.T, _ *sim.Clock) { require.NoError(t, machine(t, "leap by=1h").Install()) }
	}
	for way, prepare := range ways {
		for _, line := range []string{
			"leap clock=wall by=-1h", "leap clock=wall by=1h", "leap clock=wall at=2s by=-1h", "suspend at=2s for=1h counter_stops=true",
		} {
			bubble(t, way+" "+line, func(t *testing.T) {
				c := machine(t, line)
				prepare(t, c)
				c.Sleep(sec)
				ours, cancel := c.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				c.Sleep(2 * sec)
				deadline, _ := ours.Deadline()
				require.GreaterOrEqual(t, time.Until(deadline), 58*sec)
				if way != "beside an installed one" {
					require.Equal(t, 58*sec, c.Until(deadline))
				}

				child, cancel := context.WithTimeout(ours, 5*sec)
				defer cancel()
				grandchild, cancel := c.WithTimeout(child, time.Hour)
				defer cancel()
				deadline, _ = grandchild.Deadline()
				if way != "beside an installed one" {
					require.Equal(t, 5*sec, c.Until(deadline))
				}
				require.Equal(t, 5*sec, took(func() { <-grandchild.Done() }))

				longer, cancel := context.WithTimeout(ours, 2*time.Minute)
				defer cancel()
				require.Equal(t, 53*sec, took(func() { <-longer.Done() }))
			})
		}
	}
}
