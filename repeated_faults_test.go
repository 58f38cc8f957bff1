package tickproof_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

// Small errors mostly cancel, and hide within the bound. Here one round of faults and
// reads comes again and again at the same phase of both clocks, so that they add up.
func TestTimerKeepsEveryPromiseWhereFaultsRepeat(t *testing.T) {
	const rounds = 24
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := draftOn(t, source.Machine{
			Frequency:  pick[uint64](t, "frequency", 1e9, 10e6, 32_000),
			TickPeriod: pick(t, "tick period", 1, us, ms, 10*ms),
			Uptime:     10*time.Hour + between(1, 10*ms).Draw(t, "phase"),
		})
		r := round{t: t, grain: max(d.Machine.TickPeriod, d.twoCounts()/2, 2*us)}
		for range rapid.IntRange(1, 4).Draw(t, "jumps") {
			r.jump()
		}
		r.gap()
		period := (r.reads[len(r.reads)-1] + 10*ms).Truncate(10 * ms) // whole counts, and whole periods of the tick
		for _, leap := range r.leaps {
			leap.Every = period
			d.Faults = append(d.Faults, leap)
		}
		for range rapid.IntRange(0, 2).Draw(t, "others") {
			d.Faults = append(d.Faults, r.other(pick(t, "at", r.reads...), period))
		}
		for i := range time.Duration(rounds) {
			for _, at := range r.reads {
				d.Reads.At = append(d.Reads.At, i*period+at)
			}
		}
		require.NoError(t, run(t, ours, d.Scenario, nil).Err(), "%s", d.Marshal())
	})
}

// A round draws its faults and gaps to the scale of the coarser clock.
type round struct {
	t     *rapid.T
	grain time.Duration
	reads []time.Duration
	leaps []faults.Leap
}

// gap adds a read or two, and returns a moment just before the last.
func (r *round) gap() (within time.Duration) {
	for range pick(r.t, "reads", 1, 1, 2) {
		var from time.Duration
		if len(r.reads) > 0 {
			from = r.reads[len(r.reads)-1]
		}
		length := between(r.grain/10, r.grain*pick[time.Duration](r.t, "longest", 10, 200, 5000)).Draw(r.t, "gap")
		r.reads, within = append(r.reads, from+length), from+length/2
	}
	return within
}

func (r *round) size() time.Duration {
	return signed(between(r.grain+us, r.grain*pick[time.Duration](r.t, "largest", 5, 30, 1000))).Draw(r.t, "by")
}

func (r *round) jump() {
	leap := faults.Leap{Clock: pick(r.t, "clock", faults.Tick, faults.Tick, faults.Tick, faults.Both, faults.Counter), By: r.size(), At: r.gap()}
	r.leaps = append(r.leaps, leap)
	if rapid.Bool().Draw(r.t, "passes") {
		leap.By, leap.At = -leap.By, r.gap()
		r.leaps = append(r.leaps, leap)
	}
}

func (r *round) other(at, period time.Duration) faults.Fault {
	call := pick(r.t, "call", 0, 1, 2)
	return pick[faults.Fault](r.t, "other",
		faults.Preempt{By: between(r.grain/10, 100*r.grain).Draw(r.t, "pause"), At: at, Every: period, Call: call},
		faults.Glitch{Clock: pick(r.t, "clock", faults.Tick, faults.Counter), By: r.size(), At: at, Every: period, Call: call},
		faults.Drift{PPM: pick(r.t, "sign", 1, -1) * rapid.IntRange(1, 500).Draw(r.t, "ppm")},
		faults.Rate{Factor: pick(r.t, "factor", 0.5, 0.9, 0.998, 1.002, 1.1, 3)})
}
