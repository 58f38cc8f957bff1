package world

import (
	"errors"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// Touched returns the clocks that s can part from the real ones, on any machine, or
// why a program cannot be run under it. The error for a fault is a [*faults.Error].
func Touched(s scenario.Scenario) ([]timeline.Clock, error) {
	if date := s.Machine.Date; !date.IsZero() && date.Unix() < 0 {
		return nil, errors.New("machine: date is before 1970, which Linux cannot show")
	}
	spec := timeline.Process(0, time.Unix(1, 0))
	if err := faultlist.Check(spec, s.Faults...); err != nil {
		return nil, err
	}
	up := s.Machine.Uptime != 0
	touched := [...]bool{timeline.Wall: !s.Machine.Date.IsZero(), timeline.Counter: up, timeline.Boot: up, timeline.Raw: up}
	for _, f := range s.Faults {
		// A suspend that passes at once moves just the clocks that count it.
		if suspend, ok := f.(faults.Suspend); ok {
			touched[timeline.Wall], touched[timeline.Boot] = true, true
			if !suspend.CounterStops {
				touched[timeline.Counter], touched[timeline.Raw] = true, true
			}
			continue
		}
		tl, err := faultlist.Compile(spec, faultlist.PutOn("", f))
		if err != nil {
			return nil, err
		}
		for _, c := range Clocks() {
			touched[c] = touched[c] || tl.Touches(c)
		}
	}
	return slices.DeleteFunc(Clocks(), func(c timeline.Clock) bool { return !touched[c] }), nil
}

// Clocks returns those that a program can read.
func Clocks() []timeline.Clock {
	return []timeline.Clock{timeline.Counter, timeline.Wall, timeline.Boot, timeline.Raw}
}
