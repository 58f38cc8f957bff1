package scenario

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/dice"
)

// wallDrawers make what happens to dates on healthy machines, but for suspends.
var wallDrawers = []drawer{
	func(g *generator) faults.Fault { // a step
		return faults.Leap{Clock: faults.Wall, At: g.instant(), By: g.dateStep()}
	},
	func(g *generator) faults.Fault { // a leap second, or a correction again and again
		f := faults.Leap{Clock: faults.Wall, At: g.instant(), By: dice.OneOf(g.Dice, -time.Second, g.dateStep())}
		if f.By.Abs() < time.Hour { // or the date would soon leave its range
			f.Every, f.For, f.Seed = g.repeats()
		}
		return f
	},
	func(g *generator) faults.Fault { // a wrong date, put right again
		return faults.Leap{Clock: faults.Wall, At: g.instant(), By: g.dateStep(), For: g.lasting()}
	},
	func(g *generator) faults.Fault { // a slew, at up to chrony's limit
		return faults.Drift{Clock: faults.Wall, At: g.instant(), For: dice.OneOf(g.Dice, 0, g.lasting()), PPM: dice.OneOf(g.Dice, 1, -1) * dice.OneOf(g.Dice, 83_333, 500)}
	},
}

// dateStep draws from NTP's smallest steps to a date that is years wrong.
func (g *generator) dateStep() time.Duration {
	return g.Sign() * g.Spread(dice.OneOf(g.Dice, time.Second, 10*ms), dice.OneOf(g.Dice, time.Hour, 10*time.Second, 5*year))
}
