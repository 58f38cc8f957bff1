package tickproof_test

import (
	"cmp"
	"math/bits"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	_ "github.com/tickproof/tickproof/internal/seeded"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

// These generators draw scenarios that meet one property's conditions, so that
// the property can be required to hold and not merely not to break.

const (
	us   = time.Microsecond
	ms   = time.Millisecond
	day  = 24 * time.Hour
	year = 365 * day
)

// between draws each order of magnitude, where rapid alone would stay small.
func between(least, most time.Duration) *rapid.Generator[time.Duration] {
	return rapid.Custom(func(t *rapid.T) time.Duration {
		from := least << rapid.IntRange(0, bits.Len64(uint64(most/least))-1).Draw(t, "doublings")
		return min(most, from+time.Duration(rapid.Int64Range(0, int64(from)).Draw(t, "more")))
	})
}

func signed(sizes *rapid.Generator[time.Duration]) *rapid.Generator[time.Duration] {
	return rapid.OneOf(sizes, negative(sizes))
}

func negative(sizes *rapid.Generator[time.Duration]) *rapid.Generator[time.Duration] {
	return rapid.Map(sizes, func(d time.Duration) time.Duration { return -d })
}

func pick[T comparable](t *rapid.T, label string, options ...T) T {
	return rapid.SampledFrom(options).Draw(t, label)
}

// A draft is a scenario being drawn.
type draft struct {
	scenario.Scenario
	t    *rapid.T
	step time.Duration // G
}

func anyMachine(t *rapid.T) *draft { return drawMachine(t, 0, 64, 56, 32, 24) }

func wideMachine(t *rapid.T) *draft { return drawMachine(t, 0, 64, 56) }

// machineThatWrapsSlowly leaves room for the counter to run three times too fast.
func machineThatWrapsSlowly(t *rapid.T) *draft { return drawMachine(t, 13, 64, 56, 32, 24) }

func drawMachine(t *rapid.T, leastStepsPerWrap time.Duration, widths ...int) *draft {
	m := source.Machine{
		Frequency:   pick[uint64](t, "frequency", 3_579_545, 32_768, 10e6, 24e6, 1e9, 5e9),
		CounterBits: pick(t, "counter bits", widths...),
		TickPeriod:  pick(t, "tick period", 15625*us, 1, ms, 20*ms),
		Uptime:      rapid.OneOf(rapid.Just(time.Duration(0)), between(ms, 20*year)).Draw(t, "uptime"),
	}
	if m.TickPeriod > 1 {
		m.TickBits = pick(t, "tick bits", 32, 64)
	}
	d := draftOn(t, m)
	if arith.Duration(arith.Mask(m.CounterBits), m.Frequency) < leastStepsPerWrap*max(d.step, ms) {
		d.Machine.CounterBits = 32
	}
	return d
}

func draftOn(t *rapid.T, m source.Machine) *draft {
	fake, err := source.NewFake(m)
	require.NoError(t, err)
	return &draft{scenario.Scenario{Machine: m}, t, fake.Traits().TickStep}
}

// readAnyhow reads from every 20 ns to every minute, with jitter and idle gaps
// of up to as long as the tick allows.
func (d *draft) readAnyhow() *draft {
	r := &d.Reads
	r.Every = pick(d.t, "every", ms, between(20, time.Minute).Draw(d.t, "period"))
	r.Jitter = pick(d.t, "jitter", 0, r.Every/2)
	r.For = r.Every * 500
	if rapid.Bool().Draw(d.t, "bursts") {
		longest := year
		if d.Machine.TickBits == 32 {
			longest = 24 * day
		}
		r.Burst, r.Idle = 50, pick(d.t, "idle", longest, between(ms, longest).Draw(d.t, "gap"))
		r.For += 9 * r.Idle
	}
	if rapid.Bool().Draw(d.t, "reset") {
		r.Resets = []time.Duration{d.instant()}
	}
	return d
}

func (d *draft) instant() time.Duration {
	return d.Reads.For / 1000 * time.Duration(rapid.IntRange(0, 999).Draw(d.t, "thousandths"))
}

// with adds faults, and sets both clocks to wrap during the run.
func (d *draft) with(draw func(*draft) []faults.Fault) *draft {
	d.Faults = append(draw(d), faults.Wrap{Clock: faults.Counter, At: d.instant()}, faults.Wrap{Clock: faults.Tick, At: d.instant()})
	return d
}

// noFaults draws what the contract calls no fault: drift and preemption.
func noFaults(d *draft) []faults.Fault {
	var list []faults.Fault
	if ppm := pick(d.t, "ppm", 0, 500, -500, 83); ppm != 0 {
		list = append(list, faults.Drift{PPM: ppm})
	}
	for range rapid.IntRange(0, 3).Draw(d.t, "preemptions") {
		list = append(list, faults.Preempt{
			At: d.instant(), By: pick(d.t, "by", d.step, between(us, time.Second).Draw(d.t, "pause")), Call: rapid.IntRange(0, 4).Draw(d.t, "call"),
		})
	}
	return list
}

func counterFaults(d *draft) []faults.Fault {
	list := noFaults(d)
	if rapid.Bool().Draw(d.t, "migrates") {
		list = append(list, faults.Migrate{Every: d.Reads.For / 20, Seed: 1, Offsets: []time.Duration{0, d.size(), d.size()}})
	}
	for range rapid.IntRange(1, 5).Draw(d.t, "faults") {
		at, length := d.instant(), 1+d.instant()
		list = append(list, pick[faults.Fault](d.t, "fault",
			faults.Leap{At: at, By: d.size()},
			faults.Leap{At: at, By: d.size(), Every: 1 + length/10},
			faults.Glitch{At: at, By: d.size(), Call: rapid.IntRange(0, 2).Draw(d.t, "call")},
			faults.Stall{At: at, For: length},
			faults.Rate{At: at, For: length, Factor: pick(d.t, "factor", 0.5, 3, 0.001, 41.67, 1.01)},
			faults.Reset{At: at},
			faults.RefusePin{At: at, For: length},
		))
	}
	return list
}

// size leans toward the tick's step, below which a jump cannot be seen.
func (d *draft) size() time.Duration {
	const slowestCount = 31 * us
	shows := func(by time.Duration) bool {
		return arith.Counts(by, d.Machine.Frequency)&arith.Mask(cmp.Or(d.Machine.CounterBits, 64)) != 0
	}
	return signed(rapid.OneOf(between(slowestCount+d.step/4, slowestCount+4*d.step), between(slowestCount, year))).Filter(shows).Draw(d.t, "size")
}

func (d *draft) withFaultToRecoverFrom() *draft {
	at, length := between(ms, time.Second).Draw(d.t, "at"), between(ms, 2*time.Second).Draw(d.t, "for")
	fault := pick[faults.Fault](d.t, "fault",
		faults.Leap{At: at, By: d.size()},
		faults.Leap{At: at, By: d.size(), Every: length/20 + ms, For: length},
		faults.Glitch{At: at, By: d.size(), Reads: 2},
		faults.Stall{At: at, For: length},
		faults.Stall{Clock: faults.Tick, At: at, For: length},
		faults.Rate{At: at, Factor: pick(d.t, "factor", 0.334, 0.5, 0.99, 0.9988, 1.0012, 1.083, 2.998)},
	)
	d.Faults = []faults.Fault{fault}
	if ppm := pick(d.t, "ppm", 0, 500, -500); ppm != 0 {
		d.Faults = append(d.Faults, faults.Drift{PPM: ppm})
	}
	d.Reads = scenario.Reads{Every: pick(d.t, "every", ms, ms-100, 930*us), For: at + length + 4*time.Second}
	if fault.Kind() == "stall" || fault.Kind() == "rate" {
		d.Reads.For += 7 * time.Second
	}
	return d
}

// pc is the sort of machine that Ogre was written for.
func pc(t *rapid.T) *draft {
	every := between(ms, 20*ms).Draw(t, "every")
	return &draft{t: t, Scenario: scenario.Scenario{
		Machine: source.Machine{Frequency: 3_579_545, TickBits: 32, Uptime: between(time.Minute, year).Draw(t, "uptime")},
		Reads:   scenario.Reads{Every: every, For: 1000 * every},
	}}
}

// q274323 leaps once, periodically or at random.
func q274323(t *rapid.T) scenario.Scenario {
	d := pc(t)
	leap := faults.Leap{At: 1 + d.instant()/2, By: 4687 * ms, Every: pick(t, "period", 0, d.Reads.For/10)}
	if leap.Every > 0 {
		leap.Seed = rapid.Int64Range(0, 9).Draw(t, "seed")
	}
	d.Faults = []faults.Fault{leap}
	return d.Scenario
}

func migration(t *rapid.T, skew time.Duration) scenario.Scenario {
	d := pc(t)
	d.Faults = []faults.Fault{faults.Migrate{At: 100*ms + d.instant()/2, Every: d.Reads.For / 10, Offsets: []time.Duration{0, skew}}}
	return d.Scenario
}
