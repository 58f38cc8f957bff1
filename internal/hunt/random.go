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

func (d drawer) befallsMachine() bool { return d.kind == "slew" || d.kind == "suspend" }

func (p *plan) chooseDrawers() {
	p.drawers = slices.DeleteFunc(slices.Clone(drawers), func(d drawer) bool { return !p.chosen[d.class] })
}

func (p *plan) random(d dice.Dice) scenario.Scenario {
	if len(p.dates)+len(p.uptimes) > 0 && (len(p.drawers) == 0 || d.Sometimes(5)) {
		return p.randomOfCalendar(d)
	}
	const mostTries = 100
	s, wanted := p.home, dice.OneOf(d, 1, 1, 1, 2, 3)
	for tries := 0; len(p.drawers) > 0 && len(s.Faults) < wanted && tries < mostTries; tries++ {
		drawer, target := dice.OneOf(d, p.drawers...), &p.targets[d(uint64(len(p.targets)))]
		aim := target.aim(drawer.clock)
		if drawer.befallsMachine() {
			aim = target.reading()
		}
		more := p.with(append(s.Faults, drawer.draw(thrower{d, aim, p}))...)
		if p.datesFit(more) {
			s = more
		}
	}
	return s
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

// fastestSlew is chrony's limit, in parts in a million.
const fastestSlew = 83_333

func (t thrower) ppm() int { return int(t.Sign()) * dice.OneOf(t.Dice, fastestSlew, fastestSlew, 500) }

func (t thrower) drift() faults.Fault {
	return faults.Drift{Clock: t.clock, At: dice.OneOf(t.Dice, 0, t.instant()), PPM: t.ppm(), On: t.on}
}

func (t thrower) slew() faults.Fault {
	return faults.Slew{At: dice.OneOf(t.Dice, 0, t.instant()), PPM: t.ppm(), On: t.on}
}

func (t thrower) suspend() faults.Fault {
	return t.plan.suspend(t.aim, t.gap(), dice.OneOf(t.Dice, t.pause(), t.Spread(time.Second, t.longestSuspend)))
}
