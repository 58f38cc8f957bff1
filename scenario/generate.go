package scenario

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/dice"
	"github.com/tickproof/tickproof/source"
)

// Generate makes up a valid scenario from a series of choices. Each call of
// choose returns a number below n, and lower numbers give plainer scenarios.
//
// Scenarios lean toward thresholds, wraps and tick edges. Each turns some kinds
// of fault off, so that the others are not drowned out.
func Generate(choose func(n uint64) uint64) Scenario { return Choice{}.Generate(choose) }

// Random returns the scenario that [Generate] makes from a seed. Within one
// release, it is the same on every platform.
func Random(seed uint64) Scenario { return Choice{}.Random(seed) }

// Generate is the function [Generate], within the choice.
func (c Choice) Generate(choose func(n uint64) uint64) Scenario {
	g := generator{choice: c, Dice: choose}
	g.settling = g.Dice(10) >= 7 && (c.everything() || c.named() && !c.wallSet())
	g.drawMachine()
	if g.settling {
		g.drawRecovery()
		return g.Scenario
	}
	g.drawReads()
	if c.calendar {
		g.drawCalendar()
	}
	switch {
	case c.named():
		g.drawFaults(1, 8)
	case c.calendar && !c.honest && !c.all:
	case g.Sometimes(5):
		// Nearly any lie ends the promise of smoothness, which would seldom be judged.
		g.choice.all, g.choice.honest = false, true
		fallthrough
	default:
		g.drawFaults(0, 8)
	}
	return g.Scenario
}

// Random is the function [Random], within the choice.
func (c Choice) Random(seed uint64) Scenario { return c.Generate(dice.Seeded(seed)) }

type generator struct {
	Scenario
	choice Choice
	dice.Dice

	frequency  uint64
	period     time.Duration   // of the tick
	thresholds []time.Duration // lengths at which timers change their minds
	faultsEnd  time.Duration   // faults start before this
	settling   bool            // the reads go on long enough to see a recovery
}

const (
	us   = time.Microsecond
	ms   = time.Millisecond
	day  = 24 * time.Hour
	year = 365 * day
)

// length draws a length of time, as often as not beside a threshold.
func (g *generator) length(most time.Duration) time.Duration {
	if threshold := dice.OneOf(g.Dice, g.thresholds...); threshold <= most && !g.Sometimes(2) {
		return max(1, threshold+dice.OneOf[time.Duration](g.Dice, 0, 1, -1)*dice.OneOf(g.Dice, 1, us, threshold/64, threshold/4))
	}
	return g.Spread(dice.OneOf(g.Dice, 100*us, 1), most)
}

func (g *generator) seed() int64 { return int64(g.Dice(1000)) }

func (g *generator) drawMachine() {
	m := &g.Machine
	m.Frequency = dice.OneOf[uint64](g.Dice, 0, 3_579_545, 32_768, 24e6, 1e9, 2_595_123_456, 5e9)
	if g.Sometimes(4) {
		m.Frequency = uint64(g.Spread(32_768, 5e9))
	}
	m.CounterBits = dice.OneOf(g.Dice, 0, 0, 0, 56, 32, 24)
	m.TickPeriod = dice.OneOf(g.Dice, 0, 0, 1, 1, ms, 10*ms, 20*ms, 4*ms, 15_600_100, 10_014_400, us, 100*us, 55*ms)
	m.TickUnit = dice.OneOf[time.Duration](g.Dice, 0, 0, 0, 0, 1, 1, 4*ms)
	if m.TickUnit > m.TickPeriod && m.TickPeriod != 0 {
		m.TickUnit = 0
	}
	m.CallCost = dice.OneOf(g.Dice, 0, 0, 0, 25, 400, 7*us)
	m.Uptime = dice.OneOf(g.Dice, time.Second, time.Hour, 1<<32*ms-time.Second, 5*year)
	if g.Sometimes(2) {
		m.Uptime += g.Spread(1, 10*year)
	}
	if m.TickUnit == 0 && m.TickPeriod != 1 {
		m.TickBits = dice.OneOf(g.Dice, 0, 32, 32, 16)
	}

	if g.settling && (m.TickPeriod > 20*ms || m.TickUnit > ms) {
		m.TickPeriod, m.TickUnit = 0, 0
	}
	if g.settling && m.CounterBits == 24 && m.Frequency > 24e6 {
		m.CounterBits = 0
	}
	if !g.fitMachine() {
		m.CounterBits, m.TickBits = 0, dice.OneOf(g.Dice, 0, 32)*min(m.TickBits, 1)
	}
	if !g.fitMachine() {
		m.TickPeriod, m.TickUnit = 0, 0
	}
	if !g.fitMachine() {
		m.Frequency = 0
	}
	g.Scenario = g.choice.Apply(g.Scenario)

	fake, err := source.NewFake(*m)
	if err != nil {
		panic(err) // Choose has tried its keys beside the defaults
	}
	g.frequency, g.period = fake.Frequency(), fake.Machine().TickPeriod
	traits := fake.Traits()
	step := traits.TickStep
	counterWrap := arith.Duration(arith.Mask(traits.CounterBits), g.frequency)
	tickWrap := arith.Times(arith.Mask(traits.TickBits), traits.TickUnit)
	g.thresholds = []time.Duration{
		100 * ms, 4687 * ms, ms, 20 * us, 40 * us, // Ogre's tolerance, Q274323, dense reads, a fast path's window
		step, step / 2, 2 * step, 4 * step, 1024 * step, arith.Duration(2, g.frequency),
		counterWrap, counterWrap / 2, counterWrap / 16, arith.Times(256, counterWrap), tickWrap/2 - step,
	}
}

// fitMachine sets the keys that were chosen, and reports whether the rest go with them.
func (g *generator) fitMachine() bool {
	g.Scenario = g.choice.Apply(g.Scenario)
	_, err := source.NewFake(g.Machine)
	return err == nil && g.choice.Admits(g.Scenario)
}

func (g *generator) drawReads() {
	r := &g.Reads
	count := 20 + g.UpTo(dice.OneOf[time.Duration](g.Dice, 100, 600, 3000))
	switch style := g.Dice(15); {
	case style < 5: // a game loop or finer
		r.Every = dice.OneOf(g.Dice, ms, 16_666_667, g.Spread(50*us, 50*ms))
	case style < 8: // a tight loop
		r.Every = g.Spread(10, 30*us)
	case style < 10: // now and then
		r.Every = g.length(day)
	default: // bursts
		r.Every = g.Spread(dice.OneOf(g.Dice, 100*us, 10), 5*ms)
		r.Burst = 1 + int(g.UpTo(dice.OneOf[time.Duration](g.Dice, 3, 40, 300)))
		r.Idle = g.length(dice.OneOf(g.Dice, time.Minute, day, 3*year))
		count = min(count, time.Duration(r.Burst)*min(count, 10*year/r.Idle))
	}
	if g.Sometimes(3) {
		r.Jitter = g.UpTo(r.Every - 1)
	}
	if r.Jitter > 0 {
		r.Seed = g.seed()
	}
	r.For = r.nth(int(count)-1) + r.Jitter
	g.faultsEnd = r.For
	for len(r.Resets) < 3 && g.Sometimes(6) {
		r.Resets = append(r.Resets, g.instant())
	}
	slices.Sort(r.Resets)
}

// drawRecovery draws a few faults that end, then reads densely for long enough
// to see a timer recover from them.
func (g *generator) drawRecovery() {
	r := &g.Reads
	r.Every = dice.OneOf(g.Dice, ms, ms-100, ms-10*us, 625*us, 500*us+g.UpTo(500*us))
	if g.Machine.CallCost > 0 {
		r.Every = min(r.Every, 900*us)
	}
	if r.Every < 900*us && g.Sometimes(2) {
		r.Jitter, r.Seed = 1+g.UpTo(min(r.Every-2, 900*us-r.Every)), g.seed()
	}
	g.faultsEnd = g.Spread(10*ms, 3*time.Second)
	r.For = g.faultsEnd + r.Every
	if g.Sometimes(8) {
		r.Resets = []time.Duration{g.instant() / 8}
	}
	g.drawFaults(1, 3)

	settled := r.For
	for _, f := range g.Faults {
		settling := 3 * time.Second
		switch f.(type) {
		case faults.Stall, faults.LateTicks, faults.Rate, faults.Drift, faults.Suspend:
			settling = 10 * time.Second
		}
		from, to := f.Span()
		if to > 4*g.faultsEnd {
			to = from
		}
		settled = max(settled, to+settling)
	}
	r.For = settled + dice.OneOf(g.Dice, 300*ms, 300*ms, 2*time.Second)
}

// instant draws a time for something to happen: anywhere, or close to a read or
// to an edge of the tick.
func (g *generator) instant() time.Duration {
	at := g.UpTo(g.faultsEnd)
	switch g.Dice(6) {
	case 0:
		at -= at % ms
	case 1:
		at -= (g.Machine.Uptime+at)%g.period + dice.OneOf[time.Duration](g.Dice, 0, 1, -1)
	case 2, 3:
		at = g.Reads.nth(int(g.Dice(uint64(g.Reads.count())))) + dice.OneOf(g.Dice, 0, 1, -1, g.Machine.CallCost+1)
		if at > g.faultsEnd {
			at %= g.faultsEnd + 1
		}
	case 4:
		at = g.Spread(1, g.faultsEnd) - 1
	}
	return min(max(at, 0), g.faultsEnd)
}
