package doctor_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/doctor"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
)

const (
	us = time.Microsecond
	ms = time.Millisecond
)

var (
	fine   = source.Machine{Frequency: 2_600_000_000, TickPeriod: us, TickUnit: 1, Uptime: time.Hour}
	coarse = source.Machine{Frequency: 10_000_000, Uptime: time.Hour}
)

// simulate examines a simulated machine, on which each sample takes 2 us. A
// bubble makes the doctor's own time simulated too.
func simulate(t *testing.T, m source.Machine, length time.Duration, list ...faults.Fault) (r doctor.Report) {
	synctest.Test(t, func(t *testing.T) {
		fake, err := source.NewFake(m)
		require.NoError(t, err)
		src, err := faults.Inject(fake, fake.Now, list...)
		require.NoError(t, err)
		start := time.Now()
		r, err = doctor.Examine(t.Context(), src, doctor.Options{For: length, BeforeSample: func() {
			time.Sleep(max(2*us, fake.Now()-time.Since(start)))
			fake.Advance(time.Since(start) - fake.Now())
			src.BeginRead()
		}})
		require.NoError(t, err)
	})
	for _, fact := range r.Facts() {
		require.LessOrEqual(t, len(fact[0]), 18, fact)
		require.LessOrEqual(t, len(fact[1]), 80, fact)
	}
	require.Equal(t, len(r.Problems) == 0, r.Sound)
	return r
}

func TestMeasuresAHealthyMachine(t *testing.T) {
	r := simulate(t, coarse, 0, faults.Drift{PPM: 80}, faults.Migrate{Offsets: make([]time.Duration, 4)})
	assert.True(t, r.Judged)
	assert.True(t, r.Sound, r.Problems)
	for _, note := range r.Notes {
		assert.Contains(t, note, "clocksource")
	}
	assert.Empty(t, r.Faults)
	assert.InDelta(t, 3*time.Second, r.Watched, float64(2*ms))
	assert.InDelta(t, 10_000_800, r.MeasuredFrequency, float64(r.FrequencyUncertainty))
	assert.InDelta(t, 56_000, r.FrequencyUncertainty, 2000)
	assert.InDelta(t, 15*ms, r.TickLag, float64(ms))
	assert.Equal(t, 4, r.Cores)
	assert.InDelta(t, 8*us, r.SkewUncertainty, float64(us))
}

func TestMeasuresResolution(t *testing.T) {
	r := simulate(t, source.Machine{Frequency: 1_000_000, CallCost: 30}, 10*ms)
	assert.Equal(t, us, r.Resolution)
}

func TestRaisesAnAlarm(t *testing.T) {
	const length = 1200 * ms
	for name, fault := range map[string]func(at time.Duration) faults.Fault{
		"leap":            func(at time.Duration) faults.Fault { return faults.Leap{At: at, By: 80 * ms} },
		"glitch":          func(at time.Duration) faults.Fault { return faults.Glitch{At: at, By: -80 * ms} },
		"stall":           func(at time.Duration) faults.Fault { return faults.Stall{At: at, For: 80 * ms} },
		"rate":            func(at time.Duration) faults.Fault { return faults.Rate{At: at, Factor: 1.5} },
		"leap clock=tick": func(at time.Duration) faults.Fault { return faults.Leap{Clock: faults.Tick, At: at, By: -80 * ms} },
		"stall clock=tick": func(at time.Duration) faults.Fault {
			return faults.Stall{Clock: faults.Tick, At: at, For: 80 * ms}
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, m := range []source.Machine{fine, coarse} {
				for _, at := range []time.Duration{2 * ms, 500 * ms, length - 200*ms} {
					r := simulate(t, m, length, fault(at), faults.Migrate{Offsets: make([]time.Duration, 2)})
					assert.True(t, r.Judged)
					assert.False(t, r.Sound)
					if assert.Len(t, r.Faults, 1) {
						assert.True(t, strings.HasPrefix(r.Faults[0], name+" "), r.Faults)
					}
				}
			}
		})
	}
}

func TestSeesTheFirstSample(t *testing.T) {
	assert.False(t, simulate(t, fine, 10*ms, faults.Glitch{By: ms}).Sound)
}

func TestFindsSkewFarBelowTheTickStep(t *testing.T) {
	offsets := make([]time.Duration, 256)
	offsets[200] = -68 * us
	r := simulate(t, coarse, 100*ms, faults.Migrate{Offsets: offsets})
	assert.False(t, r.Sound)
	assert.Equal(t, 256, r.Cores)
	assert.InDelta(t, 68*us, r.Skew, float64(r.SkewUncertainty))
	assert.Positive(t, r.CounterStepsBack)
}

func TestListsOnlyTheFirstFaults(t *testing.T) {
	r := simulate(t, fine, 100*ms, faults.Leap{At: 5 * ms, By: time.Second, Every: 5 * ms, For: 75 * ms})
	assert.Len(t, r.Faults, 10)
	assert.EqualValues(t, 5, r.FaultsOmitted)
	assert.Contains(t, r.Facts(), [2]string{"", "and 5 more"})
}

func TestHarmlessThingsAreNotes(t *testing.T) {
	for _, test := range []struct {
		note  string
		m     source.Machine
		fault faults.Fault
	}{
		{"The tick lagged", coarse, faults.LateTicks{At: 100 * ms, For: 200 * ms}},
		{"The tick lagged", coarse, faults.LateTicks{For: 200 * ms}},
		{"The tick lagged", fine, faults.LateTicks{At: 100 * ms, For: 200 * ms}},
		{"The counter wrapped", coarse, faults.Wrap{At: 100 * ms}},
		{"The tick wrapped", fine, faults.Wrap{Clock: faults.Tick, At: 100 * ms}},
		{"over 500 ppm", fine, faults.Drift{PPM: 800}},
		{"not compared", fine, faults.RefusePin{}},
		{"Some visits", fine, faults.RefusePin{At: 100 * ms, For: 10 * ms}},
	} {
		r := simulate(t, test.m, 400*ms, test.fault, faults.Migrate{Offsets: make([]time.Duration, 2)})
		assert.True(t, r.Sound, "%+v: %v %v", test.fault, r.Problems, r.Faults)
		assert.Contains(t, strings.Join(r.Notes, "\n"), test.note)
	}
}

func TestPreemptionIsNoFault(t *testing.T) {
	for _, m := range []source.Machine{fine, coarse} {
		r := simulate(t, m, time.Second, faults.Preempt{By: 60 * ms, Every: 200 * ms})
		assert.True(t, r.Sound, r.Problems)
		assert.Contains(t, r.Notes, "Only one core was visited, so there were none to compare.")
	}
}

func TestAGrosslyLateOrDeadTickIsAProblem(t *testing.T) {
	for _, f := range []faults.Fault{faults.LateTicks{At: 100 * ms, For: 700 * ms}, faults.Stall{Clock: faults.Tick}} {
		assert.False(t, simulate(t, coarse, time.Second, f).Sound, "%+v", f)
	}
}

func TestRealClocks(t *testing.T) {
	r, err := doctor.Examine(t.Context(), source.System(), doctor.Options{For: 300 * ms})
	require.NoError(t, err)
	assert.True(t, r.Sound, "%v %v", r.Problems, r.Faults)
	assert.Equal(t, source.System().Traits().Name, r.Source)
}

func TestRealClocksWithAFault(t *testing.T) {
	// Placing the fault by sample keeps it inside the run on the slowest machine.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var samples time.Duration
	src, err := faults.Inject(source.System(), func() time.Duration { return samples }, faults.Leap{At: 50, By: time.Minute})
	require.NoError(t, err)
	r, err := doctor.Examine(ctx, src, doctor.Options{For: time.Hour, BeforeSample: func() {
		if samples++; samples == 100 {
			cancel()
		}
	}})
	require.NoError(t, err)
	assert.False(t, r.Sound)
	assert.NotEmpty(t, r.Faults)
}

func TestCancelledAtOnce(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	fake, err := source.NewFake(coarse)
	require.NoError(t, err)
	r, err := doctor.Examine(ctx, fake, doctor.Options{})
	require.NoError(t, err)
	assert.Positive(t, r.Samples)
	assert.False(t, r.Judged)
	assert.False(t, r.Sound)
	assert.Contains(t, r.Verdict, "watch for longer")
	assert.Contains(t, r.Notes, "The cores were not compared: this source cannot pin to a core.")
}

// pins counts the pins that are outstanding.
type pins struct {
	source.Source
	held     int
	unpinErr error
}

func (*pins) AllowedCores() source.CoreSet      { return source.Cores(1, 3) }
func (p *pins) Pin(int) (source.CoreSet, error) { p.held++; return source.Cores(1, 3), nil }
func (p *pins) Unpin(source.CoreSet) error      { p.held--; return p.unpinErr }

func TestAlwaysUnpins(t *testing.T) {
	for _, want := range []error{nil, errors.New("stuck")} {
		src := &pins{Source: source.Standard(), unpinErr: want}
		_, err := doctor.Examine(t.Context(), src, doctor.Options{For: 5 * ms})
		require.ErrorIs(t, err, want)
		assert.Zero(t, src.held)
	}
}

type stopped struct{ source.Source }

func (stopped) Frequency() uint64 { return 0 }

func TestRefusals(t *testing.T) {
	_, err := doctor.Examine(t.Context(), source.Standard(), doctor.Options{For: -1})
	require.ErrorContains(t, err, "may not be negative")
	_, err = doctor.Examine(t.Context(), stopped{source.Standard()}, doctor.Options{})
	require.ErrorContains(t, err, "frequency is 0")
}

// Programs read these keys: add to them, but change none.
func TestJSONIsFrozen(t *testing.T) {
	got, err := json.Marshal(doctor.Report{Skew: us, Faults: []string{}, Problems: []string{}, Notes: []string{}})
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"source": "", "reason": "", "clocksource": "", "watched_ns": 0, "samples": 0,
		"claimed_frequency_hz": 0, "measured_frequency_hz": 0, "frequency_uncertainty_hz": 0,
		"resolution_ns": 0, "counter_cost_ns": 0, "tick_cost_ns": 0, "elapsed_cost_ns": 0,
		"tick_step_ns": 0, "tick_lag_ns": 0, "cores": 0, "skew_ns": 1000, "skew_uncertainty_ns": 0,
		"counter_steps_back": 0, "tick_steps_back": 0, "faults": [], "faults_omitted": 0,
		"judged": false, "sound": false, "verdict": "", "problems": [], "notes": []}`, string(got))

	got, err = json.Marshal(simulate(t, fine, 10*ms))
	require.NoError(t, err)
	assert.NotContains(t, string(got), "null")
}
