package timeline

import (
	"slices"
	"time"
)

// A Machine is what faults are compiled for: one client's clocks, and what that
// client can suffer.
type Machine struct {
	Clocks    []Spec
	Simulated bool // its client can make time pass

	// Where machines can have names, each passes over the faults that are on
	// another. Elsewhere a fault that is on a machine is refused.
	HasNames bool
	Name     string

	Limits     []Limit
	OneCall    bool          // a read never calls a clock twice
	LeastAwake time.Duration // between two suspends that repeat
}

// A Limit is some faults that a client cannot suffer.
type Limit struct {
	Kinds  []string
	Tick   bool // any fault whose clock is the tick alone
	Reason string

	// Unseen faults are passed over beside one that shows, so that a file can
	// serve timers too. The others are always refused.
	Unseen bool
}

// Program returns the clocks as programs read them, all in nanoseconds, with no
// limits. [Process] and [Bubble] add those of the two kinds of program.
func Program(uptime time.Duration, date time.Time) Machine {
	sinceBoot := func() uint64 { return uint64(uptime) }
	return Machine{Simulated: true, HasNames: true, Clocks: []Spec{
		Counter: {Suffers: Counter, Steered: true, Unit: 1, Bits: 64, Origin: sinceBoot},
		Tick:    {Suffers: Tick, Unit: 1, Bits: 64, Origin: sinceBoot},
		Wall:    {Suffers: Wall, Unit: 1, Bits: 64, Origin: func() uint64 { return uint64(date.UnixNano()) }},
		Boot:    {Suffers: Counter, Steered: true, CountsSleep: true, Unit: 1, Bits: 64, Origin: sinceBoot},
		Raw:     {Suffers: Counter, Unit: 1, Bits: 64, Origin: sinceBoot},
	}}
}

// Process returns the machine of a Linux program.
func Process(uptime time.Duration, date time.Time) Machine {
	m := Program(uptime, date)
	m.Limits, m.OneCall, m.LeastAwake = processLimits, true, time.Millisecond
	return m
}

var processLimits = []Limit{
	{
		Kinds:  []string{"wrap", "migrate", "refuse-pin", "preempt", "slow"},
		Reason: "a real program cannot be given this kind; it can be given leap, glitch, stall, rate, drift, slew, reset and suspend",
	},
	{Kinds: []string{"late-ticks"}, Tick: true, Reason: "a Linux program has no tick"},
}

// Bubble returns the machine of Go code under package sim.
func Bubble(uptime time.Duration, date time.Time) Machine {
	m := Program(uptime, date)
	m.HasNames, m.Limits = false, bubbleLimits
	return m
}

var bubbleLimits = []Limit{
	{
		Kinds:  []string{"migrate", "preempt", "slow"},
		Reason: "it happens between a timer and the hardware, which package sim does not simulate",
	},
	{
		Kinds: []string{"late-ticks", "wrap", "refuse-pin"}, Tick: true, Unseen: true,
		Reason: "it moves neither the wall clock nor the counter, so a Go program would see nothing",
	},
}

// Limit returns the limit that a kind of fault runs into, or nil.
func (m *Machine) Limit(kind string, ofTheTick bool) *Limit {
	for i, limit := range m.Limits {
		if limit.Tick && ofTheTick || slices.Contains(limit.Kinds, kind) {
			return &m.Limits[i]
		}
	}
	return nil
}

// Compiler is set by package faults to its func(Machine, ...Fault) (*Timeline,
// error), which is of no use to that package's users. Call it through faultlist.
var Compiler any
