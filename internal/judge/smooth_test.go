package judge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickproof/tickproof/internal/judge"
)

const grain = 2002 // two counts and 2 µs

func TestSmoothsSlackEndsWhereItShould(t *testing.T) {
	const slipping = 1 + 2*bound // a tick that drifts
	for name, c := range map[string]struct {
		run
		most time.Duration // over the last 1 ms
	}{
		"no drift":           {under(), us + grain},
		"a resolution":       {under().claiming(judge.Claim{Resolution: 7 * us}), us + grain + 14*us},
		"a drifting counter": {under("drift ppm=1"), 2*us + grain},
		"a drifting tick":    {under("drift clock=tick ppm=1"), 2*us + grain + slipping},
	} {
		t.Run(name, func(t *testing.T) {
			c.endsAt(t, judge.Smooth, c.most)
			c.endsAt(t, judge.Smooth, -c.most)
		})
	}
}

func TestAnIntervalMayRunBetweenAnyInstantsOfItsReads(t *testing.T) {
	r := under().taking(100 * us)
	r.endsAt(t, judge.Smooth, 100*us+1100+grain)
	r.endsAt(t, judge.Smooth, -100*us-900-grain)
}

func TestRecoversAllowsNoMoreThanItsTolerance(t *testing.T) {
	for fault, most := range map[string]time.Duration{ // over the last 1 ms
		"leap at=1s by=1s":      2*us + grain,
		"stall at=0.5s for=1ms": 10*us + grain,
		"rate factor=2":         20*us + grain,
	} {
		under(fault).until(11*sec).endsAt(t, judge.Recovers, most)
		under(fault).until(11*sec).endsAt(t, judge.Recovers, -most)
	}
}

func TestOnlyALyingTickExcusesACorrection(t *testing.T) {
	for fault, excused := range map[string]bool{"leap clock=tick at=1ms by=-1h": true, "drift clock=tick ppm=1": true, "drift ppm=1": false} {
		j := under(fault).begin(t, judge.Smooth)
		j.Read(&judge.Reading{Call: ms, Return: ms, Value: ms, Corrections: 1}, judge.Checked)
		assert.Equal(t, !excused, j.Outcome(judge.Smooth).Broken, fault)
	}
}
