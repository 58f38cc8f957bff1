package hunt

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

func TestOneGapAmongThousandsIsFound(t *testing.T) {
	narrow := model(func(w *world) error {
		for range 1333 {
			w.date()
			w.sleep(time.Second)
		}
		err := failIf(w.elapsed(50*time.Microsecond) < 0)
		for range 667 {
			w.sleep(time.Second)
			w.date()
		}
		return err
	})
	found := mustHunt(t, narrow.simulated(), 1)
	assert.Less(t, found.Runs, int64(20))
	assert.Len(t, found.Scenario.Faults, 1)
	assert.Regexp(t, `^leap clock=wall by=-\S+ read=1335$`, strings.Join(finding(t, narrow.program(), 1), ", "))
}

func TestEachFormOfTheCounterIsAimedAt(t *testing.T) {
	rawOnly := model(func(w *world) error {
		first := w.read("", timeline.Raw)
		return failIf(w.read("", timeline.Raw) < first)
	})
	assert.Regexp(t, `^leap by=-\S+ read=2$`, strings.Join(finding(t, rawOnly.program("counter"), 1), ", "))

	mixed := model(func(w *world) error {
		w.read("", timeline.Boot)
		w.uptime()
		return rawOnly(w)
	})
	assert.Regexp(t, `^leap by=-\S+ read=4$`, strings.Join(finding(t, mixed.program("counter"), 1), ", "))
}

func TestAReadThatRacesWithTheEndIsNoJitter(t *testing.T) {
	ending := func(reads ...time.Duration) []time.Duration {
		return readsBeforeTheEnd(Outcome{Length: time.Minute, Reads: map[string]Reads{"": {timeline.Wall: reads}}})
	}
	assert.Equal(t, []time.Duration{0, time.Second}, ending(0, time.Second))
	assert.Equal(t, []time.Duration{0, time.Second}, ending(0, time.Second, time.Minute))
}

func TestATieAtTheThresholdCostsOneSize(t *testing.T) {
	ties := 0
	tied := model(func(w *world) error {
		lost := time.Second - w.elapsed(time.Second)
		if lost == 9*time.Second {
			ties++
			return failIf(ties%2 == 1)
		}
		return failIf(lost > 9*time.Second)
	})
	assert.Equal(t, withoutAt("leap clock=wall by=-9.5s"), withoutAt(finding(t, tied.simulated(), 1)[0]))
	assert.Greater(t, ties, 1)
}

func TestTheFixedListNeedsNoLuck(t *testing.T) {
	for want, m := range map[string]model{
		"leap clock=wall by=-1.37s": func(w *world) error { return failIf(w.elapsed(1370*ms) == 0) },
		"leap clock=wall by=-7.5s": func(w *world) error {
			d := w.elapsed(time.Second)
			return failIf(d > -7*time.Second && d < -6*time.Second)
		},
		"suspend at=600ms for=22d counter_stops=true": func(w *world) error {
			counter, boot := w.uptime(), w.read("", timeline.Boot)
			w.elapsed(time.Second)
			return failIf(w.read("", timeline.Boot)-boot > w.uptime()-counter+21*day)
		},
	} {
		for seed := range uint64(3) {
			lines := finding(t, m.simulated(), seed)
			require.Len(t, lines, 1)
			assert.Equal(t, withoutAt(want), withoutAt(lines[0]))
		}
	}
}

func withoutAt(line string) (words []string) {
	for word := range strings.FieldsSeq(line) {
		if !strings.HasPrefix(word, "at=") {
			words = append(words, word)
		}
	}
	return words
}

func TestAPassSaysWhatWasLeftOut(t *testing.T) {
	short, err := sound.program("all").Hunt(t.Context(), Budget{Runs: 10})
	require.NoError(t, err)
	coverage := strings.Join(short.Coverage(), "\n")
	assert.Regexp(t, "Left out: .*migrate.* which cannot be given to a real program", coverage)
	assert.Regexp(t, `Left out: \d+ of the \d+ scenarios of the fixed list \(.*dates, uptimes.*\), since the hunt ended first`, coverage)

	whole := mustHunt(t, sound.program(), 1)
	require.Len(t, whole.Coverage(), 1)
	assert.Regexp(t, `^By what they tried: steps \d+, suspends \d+, dates \d+, uptimes \d+, slews \d+.$`, whole.Coverage()[0])
}

func TestTimeDoesNotCutTheLeastRunsShort(t *testing.T) {
	outlast := func(p Progress) {
		if p.Runs == 1 {
			time.Sleep(50 * ms) // which even Windows' clock sees
		}
	}
	passed, err := sound.program().Hunt(t.Context(), Budget{For: 1, Least: 50, Progress: outlast})
	require.NoError(t, err)
	assert.EqualValues(t, 50, passed.Runs)
	assert.Equal(t, 90*time.Second, Budget{For: 20 * time.Second, Least: 100}.Left(10, 10*time.Second))
	assert.Equal(t, 10*time.Second, Budget{For: 20 * time.Second, Runs: 100}.Left(10, 10*time.Second))
}

func TestSuspendsThatAreSlowToSimulateAreLeftOut(t *testing.T) {
	busyPeers := model(func(w *world) error {
		w.elapsed(time.Second)
		if len(w.Faults) > 0 && w.now > 10*day {
			time.Sleep(150 * ms)
		}
		return nil
	})
	passed, err := busyPeers.simulated("suspend").Hunt(t.Context(), Budget{Runs: 20})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(passed.LeftOut, "\n"), "suspends of over")
}

// cluster is three servers, of which the leader holds a lease by its date. They
// read it more often in each run.
func cluster(elect func() string, expired func(granted, now time.Time) bool) model {
	runs := 0
	return func(w *world) error {
		runs++
		w.date()
		w.sleep(2 * time.Second)
		leader := elect()
		granted := w.dateOn(leader)
		for range 70 {
			w.sleep(100 * ms)
			for _, name := range []string{"n1", "n2", "n3"} {
				for range 1 + runs%2 {
					w.dateOn(name)
				}
			}
		}
		return failIf(!expired(granted, w.dateOn(leader)))
	}
}

func second() string { return "n2" }

func afterSixSeconds(granted, now time.Time) bool { return now.Sub(granted) > 6*time.Second }

func TestWhereAnyMachineMayLeadAllAreFaulted(t *testing.T) {
	var runs int64
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		found := mustHunt(t, cluster(func() string { return fmt.Sprint("n", 1+random.IntN(3)) }, afterSixSeconds).program(), 1)
		assert.Equal(t, []string{"n1", "n2", "n3"}, faultlist.Names(found.Scenario.Faults), "seed %d", seed)
		runs += found.AllRuns
	}
	assert.Less(t, runs/20, int64(50))
}

func TestOnlyNamedMachinesAreFaultedAndAsFewAsWillDo(t *testing.T) {
	found := mustHunt(t, cluster(second, afterSixSeconds).program(), 1)
	assert.EqualValues(t, 2, found.Runs)
	assert.Less(t, found.AllRuns, int64(25))
	require.Len(t, found.Scenario.Faults, 1)
	assert.Regexp(t, `^leap clock=wall at=4\S*s by=-2s on=n2$`, scenario.Describe(found.Scenario.Faults[0]))

	leapDay := cluster(second, func(_, now time.Time) bool { return now.YearDay() != 366 })
	found = mustHunt(t, leapDay.program(), 1)
	assert.Equal(t, today, found.Scenario.Machine.Date)
	assert.Equal(t, []faults.Fault{faults.Leap{Clock: faults.Wall, By: time.Date(2028, 12, 31, 12, 0, 0, 0, time.UTC).Sub(today), On: "n2"}}, found.Scenario.Faults)
	assert.Contains(t, found.Scenario.Story, "day 366")

	found = mustHunt(t, cluster(second, func(_, now time.Time) bool { return now.Year() < 2031 }).program(), 1)
	assert.Equal(t, []string{"n2"}, faultlist.Names(found.Scenario.Faults))
	assert.Contains(t, found.Scenario.Story, "From 1 January 2031")

	sound := cluster(second, func(_, _ time.Time) bool { return true })
	passed := mustHunt(t, model(func(w *world) error {
		for _, f := range w.Faults {
			require.NotEmpty(t, faultlist.On(f))
			require.True(t, f.Kind() != "suspend" || sizeOf(f) <= 10*time.Second, "it has to be waited out")
		}
		require.True(t, w.Machine.Date.IsZero() || w.Machine.Date.Equal(today))
		return sound(w)
	}).program(), 1)
	assert.Equal(t, []string{"n1", "n2", "n3"}, passed.Machines)
}
