package report

import (
	"bytes"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

const maxPageBytes = 2_000_000

func render(t *testing.T, title string, cases ...Case) []byte {
	page, err := (&Result{Title: title, Cases: cases}).Page()
	require.NoError(t, err)
	return page
}

func named(name string, list ...faults.Fault) scenario.Scenario {
	return scenario.Scenario{Name: name, Faults: list}
}

// simulate takes built-in timers through a scenario.
func simulate(t *testing.T, s scenario.Scenario, timers ...string) Case {
	run := func(name string) Run {
		subject, _ := verify.Builtin(name)
		curve := new(Curve)
		verdict, err := verify.Run(subject, s, curve.Observe)
		require.NoError(t, err)
		return Run{Timer: name, Verdict: verdict, Curve: curve}
	}
	c := Case{Scenario: s, Reference: "true time", Clocks: WatchClocks(replay.Input{Scenario: s})}
	for _, name := range timers {
		c.Runs = append(c.Runs, run(name))
	}
	return c
}

var simulated []Case

func catalogue(t *testing.T) []Case {
	if simulated != nil {
		return simulated
	}
	var cases []Case
	for _, s := range scenario.Catalogue() {
		if testing.Short() && len(cases) == 8 {
			break
		}
		cases = append(cases, simulate(t, s, "tickproof", "ogre", "clamp", "tick"))
	}
	simulated = cases
	return cases
}

// longRun is 10 million reads over 10,000 s, with a millisecond of noise, and one
// read, at 6,000 s, that is 3 s ahead.
var longRun = sync.OnceValue(func() Case {
	reads := int64(10_000_000)
	if testing.Short() {
		reads /= 20
	}
	curve := new(Curve)
	for i := range reads + 1 {
		r := verify.Reading{Index: i, Call: time.Duration(i * (1e13 / reads)), Bound: 30 * time.Millisecond}
		r.Error = time.Duration(arith.Mix(1, uint64(i))%2e6) - time.Millisecond
		if r.Call == 6000*time.Second {
			r.Error = 3 * time.Second
		}
		curve.Observe(r)
	}
	return Case{Scenario: named("long"), Reference: "true time", Runs: []Run{{Timer: "noisy", Curve: curve}}}
})

func curveOf(readings ...verify.Reading) *Curve {
	curve := new(Curve)
	for _, r := range readings {
		curve.Observe(r)
	}
	return curve
}

// limits has the longest durations that there are, and then a short one.
func limits() Case {
	curve := curveOf(
		verify.Reading{Zero: true, Bound: 5},
		verify.Reading{Index: 1, Call: 1 << 61, Value: math.MaxInt64, Error: math.MaxInt64, Bound: math.MaxInt64},
		verify.Reading{Index: 2, Call: 1 << 62, Value: math.MinInt64, Error: math.MinInt64},
		verify.Reading{Index: 2, Call: 3 << 61, Zero: true},
		verify.Reading{Index: 3, Call: math.MaxInt64 - 1, Value: 1_000_000_007, Error: 7, Bound: 9},
	)
	return Case{
		Scenario: named("limits", faults.Stall{At: 1 << 60}), Clocks: Clocks{Counter: curve.clone(nil)},
		Runs: []Run{{Timer: "wild", Verdict: verify.Verdict{WorstError: math.MaxInt64}, Curve: curve}, {Timer: "unread"}},
	}
}

func TestLongRunIsSmall(t *testing.T) {
	assert.Less(t, len(render(t, "long", longRun())), maxPageBytes)
	assert.LessOrEqual(t, len(longRun().Runs[0].Curve.points), maxPoints)
}

func TestManyLongRunsShareThePage(t *testing.T) {
	c := longRun()
	for range 40 {
		c.Runs = append(c.Runs, c.Runs[0])
	}
	before := c.Runs[0].Curve.encode()
	page := render(t, "many", c)
	assert.Less(t, len(page), maxPageBytes)
	assert.True(t, bytes.Equal(before, c.Runs[0].Curve.encode()), "Write changed its input")
	assert.True(t, bytes.Equal(page, render(t, "many", c)), "the same input gave another page")
}

func TestPageCarriesTheLicence(t *testing.T) {
	assert.True(t, bytes.Contains(render(t, "", limits()), []byte("Leon Sorokin")))
}

func TestEveryPropertyIsExplained(t *testing.T) {
	assert.NotContains(t, string(render(t, "a program")), "monotonic")
	nothingFound, err := (&Result{OfTimers: true}).Page()
	require.NoError(t, err)
	for _, page := range [][]byte{nothingFound, render(t, "", limits())} {
		for _, p := range verify.Properties() {
			assert.Regexp(t, string(p)+`<dd>\w`, string(page))
		}
	}
}

func TestLinksGoByName(t *testing.T) {
	runs := []Run{{Timer: "ogre"}, {Timer: "python3#1"}}
	var cases []Case
	for _, name := range []string{"q274323", "q274323", "top", "leap at=2s", "<>"} {
		cases = append(cases, Case{Scenario: named(name), Runs: runs})
	}
	var ids []string
	for _, s := range newPage(&Result{Cases: cases}).Sections {
		ids = append(ids, s.ID, s.Figures[1].ID)
	}
	assert.Equal(t, []string{
		"q274323", "q274323--python3-1", "q274323-2", "q274323-2--python3-1", "top-2", "top-2--python3-1",
		"leap-at-2s", "leap-at-2s--python3-1", "-2", "-2--python3-1",
	}, ids)
}

func TestEveryViolationIsOnItsCurve(t *testing.T) {
	violations := 0
	for _, s := range newPage(&Result{Cases: catalogue(t)}).Sections {
		for _, f := range s.Figures {
			for _, result := range f.Results() {
				if result.Status == verify.Broken {
					violations++
					assert.Contains(t, reads(f.Curve), result.Reading.Index, f.ID)
				}
			}
		}
	}
	assert.Greater(t, violations, 5)
}
