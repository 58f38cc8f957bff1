package judge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickproof/tickproof/internal/judge"
)

func TestAnErrorIsMeasuredFromTheNearestInstantOfTheReadAndOfNew(t *testing.T) {
	for value, want := range map[time.Duration]time.Duration{
		sec - 3*ms: -ms, sec - 2*ms: 0, sec: 0, sec + 5*ms: 0, sec + 6*ms: ms,
	} {
		r := judge.Reading{Call: sec, Return: sec + 5*ms, Value: value}
		under().starting(2*ms).begin(t, judge.Bounded).Read(&r, judge.Checked)
		assert.Equal(t, want, r.Error, value)
	}
}

func TestTheWorstStepBackIsFromTheHighestReading(t *testing.T) {
	j := under().begin(t, judge.Monotonic)
	for i, value := range []time.Duration{ms, 9 * ms, 6 * ms, 4 * ms, 8 * ms, 9 * ms} {
		at := time.Duration(i+1) * ms
		j.Read(&judge.Reading{Call: at, Return: at, Value: value}, judge.Checked)
	}
	assert.Equal(t, 5*ms, j.WorstBackStep)
	assert.Equal(t, 7*ms, j.WorstError)
}

func TestWholeWrapsBetweenTwoReadsAreCounted(t *testing.T) {
	const at = 3*sec + 100*ms
	j := under().claiming(judge.Claim{Wrap: sec}).begin(t, judge.Smooth)
	r := judge.Reading{Call: at, Return: at, Value: at % sec}
	j.Read(&r, judge.Checked)
	assert.Equal(t, at, r.Value)
}

func TestASlowStartAndASlowReadCountTowardsAWrap(t *testing.T) {
	const doubt = 2*bound + 300*us
	slow := under().starting(100 * us).taking(200 * us).each(2 * sec)
	assert.Equal(t, "the readings wrap within the bound", slow.claiming(judge.Claim{Wrap: doubt}).outcome(t, judge.Bounded, 0).Detail)
	assert.Empty(t, slow.claiming(judge.Claim{Wrap: doubt + 1}).outcome(t, judge.Bounded, 0).Detail)
}

func TestAVerdictSaysHowFarOffTheTimerWas(t *testing.T) {
	assert.Contains(t, under().starting(ms).outcome(t, judge.Bounded, -sec).Detail, "it is 1s behind true time")
	assert.Contains(t, under().outcome(t, judge.Smooth, sec).Detail, "shows 1.001s where 1ms passed")
}
