package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/judge"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/source"
)

// A Choice says which scenarios are wanted: which faults, and on what machine.
// The zero value is every fault of the counter and the tick, on any machine.
type Choice struct {
	honest, calendar, all bool
	kinds                 []string
	clocks                []faults.Clock

	unread      []faults.Clock
	unreadKnown bool

	machine source.Machine
	keys    []string // those of the machine that are set
}

// Choose returns a choice of faults. The list holds kinds, clocks, or these sets:
//
//   - "honest": no clock lies, and the counter has 64 bits. There is any
//     frequency, uptime and length of run, the tick's wrap, idle gaps, preemption
//     and resets. A failure is a plain bug, on any PC.
//   - "wall": what happens to dates on healthy machines: steps both ways, leap
//     seconds, slews and suspends. The counter never lies.
//   - "calendar": no fault, but dates and uptimes that every machine meets, such as
//     29 February, 2038, and 49.7 days.
//   - "all": every fault. A failure may need broken hardware.
//
// Kinds and clocks narrow each other, so "leap", "wall" is leaps of the wall
// clock. An empty list is "all".
//
// The machine, which may be empty, overrides keys of every scenario's [machine],
// as in "uptime=49d call_cost=25ns".
func Choose(list []string, machine string) (Choice, error) {
	var c Choice
	for _, name := range list {
		var clock faults.Clock
		name = strings.TrimSpace(name)
		switch {
		case name == "honest":
			c.honest = true
		case name == "calendar":
			c.calendar = true
		case name == "all":
			c.all = true
		case slices.Contains(kindNames(), name):
			c.kinds = append(c.kinds, name)
		case clock.UnmarshalText([]byte(name)) == nil:
			c.clocks = append(c.clocks, clock)
		default:
			known := append([]string{"honest", "wall", "calendar", "all", "counter", "tick", "both"}, kindNames()...)
			return Choice{}, fmt.Errorf("%s is no kind of fault, clock or set; %s", text.Quote(name), text.Suggest(name, known))
		}
	}
	if err := c.checkKinds(); err != nil {
		return Choice{}, err
	}
	err := c.setMachine(machine)
	return c, err
}

// checkKinds refuses a kind that none of the chosen clocks can suffer.
func (c Choice) checkKinds() error {
	for _, kind := range faults.Kinds() {
		name := kind.Zero.Kind()
		suffers := func(clock faults.Clock) bool {
			if slices.Contains(faultlist.Keys(kind.Zero), "clock") {
				return name != "wrap" || clock != faults.Wall
			}
			return covers([]faults.Clock{clock}, clockOf(kind.Zero))
		}
		if slices.Contains(c.kinds, name) && len(c.clocks) > 0 && !slices.ContainsFunc(c.clocks, suffers) {
			return fmt.Errorf("%s is no fault of %v", name, c.clocks)
		}
	}
	return nil
}

func (c *Choice) setMachine(pairs string) error {
	d := readLine(pairs, pairs)
	d.table(d.root, reflect.ValueOf(&c.machine))
	if d.err != nil {
		return d.err
	}
	for _, n := range d.root.children {
		c.keys = append(c.keys, n.key)
	}
	return Scenario{Machine: c.machine}.Validate()
}

// Without returns the choice for code that reads every clock but these. It
// leaves out the faults that touch only them, unless those were chosen by name.
func (c Choice) Without(unread ...faults.Clock) Choice {
	c.unread, c.unreadKnown = slices.Clone(unread), true
	return c
}

// Apply returns s with the keys of its machine overridden.
func (c Choice) Apply(s Scenario) Scenario {
	machine := reflect.ValueOf(&s.Machine).Elem()
	for field, value := range reflect.ValueOf(c.machine).Fields() {
		if slices.Contains(c.keys, field.Tag.Get("toml")) {
			machine.FieldByIndex(field.Index).Set(value)
		}
	}
	return s
}

// Admits reports whether s holds nothing but what was chosen.
func (c Choice) Admits(s Scenario) bool {
	return (c.anyMachine() || c.soundMachine(s.Machine)) &&
		!slices.ContainsFunc(s.Faults, func(f faults.Fault) bool { return !c.admits(f, s.Machine) })
}

func (c Choice) named() bool { return len(c.kinds)+len(c.clocks) > 0 }

func (c Choice) everything() bool { return c.all || !c.honest && !c.calendar && !c.named() }

// wallSet reports whether "wall" stands for the set, and not just for the clock.
func (c Choice) wallSet() bool { return len(c.kinds) == 0 && slices.Contains(c.clocks, faults.Wall) }

func (c Choice) anyMachine() bool { return c.everything() || slices.Contains(c.kinds, "wrap") }

// soundMachine reports whether a bare counter is a right timer on m, or m is as
// it is by the user's own wish.
func (c Choice) soundMachine(m source.Machine) bool {
	fake, err := source.NewFake(m)
	if err != nil {
		return false
	}
	traits := fake.Traits()
	wished := func(key string) bool { return slices.Contains(c.keys, key) }
	fineEnough := arith.Duration(1, fake.Frequency()) < judge.DefaultBound(traits.TickStep)
	return (traits.CounterBits == 64 || wished("counter_bits")) && (traits.TickBits >= 32 || wished("tick_bits")) &&
		(fineEnough || wished("frequency") && (wished("tick_period") || m.TickPeriod == 0))
}

func (c Choice) admits(f faults.Fault, m source.Machine) bool {
	clock := clockOf(f)
	switch {
	case c.honest && isHonest(f, m) && !c.neverRead(clock), c.wallSet() && c.befallsHealthyDates(f):
		return true
	case c.everything() && !c.neverRead(clock):
		return true
	case len(c.kinds) > 0 && !slices.Contains(c.kinds, f.Kind()), !c.named():
		return false
	case len(c.clocks) == 0:
		return !c.neverRead(clock) || !slices.Contains(faultlist.Keys(f), "clock")
	case len(c.kinds) == 0 && (clock == noClock || clock == faults.Wall):
		return false
	}
	return covers(c.clocks, clock)
}

func (c Choice) neverRead(clock faults.Clock) bool {
	if !c.unreadKnown {
		return clock == faults.Wall
	}
	return clock != noClock && covers(c.unread, clock)
}

func isHonest(f faults.Fault, m source.Machine) bool {
	switch f := f.(type) {
	case faults.Preempt, faults.Slow, faults.RefusePin:
		return true
	case faults.Suspend:
		return !f.CounterStops && !f.TickStops
	case faults.Wrap:
		return f.Clock == faults.Tick && m.TickBits != 0 && m.TickBits < 64
	}
	return false
}

// befallsHealthyDates leaves out a counter that stops in a suspend, since a timer
// is held to true time.
func (c Choice) befallsHealthyDates(f faults.Fault) bool {
	switch f := f.(type) {
	case faults.Leap, faults.Rate, faults.Drift:
		return clockOf(f) == faults.Wall
	case faults.Suspend:
		return !f.TickStops && !f.CounterStops
	}
	return false
}

// noClock is the clock of a fault that befalls the whole machine.
const noClock faults.Clock = -1

func clockOf(f faults.Fault) faults.Clock {
	if field := reflect.Indirect(reflect.ValueOf(f)).FieldByName("Clock"); field.IsValid() {
		return faults.Clock(field.Int())
	}
	switch f.(type) {
	case faults.LateTicks:
		return faults.Tick
	case faults.Migrate:
		return faults.Counter
	}
	return noClock
}

// covers reports whether a list holds all that a clock stands for.
func covers(list []faults.Clock, clock faults.Clock) bool {
	has := func(c faults.Clock) bool { return slices.Contains(list, c) }
	switch clock {
	case faults.Both:
		return has(faults.Both) || has(faults.Counter) && has(faults.Tick)
	case faults.Counter, faults.Tick:
		return has(clock) || has(faults.Both)
	default:
		return has(clock) || clock == noClock
	}
}
