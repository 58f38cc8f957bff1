package report

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

// Clocks are how far each of a case's clocks was ahead, at each read. One that the
// case lacks has no points.
type Clocks struct {
	Counter, Tick *Curve
	Wall          *Curve    // its values count from Origin
	Origin        time.Time // a whole second
	Began         string    // a trace's first time of day, if it has one

	Charted bool // they have a chart of their own; the counter is also behind each timer
	Mended  bool // they are measured against a clock whose faults were taken out

	before map[time.Duration]time.Time // the last date that a trace shows before each fault's start
}

// WatchClocks follows an input's clocks as far as it can. What cuts that short cuts
// the timers' runs short too, and is told there.
func WatchClocks(input replay.Input) Clocks {
	c := Clocks{Counter: new(Curve), Tick: new(Curve), Wall: new(Curve), before: map[time.Duration]time.Time{}}
	curves := map[faults.Clock]*Curve{faults.Counter: c.Counter, faults.Tick: c.Tick, faults.Wall: c.Wall}
	clocks, blur := input.Clocks(), input.Blur()
	var phases []replay.Phase
	if input.Trace != nil {
		phases, c.Mended = input.Phases(), input.TrustedIsFaulty()
	}
	var firstDate, lastDate time.Time
	var lastAhead time.Duration
	_ = input.Watch(func(g replay.Glance) {
		// With one clock, the row before a step back has the same time as the row that shows it.
		canShow := len(clocks) > 1 || g.Ahead[faults.Wall] != lastAhead
		lastAhead = g.Ahead[faults.Wall]
		for canShow && len(phases) > 0 && g.At >= phases[0].From-blur {
			c.before[phases[0].From], phases = lastDate, phases[1:]
		}
		if !g.Date.IsZero() {
			if lastDate.IsZero() {
				firstDate, c.Origin = g.Date, g.Date.Truncate(time.Second)
			}
			lastDate = g.Date
		}
		for _, clock := range clocks {
			r := verify.Reading{Index: g.Index, Zero: g.Zero, Call: g.At, Error: g.Ahead[clock]}
			switch {
			case clock != faults.Wall:
				r.Value = r.Call + r.Error // it is not shown, and this packs best
			case g.Date.IsZero():
				continue
			default:
				r.Value = g.Date.Sub(c.Origin)
			}
			curves[clock].Observe(r)
		}
	})
	if input.Trace != nil {
		c.Began = timeOfDay(firstDate)
	}
	c.Charted = input.Trace != nil || c.Wall.exceeds(grain) || c.Tick.exceeds(honestLag(input.Scenario.Machine))
	if !c.Charted {
		c.Tick, c.Wall = nil, nil
	}
	return c
}

// honestLag returns how far a healthy machine's tick can be from true time.
func honestLag(m source.Machine) time.Duration {
	fake, err := source.NewFake(m)
	if err != nil {
		return 0
	}
	return fake.Traits().TickStep + grain
}

func (c *Curve) exceeds(limit time.Duration) bool {
	return slices.ContainsFunc(c.points, func(p point) bool { return p.err.Abs() > limit })
}

// clone is [Curve.clone] for all three.
func (c Clocks) clone(breaks []int64) Clocks {
	c.Counter, c.Tick, c.Wall = c.Counter.clone(breaks), c.Tick.clone(breaks), c.Wall.clone(breaks)
	return c
}

// timeOfDay has no year, since many logs give none. It is empty for no date.
func timeOfDay(date time.Time) string {
	if date.IsZero() {
		return ""
	}
	return date.UTC().Format("2 Jan 15:04:05.999")
}
