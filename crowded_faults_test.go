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

// The weakest ground is a tick that jumps while something else goes wrong. A hunt
// seldom makes faults meet, so here all of them fall within a few dozen reads.
func TestTimerKeepsEveryPromiseWhereFaultsMeet(t *testing.T) {
	checkAnyForm(t, func(t *rapid.T, ours verify.Subject) {
		d := draftOn(t, source.Machine{
			Frequency:   pick[uint64](t, "frequency", 1e9, 10e6, 3_579_545, 32_768),
			CounterBits: pick(t, "counter bits", 64, 64, 24),
			TickPeriod:  pick(t, "tick period", 1, us, ms, 15625*us),
			Uptime:      10 * time.Hour,
		})
		c := crowd{t: t, leastJump: max(min(d.step, ms), 31*us), gap: between(20*us, 2*time.Second).Draw(t, "gap")}
		for range rapid.IntRange(20, 80).Draw(t, "reads") {
			c.end += between(c.gap/4, 3*c.gap).Draw(t, "after")
			d.Reads.At = append(d.Reads.At, c.end)
		}
		for range rapid.IntRange(1, 3).Draw(t, "jumps") {
			d.Faults = append(d.Faults, c.jump(pick(t, "clock", faults.Tick, faults.Tick, faults.Both)))
		}
		for range rapid.IntRange(0, 2).Draw(t, "others") {
			d.Faults = append(d.Faults, c.other())
		}
		require.NoError(t, run(t, ours, d.Scenario, nil).Err(), "%s", d.Marshal())
	})
}

// A crowd draws faults to the scale of the gap between reads.
type crowd struct {
	t         *rapid.T
	gap, end  time.Duration
	leastJump time.Duration // that moves both clocks
}

func (c crowd) span(label string) time.Duration { return between(c.gap, c.end).Draw(c.t, label) }

func (c crowd) maybeEvery() time.Duration { return pick(c.t, "repeats", 0, c.gap+c.span("every")) }

func (c crowd) jump(clock faults.Clock) faults.Fault {
	by, at := signed(between(max(c.gap/20, c.leastJump), 300*c.gap)).Draw(c.t, "by"), c.span("at")
	return pick[faults.Fault](c.t, "jump",
		faults.Glitch{Clock: clock, By: by, At: at, Every: c.maybeEvery(), Reads: pick(c.t, "reads", 1, 2), Call: pick(c.t, "call", 0, 0, 1, 2)},
		faults.Leap{Clock: clock, By: by, At: at, For: c.span("for")},
		faults.Leap{Clock: clock, By: by, At: at, Every: c.maybeEvery()})
}

func (c crowd) other() faults.Fault {
	at := c.span("at")
	return pick[faults.Fault](c.t, "other",
		c.jump(faults.Counter),
		faults.Drift{PPM: pick(c.t, "sign", 1, -1) * rapid.IntRange(1, 500).Draw(c.t, "ppm")},
		faults.Rate{Factor: pick(c.t, "factor", 0.5, 0.9, 0.998, 1.002, 1.1, 3), At: at},
		faults.Stall{At: at, For: c.span("for")},
		faults.Preempt{By: between(c.gap/50, c.gap).Draw(c.t, "pause"), At: at, Every: c.maybeEvery(), Call: pick(c.t, "call", 0, 1, 2)})
}
