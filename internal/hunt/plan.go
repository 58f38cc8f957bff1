package hunt

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/calendar"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/scenario"
)

// A plan is all that a program's scenarios are made from.
type plan struct {
	selection
	home    scenario.Scenario // of a healthy run
	date    time.Time         // on which that starts
	end     time.Duration     // its length
	targets []target
	cheap   bool // a run costs next to nothing
	few     int  // how many gaps get scenarios of their own

	seesNewFiles bool

	drawers        []drawer // those that were chosen
	dates          []calendar.Date
	uptimes        []calendar.Uptime
	longestSuspend time.Duration
}

func (p *plan) with(list ...faults.Fault) scenario.Scenario {
	return scenario.Scenario{Machine: p.home.Machine, Faults: list}
}

// admits reports whether s is within the choice, and is not the healthy run. Leaps
// are part of how a date is tried.
func (p *plan) admits(s scenario.Scenario) bool {
	unchosen := slices.ContainsFunc(s.Faults, func(f faults.Fault) bool { return !p.has(f) })
	return (len(s.Faults) > 0 || s.Machine != p.home.Machine) && (!unchosen || p.isDated(s)) && p.datesFit(s)
}

// datesFit reports whether the date stays where a machine can show it. Linux has none
// before 1970, and after 2157 a time.Time loses its monotonic reading.
func (p *plan) datesFit(s scenario.Scenario) bool {
	start := cmp.Or(s.Machine.Date, p.date)
	return !slices.ContainsFunc(p.targets, func(t target) bool {
		earliest, latest := start, start
		for _, f := range s.Faults {
			if faultlist.On(f) == t.wall.on {
				earliest, latest = earliest.Add(min(0, moveOf(f))), latest.Add(max(0, moveOf(f)))
			}
		}
		return earliest.Unix() < 0 && p.date.Unix() >= 0 || latest.Year() > max(2150, p.date.Year()+1)
	})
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
