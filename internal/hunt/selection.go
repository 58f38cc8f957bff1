package hunt

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// A selection is a choice of faults, as it goes for a program.
type selection struct {
	chosen       map[class]bool
	calendar     bool
	unsuffered   []string // kinds that the set all holds
	counterStops bool     // in a suspend, as on Linux
}

// A class is a kind of fault on one clock. A kind that has no clock has the default.
type class struct {
	kind  string
	clock faults.Clock
}

func classOf(f faults.Fault) class { return class{f.Kind(), faultlist.Clock(f)} }

func (p Program) selectFaults() (selection, error) {
	names := p.Faults
	if len(names) == 0 {
		names = []string{"wall", "calendar"}
	}
	choice, err := scenario.Choose(names, "")
	if err != nil {
		return selection{}, err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(names, func(given string) bool { return strings.TrimSpace(given) == name })
	}
	if has("tick") && p.Suffers.Limit("leap", true) != nil {
		return selection{}, fmt.Errorf("tick cannot be given to %s", p.noun())
	}
	s := selection{chosen: map[class]bool{}, calendar: has("calendar") || has("all"), counterStops: !has("honest")}
	wallSet := has("wall")
	for _, kind := range faults.Kinds() {
		name := kind.Zero.Kind()
		suffers := p.Suffers.Limit(name, false) == nil
		if !suffers && has(name) {
			return selection{}, fmt.Errorf("%s cannot be given to %s", name, p.noun())
		}
		if !suffers && has("all") {
			s.unsuffered = append(s.unsuffered, name)
		}
		wallSet = wallSet && !has(name)
		for _, clock := range []faults.Clock{faults.Wall, faults.Counter} {
			f := onClock(kind.Zero, clock)
			s.chosen[classOf(f)] = suffers && choice.Without().Admits(scenario.Scenario{Faults: []faults.Fault{f}})
		}
	}
	// Linux cannot pace the date alone. What NTP does there is a slew.
	if wallSet && !has("all") {
		s.chosen[classOf(faults.Rate{Clock: faults.Wall})] = false
		s.chosen[classOf(faults.Drift{Clock: faults.Wall})] = false
		s.chosen[classOf(faults.Slew{})] = true
	}
	return s, nil
}

func (p Program) noun() string {
	if p.Simulated {
		return "Go code"
	}
	return "a real program"
}

func onClock(f faults.Fault, c faults.Clock) faults.Fault {
	edited := reflect.New(reflect.TypeOf(f)).Elem()
	if field := edited.FieldByName("Clock"); field.IsValid() {
		field.SetInt(int64(c))
	}
	f, _ = reflect.TypeAssert[faults.Fault](edited)
	return f
}

func (s *selection) has(f faults.Fault) bool { return s.chosen[classOf(f)] }

// watch returns the clocks at whose reads the faults are to be aimed. Watching any
// other would slow the healthy run, and spoil the aim.
func (s *selection) watch() []timeline.Clock {
	if slices.ContainsFunc([]faults.Fault{faults.Leap{}, faults.Glitch{}, faults.Stall{}, faults.Reset{}}, s.has) {
		return everyClock
	}
	return []timeline.Clock{timeline.Wall}
}

var everyClock = []timeline.Clock{timeline.Wall, timeline.Counter, timeline.Boot, timeline.Raw}
