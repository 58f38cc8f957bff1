package scenario

import (
	"sync"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/calendar"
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

// edges do not depend on the day or the zone of the hunt, so that a seed means the same everywhere.
var edges = sync.OnceValue(func() []calendar.Date {
	return calendar.Dates(time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC), time.UTC)
})

// drawCalendar starts the machine so that a special date and uptime come during the reads.
func (g *generator) drawCalendar() {
	m := &g.Machine
	m.Date = dice.OneOf(g.Dice, edges()...).At.Add(-g.UpTo(g.faultsEnd))
	m.Uptime = max(0, dice.OneOf(g.Dice, calendar.Uptimes()...).At-g.UpTo(g.faultsEnd))
	g.Scenario = g.choice.Apply(g.Scenario)
}

// dateStep draws from NTP's smallest steps to a date that is years wrong.
func (g *generator) dateStep() time.Duration {
	return g.Sign() * g.Spread(dice.OneOf(g.Dice, time.Second, 10*ms), dice.OneOf(g.Dice, time.Hour, 10*time.Second, 5*year))
}
