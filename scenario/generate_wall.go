package scenario

import (
	"time"

	"github.com/tickproof/tickproof/faults"
)

// wallDrawers make what happens to dates on healthy machines, but for suspends.
var wallDrawers = []drawer{
	func(g *generator) faults.Fault { // a step
		return faults.Leap{Clock: faults.Wall, At: g.instant(), By: g.dateStep()}
	},
	func(g *generator) faults.Fault { // a leap second, or a correction again and again
		f := faults.Leap{Clock: faults.Wall, At: g.instant(), By: oneOf(g, -time.Second, g.dateStep())}
		if f.By.Abs() < time.Hour { // or the date would soon leave its range
			f.Every, f.For, f.Seed = g.repeats()
		}
		return f
	},
	func(g *generator) faults.Fault { // a wrong date, put right again
		return faults.Leap{Clock: faults.Wall, At: g.instant(), By: g.dateStep(), For: g.lasting()}
	},
	func(g *generator) faults.Fault { // a slew, at up to chrony's limit
		return faults.Drift{Clock: faults.Wall, At: g.instant(), For: oneOf(g, 0, g.lasting()), PPM: oneOf(g, 1, -1) * oneOf(g, 83_333, 500)}
	},
}

// dateStep draws from NTP's smallest steps to a date that is years wrong.
func (g *generator) dateStep() time.Duration {
	return g.sign() * g.spread(oneOf(g, time.Second, 10*ms), oneOf(g, time.Hour, 10*time.Second, 5*year))
}
