package sim_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/sim"
)

// patchedOnly skips under plain go test, unless the caller has said that this is tickproof test.
func patchedOnly(t *testing.T) {
	if !sim.Patched && os.Getenv("TICKPROOF_REQUIRE_INSTALL") == "" {
		t.Skip("this needs tickproof test")
	}
}

func TestInstallAndDoNameTheCommandThatTheyNeed(t *testing.T) {
	if sim.Patched {
		t.Skip("this needs plain go test")
	}
	synctest.Test(t, func(t *testing.T) {
		require.ErrorContains(t, machine(t).Install(), "`tickproof test`")
		require.ErrorContains(t, machine(t).Do(t.FailNow), "`tickproof test`")
	})
}

func TestPackageTimeShowsAnInstalledClock(t *testing.T) {
	patchedOnly(t)
	synctest.Test(t, func(t *testing.T) {
		c, peer := machine(t, "leap clock=wall at=1s by=-1h"), machine(t)
		require.NoError(t, c.Install())
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 3*sec)
		defer cancel()

		sent := <-time.After(2 * sec)
		require.Equal(t, c.Now(), time.Now())
		require.Equal(t, c.Now(), sent)
		require.Equal(t, 2*sec, time.Since(start))
		require.Equal(t, 2*sec-time.Hour, time.Since(start.Round(0)))
		require.Equal(t, time.Hour-2*sec, time.Until(start.Round(0)))
		require.Equal(t, 2*sec, dates(start, peer.Now()), "another machine is undisturbed")
		require.Equal(t, 2*sec, dates(start, machine(t).Now()), "and so is a new one")

		<-ctx.Done()
		require.Equal(t, 3*sec, time.Since(start))
		require.Equal(t, sec, took(func() { c.Sleep(sec) }))
	})
}

func TestATimerThatIsReadLateSendsTheTimeAtWhichItWasDue(t *testing.T) {
	patchedOnly(t)
	synctest.Test(t, func(t *testing.T) {
		older := time.NewTimer(sec)
		require.NoError(t, machine(t, "leap clock=wall at=2s by=1h").Install())
		start, timer := time.Now(), time.NewTimer(sec)
		time.Sleep(time.Minute)
		require.Equal(t, start.Add(sec), <-timer.C)
		require.Equal(t, start.Add(sec), <-older.C)
	})
}

func TestPackageTimesWaitsFollowTheInstalledCounter(t *testing.T) {
	patchedOnly(t)
	waits := map[string]func(){
		"Sleep": func() { time.Sleep(wait) },
		"After": func() { <-time.After(wait) },
		"Tick":  func() { <-time.Tick(wait) },
		"AfterFunc": func() {
			done := make(chan bool)
			time.AfterFunc(wait, func() { close(done) })
			<-done
		},
		"Timer.Reset": func() {
			timer := time.NewTimer(ms)
			timer.Reset(wait)
			<-timer.C
		},
		"Ticker.Reset": func() {
			ticker := time.NewTicker(ms)
			ticker.Reset(wait)
			<-ticker.C
		},
		"WithTimeout": func() {
			ctx, cancel := context.WithTimeout(context.Background(), wait)
			defer cancel()
			<-ctx.Done()
		},
	}
	for line, want := range trueLengths {
		for name, f := range waits {
			bubble(t, name+" "+line, func(t *testing.T) {
				require.NoError(t, machine(t, line).Install())
				require.Equal(t, want, took(f))
			})
		}
	}
}

func TestALeapThatAReadSetsOffMovesPackageTimesWaits(t *testing.T) {
	patchedOnly(t)
	synctest.Test(t, func(t *testing.T) {
		require.NoError(t, machine(t, "leap read=1 at=1s by=1h").Install())
		time.AfterFunc(sec, func() { _ = time.Now() })
		require.Equal(t, 2*sec, took(func() { time.Sleep(time.Minute) }))
	})
}

// The same random steps are taken in a plain bubble, and on a healthy machine.
func TestAHealthyMachinesTimersAreGosOwn(t *testing.T) {
	patchedOnly(t)
	steps := func(seed uint64, install bool) (seen []any) {
		synctest.Test(t, func(t *testing.T) {
			if install {
				require.NoError(t, machine(t).Install())
			}
			random, start := rand.New(rand.NewPCG(seed, 0)), time.Now()
			length := func() time.Duration { return time.Duration(random.IntN(6)) * sec }
			timer, ticker := time.NewTimer(length()), time.NewTicker(sec)
			look := func(c <-chan time.Time) {
				select {
				case sent := <-c:
					seen = append(seen, sent.Sub(start))
				default:
					seen = append(seen, len(c), cap(c))
				}
			}
			moves := []func(){
				func() { time.Sleep(length()) },
				func() { time.Sleep(length() + ms) },
				func() { look(timer.C) },
				func() { look(ticker.C) },
				func() { seen = append(seen, timer.Stop()) },
				func() { seen = append(seen, timer.Reset(length()-sec)) },
				func() { ticker.Reset(length() + sec) },
				func() { ticker.Reset(sec); seen = append(seen, time.Since(<-ticker.C), (<-ticker.C).Sub(start)) },
				ticker.Stop,
			}
			for range 100 {
				moves[random.IntN(len(moves))]()
			}
		})
		return seen
	}
	for seed := range uint64(200) {
		require.Equal(t, steps(seed, false), steps(seed, true), "seed %d", seed)
	}
}

func TestATickerThatNobodyHearsCostsNothing(t *testing.T) {
	patchedOnly(t)
	o := try(t, func(c *sim.Clock) error {
		err := c.Install()
		time.Tick(ms)
		time.Sleep(24 * time.Hour)
		return err
	})
	require.NoError(t, o.Failure)
	require.Less(t, o.Calls, int64(10))
}

func TestALeaseThatASuspendBreaksIsFoundThroughInstall(t *testing.T) {
	patchedOnly(t)
	found := sim.Hunt(t, func(c *sim.Clock) error {
		server := machine(t)
		err := c.Install()
		granted, ends := server.Now(), time.Now().Add(5*sec)
		for time.Now().Before(ends) {
			require.Less(c.T(), server.Since(granted), 6*sec, "the lease is still in use")
			time.Sleep(sec)
		}
		return err
	}, sim.WantFailure())
	require.Len(t, found.Faults, 1)
	require.Equal(t, "suspend", found.Faults[0].Kind())
}

func BenchmarkInstalledHunt(b *testing.B) {
	if !sim.Patched {
		b.Skip("this needs tickproof test")
	}
	property := func(c *sim.Clock) error {
		err := c.Install()
		for range 10 {
			start := time.Now()
			time.Sleep(sec)
			require.Positive(c.T(), time.Since(start))
		}
		return err
	}
	hunt := func(t *testing.T) {
		runs, start := b.N+10, time.Now()
		sim.Hunt(t, property, sim.Runs(int64(runs)))
		b.ReportMetric(float64(runs)/time.Since(start).Seconds(), "scenarios/s")
	}
	always := func(_, _ string) (bool, error) { return true, nil }
	require.True(b, testing.RunTests(always, []testing.InternalTest{{Name: b.Name(), F: hunt}}))
	b.ReportMetric(0, "ns/op")
}

func TestInstallRefuses(t *testing.T) {
	patchedOnly(t)
	var escaped *sim.Clock
	synctest.Test(t, func(t *testing.T) {
		require.NoError(t, machine(t).Install())
		escaped = machine(t)
		require.ErrorContains(t, escaped.Install(), "installed already")
	})
	require.ErrorContains(t, escaped.Install(), "only inside the bubble")
	require.ErrorContains(t, escaped.Do(t.FailNow), "only inside the bubble")
}

// The runtime sends a ticker's times from a stack that may not block, while other goroutines hold the clock's lock.
func TestBubblesAndTheRealClockAreUndisturbed(t *testing.T) {
	patchedOnly(t)
	for hours := range 8 {
		t.Run(fmt.Sprint(hours), func(t *testing.T) {
			t.Parallel()
			realStart := time.Now()
			synctest.Test(t, func(t *testing.T) {
				start, offset := time.Now(), time.Duration(hours)*time.Hour
				if hours > 0 {
					require.NoError(t, machine(t, fmt.Sprint("leap clock=wall by=", offset)).Install())
				}
				var readers sync.WaitGroup
				for range 8 {
					readers.Go(func() {
						ticks := time.Tick(ms)
						for i := range time.Duration(200) {
							assert.Equal(t, offset+(i+1)*ms, dates(start, <-ticks))
							assert.Equal(t, offset+(i+1)*ms, dates(start, time.Now()))
						}
					})
				}
				readers.Wait()
			})
			require.WithinDuration(t, realStart.Round(0), time.Now(), 30*time.Minute)
		})
	}
}
