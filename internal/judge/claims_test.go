package judge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/inject"
	"github.com/tickproof/tickproof/internal/judge"
	"github.com/tickproof/tickproof/source"
)

// A lone is a timer that is read at 2 s, on a machine whose clocks count nanoseconds.
type lone struct {
	claim    judge.Claim
	started  time.Duration // when New returned
	tickBits int
	faults   []faults.Fault

	corrections  int64
	repeatsAfter time.Duration // it is read again, and shows the same
}

func (l lone) outcome(t *testing.T, property int, value time.Duration) judge.Outcome {
	m := source.Machine{Frequency: 1e9, TickPeriod: 1, TickBits: l.tickBits, Uptime: 10 * time.Hour}
	fake, err := source.NewFake(m)
	require.NoError(t, err)
	tl, err := faultlist.Compile(inject.Machine(fake, fake.Now), l.faults...)
	require.NoError(t, err)

	j := judge.New(judge.Simulation(tl, m), []int{property})
	l.claim.Bound = bound
	j.Zero(&judge.Reading{Zero: true, Return: l.started}, l.claim)
	j.Read(&judge.Reading{Call: 2 * sec, Return: 2 * sec, Value: value, Corrections: l.corrections}, judge.Checked)
	if again := 2*sec + l.repeatsAfter; l.repeatsAfter > 0 {
		j.Read(&judge.Reading{Call: again, Return: again, Value: value}, judge.Checked)
	}
	return j.Outcome(property)
}

func TestAClaimAllowsNoMoreThanItsSize(t *testing.T) {
	wraps := judge.Claim{Wrap: time.Hour}
	for name, c := range map[string]struct {
		lone
		property int
		highest  time.Duration
	}{
		"a resolution": {lone{claim: judge.Claim{Resolution: ms}}, judge.Bounded, 2*sec + bound + ms},
		"a leap, in coarse readings that wrap": {
			lone{claim: judge.Claim{Wrap: time.Hour, Resolution: ms}, faults: []faults.Fault{faults.Leap{At: sec, By: 40 * time.Minute}}}, judge.Monotonic, 2*sec + bound + 2 + 40*time.Minute + ms,
		},
		// Any further, and the reading is taken for a step back.
		"a leap that passes half a wrap": {
			lone{claim: wraps, faults: []faults.Fault{faults.Leap{At: sec, By: 40 * time.Minute}}}, judge.Monotonic, 2*sec + bound + 2 + 40*time.Minute,
		},
	} {
		assert.False(t, c.outcome(t, c.property, c.highest).Broken, name)
		assert.True(t, c.outcome(t, c.property, c.highest+1).Broken, "%s: %s", name, c.outcome(t, c.property, 4*sec).Detail)
	}
}

func TestReadingsThatWrapWithinTheBoundAreNoPass(t *testing.T) {
	assert.Equal(t, "the readings wrap within the bound", lone{claim: judge.Claim{Wrap: 2 * bound}}.outcome(t, judge.Bounded, 0).Detail)
	assert.Empty(t, lone{claim: judge.Claim{Wrap: 2*bound + 1}}.outcome(t, judge.Bounded, 2*sec%(2*bound+1)).Detail)
}

func TestAStartMayLastHalfTheTicksWrap(t *testing.T) {
	assert.True(t, lone{tickBits: 32, started: 2 * sec}.outcome(t, judge.Bounded, time.Hour).Broken)
	assert.Contains(t, lone{tickBits: 31, started: 2 * sec}.outcome(t, judge.Bounded, time.Hour).Detail, "half the way round")
}

func TestAWrapHidesNoErrorThatFitsBesideTheBound(t *testing.T) {
	assert.True(t, lone{claim: judge.Claim{Wrap: 2*bound + 2}}.outcome(t, judge.Bounded, 2*sec+bound+1).Broken)
}

func TestLiveAllowsTwiceTheBound(t *testing.T) {
	assert.False(t, lone{repeatsAfter: 2 * bound}.outcome(t, judge.Live, 2*sec).Broken)
	assert.True(t, lone{repeatsAfter: 2*bound + 1}.outcome(t, judge.Live, 2*sec).Broken)
}

func TestSmoothAllowsNoCorrection(t *testing.T) {
	assert.False(t, lone{}.outcome(t, judge.Smooth, 2*sec).Broken)
	assert.True(t, lone{corrections: 1}.outcome(t, judge.Smooth, 2*sec).Broken)
}

// Any further, and the reading is taken for a step back.
func TestAReadingThatWrapsMayLeapAsFarAsTheClocksLie(t *testing.T) {
	const far = 40 * time.Minute
	for name, c := range map[string]struct {
		run
		most time.Duration
	}{
		"a leap back":       {under("leap at=1s by=-40m"), far},
		"a glitch, twice":   {under("glitch at=1s by=20m"), far},
		"in one call":       {under("glitch at=1s by=20m call=2"), far},
		"or downward":       {under("glitch at=1s by=-20m call=2"), far},
		"a fast clock":      {under("leap at=1s by=40m", "rate factor=3"), far + 2*ms},
		"one that stalled":  {under("leap at=1s by=40m", "stall at=0.5s for=1ms"), far + 1999*ms},
		"one that ran slow": {under("leap at=1s by=40m", "drift ppm=-501"), far + 1999*ms},
		"but for drift":     {under("leap at=1s by=40m", "drift ppm=-500"), far},
	} {
		t.Run(name, func(t *testing.T) {
			c.claiming(judge.Claim{Wrap: time.Hour}).endsAt(t, judge.Monotonic, c.most+bound+2)
		})
	}
}
