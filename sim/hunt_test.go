package sim_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/sim"
	_ "github.com/tickproof/tickproof/verify/verifytest" // its flags and ours must go together
)

// inOrder reads the time ten times, a second apart, as view sees it.
func inOrder(view func(time.Time) time.Time) func(*sim.Clock) error {
	return func(c *sim.Clock) error {
		last := view(c.Now())
		for range 10 {
			c.Sleep(sec)
			now := view(c.Now())
			if now.Before(last) {
				return errors.New("time went back")
			}
			last = now
		}
		return nil
	}
}

var (
	datesInOrder    = inOrder(time.Time.UTC)
	readingsInOrder = inOrder(func(t time.Time) time.Time { return t })
)

func find(t *testing.T, property func(*sim.Clock) error, options ...sim.Option) (fault string, failure error) {
	found, _, err := sim.Find(t, property, options...)
	require.NoError(t, err)
	require.Len(t, found.Scenario.Faults, 1)
	return scenario.Describe(found.Scenario.Faults[0]), found.Failure
}

func TestAFindingSaysHowToRunItAgain(t *testing.T) {
	t.Run("it's (odd)", func(t *testing.T) {
		found, report, err := sim.Find(t, datesInOrder)
		require.NoError(t, err)
		require.Less(t, found.Runs, int64(20))
		require.Empty(t, found.Scenario.Story)
		require.Regexp(t, `^time went back
under the fault: leap clock=wall by=-1.1s
To run only this again:
    (go|tickproof) test \S+/tickproof/sim (-tags \S+ )?-run .\^TestAFindingSaysHowToRunItAgain\$/\^it.*s_\\\(odd\\\)\$. .-tickproof.sim.inject=leap clock=wall by=-1.1s.$`, report)
	})
}

func TestOnlyWhatIsInjectedIsTried(t *testing.T) {
	file := filepath.Join(t.TempDir(), "saved.toml")
	require.NoError(t, os.WriteFile(file, parse(t, "leap clock=wall at=1s by=-1h").Marshal(), 0o600))
	for _, c := range []struct {
		names []string
		fails bool
	}{
		{[]string{file}, true},
		{[]string{"q274323"}, false},
		{[]string{"leap clock=wall by=-600ms"}, false},
		{[]string{"leap clock=wall by=-600ms", "leap clock=wall at=1s by=-600ms"}, true},
	} {
		sim.Inject(t, c.names...)
		found, _, err := sim.Find(t, datesInOrder)
		require.NoError(t, err)
		require.EqualValues(t, 1, found.Runs)
		require.Equal(t, c.fails, found.Failure != nil, c.names)
	}
	for name, want := range map[string]string{
		"leap clock=wall at=1h by=-1h": "no fault was ever in force",
		"missing.toml":                 "missing.toml",
		"slow by=1s":                   "fault 1 (slow)",
	} {
		sim.Inject(t, name)
		_, _, err := sim.Find(t, datesInOrder)
		require.ErrorContains(t, err, want)
	}
}

func TestTheDefaultFaultsSpareTheCounter(t *testing.T) {
	found, report, err := sim.Find(t, readingsInOrder)
	require.NoError(t, err)
	require.NoError(t, found.Failure)
	require.Regexp(t, `nothing was found in 1000 scenarios, of which (9\d\d|1000) had`, report)

	fault, _ := find(t, readingsInOrder, sim.Faults("all"))
	require.NotContains(t, fault, "wall")
}

func TestNoScenarioFailsAPropertyThatAsksNothing(t *testing.T) {
	sim.Hunt(t, inOrder(func(time.Time) time.Time { return time.Time{} }), sim.Faults("all"))
}

func TestFaultsReachTheEndOfALongTest(t *testing.T) {
	found := sim.Hunt(t, func(c *sim.Clock) error {
		c.Sleep(1000 * time.Hour)
		return datesInOrder(c)
	}, sim.WantFailure(), sim.Runs(20))
	require.Greater(t, found.Faults[0].(faults.Leap).At, 1000*time.Hour)
}

func TestReadsAtOneInstantCanBeParted(t *testing.T) {
	fault, _ := find(t, func(c *sim.Clock) error {
		if first, second := c.Now(), c.Now(); dates(first, second) < 0 {
			return errors.New("time went back")
		}
		return nil
	})
	require.Equal(t, "leap clock=wall by=-1ms read=2", fault)
}

var in32Bits = inOrder(func(t time.Time) time.Time { return time.Unix(int64(int32(t.Unix())), 0) })

func TestAGivenDateIsTheFinding(t *testing.T) {
	_, report, err := sim.Find(t, in32Bits, sim.Machine("date=2038-01-19T03:14:00Z"))
	require.NoError(t, err)
	require.Regexp(t, `^time went back
on the date: Tuesday 19 January 2038, 03:14:00 UTC
To run only this again:
.*-tickproof.sim.machine=date=2038-01-19T03:14:00Z.$`, report)
}

func TestAFindingOfTheCalendarSaysHowToRepeatItAndToLookPastIt(t *testing.T) {
	renews := func(c *sim.Clock) error {
		if now := c.Now().UTC(); now.AddDate(1, 0, 0).Month() != now.Month() {
			return errors.New("no such day")
		}
		return nil
	}
	_, report, err := sim.Find(t, renews)
	require.NoError(t, err)
	require.Regexp(t, `^no such day
on the date: Tuesday 29 February 2000, .*
That is .*29 February, the leap day.
To run only this again:
.*-tickproof.sim.machine=date=2000-02-29T.*
To look past the calendar, give the hunt sim.Faults\("wall"\).$`, report)
	sim.Hunt(t, renews, sim.Faults("wall"))

	require.NoError(t, flag.Set("tickproof.sim.machine", "date=2000-02-29T12:00:00Z"))
	t.Cleanup(func() { require.NoError(t, flag.Set("tickproof.sim.machine", "")) })
	for _, injected := range [][]string{nil, {"leap clock=wall by=1s"}} {
		sim.Inject(t, injected...)
		found, _, err := sim.Find(t, renews, sim.Faults("wall"))
		require.NoError(t, err)
		require.EqualError(t, found.Failure, "no such day")
	}
}

func TestADateAloneIsATest(t *testing.T) {
	sim.Inject(t, "year-2038")
	sim.Hunt(t, readingsInOrder)
}

func TestJitterIsFoundAtASizeThatAlwaysFails(t *testing.T) {
	found := sim.Hunt(t, func(c *sim.Clock) error {
		start := c.Now().UTC()
		c.Sleep(sec + rand.N(10*sec))
		if c.Since(start) < 0 {
			return errors.New("time went back")
		}
		return nil
	}, sim.WantFailure())
	require.Len(t, found.Faults, 1)
	require.Less(t, found.Faults[0].(faults.Leap).By, -11*sec)
}

func TestOtherWaysToFailAreFoundToo(t *testing.T) {
	for want, react := range map[string]func(*sim.Clock){
		"panic: negative": func(*sim.Clock) { panic("negative") },
		"deadlock":        func(*sim.Clock) { select {} },
		"polls or spins": func(c *sim.Clock) {
			for {
				c.Now()
			}
		},
	} {
		fault, failure := find(t, func(c *sim.Clock) error {
			if datesInOrder(c) != nil {
				react(c)
			}
			return nil
		})
		require.ErrorContains(t, failure, want)
		require.Regexp(t, "^leap clock=wall by=-1.1s$", fault)
	}
}

func TestShrinkingKeepsToOneBug(t *testing.T) {
	fault, failure := find(t, func(c *sim.Clock) error {
		start := c.Now()
		if c.Sleep(time.Minute); dates(start, c.Now()) > 2*time.Minute {
			return errors.New("too late")
		}
		return nil
	}, sim.Faults("suspend"))
	require.EqualError(t, failure, "too late", "a suspend for ever is smaller, but it is a deadlock")
	require.Contains(t, fault, "for=")
}

func TestAHuntThatShowsNothingIsNoPass(t *testing.T) {
	var runs int
	for want, c := range map[string]struct {
		property func(*sim.Clock) error
		option   sim.Option
	}{
		"the property fails with no fault: broken": {func(*sim.Clock) error { return errors.New("broken") }, sim.Runs(5)},
		"never read its clock":                     {func(c *sim.Clock) error { c.Sleep(sec); return nil }, sim.Runs(5)},
		"migrate cannot be given":                  {datesInOrder, sim.Faults("migrate")},
		`"wal" is no kind of fault`:                {datesInOrder, sim.Faults("wal")},
		"-1 is no number of runs":                  {datesInOrder, sim.Runs(-1)},
		"depends on more than its clock": {func(c *sim.Clock) error {
			if runs++; runs > 3 {
				return errors.New("worn out")
			}
			return readingsInOrder(c)
		}, sim.Runs(5)},
	} {
		_, _, err := sim.Find(t, c.property, c.option)
		require.ErrorContains(t, err, want)
	}
}

func installed(c *sim.Clock) error {
	_ = c.Install() // the hunt must notice all the same
	start := time.Now()
	if time.Sleep(sec); time.Since(start) != sec {
		return fmt.Errorf("a second took %v", time.Since(start))
	}
	return nil
}

func TestAnIgnoredErrorOfInstallIsNoPass(t *testing.T) {
	if sim.Patched {
		t.Skip("this needs plain go test")
	}
	_, _, err := sim.Find(t, installed)
	require.ErrorContains(t, err, "`tickproof test`")
}

// A bubble needs a *testing.T, which a benchmark can get only by running a test.
func BenchmarkHunt(b *testing.B) {
	var rate float64
	hunt := func(t *testing.T) {
		start := time.Now()
		sim.Hunt(t, readingsInOrder, sim.Runs(int64(b.N)+10))
		rate = float64(b.N+10) / time.Since(start).Seconds()
	}
	always := func(_, _ string) (bool, error) { return true, nil }
	require.True(b, testing.RunTests(always, []testing.InternalTest{{Name: b.Name(), F: hunt}}))
	b.ReportMetric(rate, "scenarios/s")
	b.ReportMetric(0, "ns/op")
}

func TestAChanceFailureIsNotBlamedOnAFault(t *testing.T) {
	runs := 0
	_, _, err := sim.Find(t, func(c *sim.Clock) error {
		if runs++; runs == 30 {
			return errors.New("bad luck")
		}
		return readingsInOrder(c)
	})
	require.ErrorContains(t, err, "both failed and passed under one scenario")
	require.ErrorContains(t, err, "bad luck")
}

func TestFaultsReachTheTimesThatTimersSendAfterTheLastRead(t *testing.T) {
	fault, _ := find(t, func(c *sim.Clock) error {
		c.Now()
		if first, second := <-c.After(sec), <-c.After(sec); second.Unix() < first.Unix() {
			return errors.New("time went back")
		}
		return nil
	})
	require.Contains(t, fault, "leap clock=wall")
}

func TestTheFirstInjectedScenarioToSetADateDecidesIt(t *testing.T) {
	sim.Inject(t, "multiply-overflow", "year-2038", "leap-second")
	found, _, err := sim.Find(t, datesInOrder)
	require.NoError(t, err)
	require.Equal(t, 2038, found.Scenario.Machine.Date.Year())
}

func TestAnInjectedFileIsPreferredToTheCatalogue(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("q274323", parse(t, "leap clock=wall at=1s by=-1h").Marshal(), 0o600))
	sim.Inject(t, "q274323")
	_, failure := find(t, datesInOrder)
	require.EqualError(t, failure, "time went back")

	sim.Inject(t, "leap-secnd")
	_, _, err := sim.Find(t, datesInOrder)
	require.ErrorContains(t, err, `"leap-secnd" is neither a file nor in the catalogue`)
}
