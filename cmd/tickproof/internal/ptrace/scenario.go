//go:build linux && amd64

package ptrace

import (
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// Touched returns the clocks that s can part from the real ones, or why a program
// cannot be run under it. The error for a fault is a [*faults.Error].
func Touched(s scenario.Scenario) ([]timeline.Clock, error) {
	if date := s.Machine.Date; !date.IsZero() && date.Unix() < 0 {
		return nil, errors.New("machine: date is before 1970, which Linux cannot show")
	}
	machine := timeline.Program(0, time.Now())
	if _, err := faults.Compile(machine, s.Faults...); err != nil {
		return nil, err
	}
	moved := map[timeline.Clock]bool{
		timeline.Wall: !s.Machine.Date.IsZero(), timeline.Counter: s.Machine.Uptime != 0, timeline.Boot: s.Machine.Uptime != 0,
	}
	var others []faults.Fault
	for i, f := range s.Faults {
		if key, reason := refusal(f); reason != "" {
			return nil, &faults.Error{Index: i, Kind: f.Kind(), Key: key, Reason: reason}
		}
		// A suspend takes no real time, so it moves just the clocks that count it.
		if suspend, ok := f.(faults.Suspend); ok {
			moved[timeline.Wall], moved[timeline.Boot] = true, true
			moved[timeline.Counter] = moved[timeline.Counter] || !suspend.CounterStops
		} else {
			others = append(others, f)
		}
	}
	tl, err := faults.Compile(machine, others...)
	return slices.DeleteFunc([]timeline.Clock{timeline.Counter, timeline.Wall, timeline.Boot}, func(c timeline.Clock) bool {
		return err != nil || !moved[c] && !tl.Touches(c)
	}), err
}

func refusal(f faults.Fault) (key, reason string) {
	const noTick = "a Linux program has no tick"
	switch f := f.(type) {
	case faults.Suspend:
		if f.Every != 0 && f.Every-f.For < time.Millisecond {
			return "every", "leaves the program under 1ms between two suspends"
		}
		return "", ""
	case faults.Glitch:
		if f.Call > 1 {
			return "call", "is over 1, but each read of a program's is one call"
		}
	case faults.Leap, faults.Stall, faults.Rate, faults.Drift, faults.Reset:
	case faults.LateTicks:
		return "", noTick
	default:
		return "", "a real program cannot be given this kind; it can be given leap, glitch, stall, rate, drift, reset and suspend"
	}
	if clock, _ := reflect.TypeAssert[faults.Clock](reflect.ValueOf(f).FieldByName("Clock")); clock == faults.Tick {
		return "clock", "is tick, but " + noTick + "; write counter or wall"
	}
	return "", ""
}
