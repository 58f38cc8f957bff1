package hunt

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/dice"
	"github.com/tickproof/tickproof/scenario"
)

// A thrower draws one fault for a program.
type thrower struct {
	dice.Dice
	*aim
	*plan
}

// A drawer makes faults of one class. Each is large enough to matter, since
// shrinking can make it smaller, and none stops a clock for good, so that every wait ends.
type drawer struct {
	class
	draw func(thrower) faults.Fault
}

// A single step is listed twice, to be drawn twice as often.
var drawers = func() (all []drawer) {
	for _, clock := range []faults.Clock{faults.Wall, faults.Counter} {
		all = append(all,
			drawer{class{"leap", clock}, thrower.step}, drawer{class{"leap", clock}, thrower.step},
			drawer{class{"leap", clock}, thrower.stepThatIsUndone}, drawer{class{"leap", clock}, thrower.stepAgainAndAgain},
			drawer{class{"glitch", clock}, thrower.glitch}, drawer{class{"stall", clock}, thrower.stall}, drawer{class{"reset", clock}, thrower.reset},
			drawer{class{"rate", clock}, thrower.rate}, drawer{class{"drift", clock}, thrower.drift})
	}
	return append(all, drawer{class{kind: "slew"}, thrower.slew}, drawer{class{kind: "suspend"}, thrower.suspend})
}()

// A plan is all that a program's scenarios are made from.
type plan struct {
	selection
	home           scenario.Scenario // of a healthy run
	date           time.Time         // at which that starts
	targets        []target
	end            time.Duration // of a healthy run
	longestSuspend time.Duration
	drawers        []drawer // those that were chosen
}

func (p *plan) chooseDrawers() {
	p.drawers = slices.DeleteFunc(slices.Clone(drawers), func(d drawer) bool { return !p.chosen[d.class] })
}

func (p *plan) with(list ...faults.Fault) scenario.Scenario {
	return scenario.Scenario{Machine: p.home.Machine, Faults: list}
}

func (p *plan) random(d dice.Dice) scenario.Scenario {
	const mostTries = 100
	s, wanted := p.home, dice.OneOf(d, 1, 1, 1, 2, 3)
	for tries := 0; len(s.Faults) < wanted && tries < mostTries; tries++ {
		drawer, target := dice.OneOf(d, p.drawers...), &p.targets[d(uint64(len(p.targets)))]
		aim := target.aim(drawer.clock)
		if drawer.kind == "slew" || drawer.kind == "suspend" {
			aim = target.reading()
		}
		more := p.with(append(s.Faults, drawer.draw(thrower{d, aim, p}))...)
		if p.datesFit(more) {
			s = more
		}
	}
	return s
}

// datesFit reports whether the date stays where a machine can show it. Linux has none
// before 1970, and after 2157 a time.Time loses its monotonic reading.
func (p *plan) datesFit(s scenario.Scenario) bool {
	earliest, latest := p.date, p.date
	for _, f := range s.Faults {
		switch by := moveOf(f); {
		case by < 0:
			earliest = earliest.Add(by)
		case by > 0:
			latest = latest.Add(by)
		}
	}
	return (earliest.Unix() >= 0 || p.date.Unix() < 0) && latest.Year() <= max(2150, p.date.Year()+1)
}

// moveOf returns the furthest that a fault takes the date.
func moveOf(fault faults.Fault) time.Duration {
	switch f := fault.(type) {
	case faults.Leap:
		if f.Clock == faults.Wall && f.Every > 0 {
			return f.By * (f.For/f.Every + 1)
		} else if f.Clock == faults.Wall {
			return f.By
		}
	case faults.Glitch:
		if f.Clock == faults.Wall {
			return f.By
		}
	case faults.Suspend:
		return f.For
	}
	return 0
}

// gap draws each as often as another, or by its length.
func (t thrower) gap() gap {
	if t.Sometimes(2) {
		return t.gapAt(t.UpTo(t.end))
	}
	return dice.OneOf(t.Dice, t.gaps...)
}

func (t thrower) instant() time.Duration { return t.gap().middle() }

// size draws from NTP's smallest steps to a date that is a century wrong.
func (t thrower) size() time.Duration {
	return t.Sign() * dice.OneOf(t.Dice, t.Spread(time.Second, time.Hour), t.pause(), t.Spread(10*ms, time.Second), t.Spread(time.Hour, 100*year))
}

// share draws a part of the run.
func (t thrower) share() time.Duration { return t.Spread(max(t.end/32, ms), t.end/2) }

// pause keeps to a few times the run's length, since it may have to be waited out.
func (t thrower) pause() time.Duration {
	return t.Spread(max(t.end/8, 10*ms), min(arith.Times(4, t.end), year))
}

func (t thrower) placed(by time.Duration) faults.Leap {
	if g := t.gap(); g.length() == 0 || !t.Sometimes(3) {
		return t.leap(g, by)
	}
	return t.leapWithin(t.gapAt(t.UpTo(t.end)), by)
}

func (t thrower) step() faults.Fault { return t.placed(t.size()) }

func (t thrower) stepThatIsUndone() faults.Fault {
	f := t.placed(t.size())
	f.For = t.share()
	return f
}

func (t thrower) stepAgainAndAgain() faults.Fault {
	f := t.placed(t.Sign() * t.Spread(10*ms, 10*time.Second))
	f.Every, f.For = t.share(), max(t.end, ms)
	return f
}

func (t thrower) glitch() faults.Fault {
	return faults.Glitch{Clock: t.clock, At: t.instant(), By: t.size(), Reads: dice.OneOf(t.Dice, 0, 0, 2, 7), On: t.on}
}

func (t thrower) stall() faults.Fault {
	return faults.Stall{Clock: t.clock, At: t.instant(), For: t.pause(), On: t.on}
}

func (t thrower) reset() faults.Fault { return faults.Reset{Clock: t.clock, At: t.instant(), On: t.on} }

func (t thrower) rate() faults.Fault {
	return faults.Rate{Clock: t.clock, At: t.instant(), Factor: dice.OneOf(t.Dice, 0.5, 2, 0.1, 10, 0.92, 1.08), On: t.on}
}

// ppm goes up to chrony's limit.
func (t thrower) ppm() int { return int(t.Sign()) * dice.OneOf(t.Dice, 83_333, 83_333, 500) }

func (t thrower) drift() faults.Fault {
	return faults.Drift{Clock: t.clock, At: dice.OneOf(t.Dice, 0, t.instant()), PPM: t.ppm(), On: t.on}
}

func (t thrower) slew() faults.Fault {
	return faults.Slew{At: dice.OneOf(t.Dice, 0, t.instant()), PPM: t.ppm(), On: t.on}
}

func (t thrower) suspend() faults.Fault {
	length := dice.OneOf(t.Dice, t.pause(), t.Spread(time.Second, t.longestSuspend))
	return faults.Suspend{At: t.instant(), For: min(length, t.longestSuspend), CounterStops: t.counterStops, On: t.on}
}
