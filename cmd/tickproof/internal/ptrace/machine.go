//go:build linux && amd64

package ptrace

import (
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/world"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// A machine is a [world.Machine], and what it takes to put processes on it.
type machine struct {
	*world.Machine
	plan
	clocks  []linuxClock // that it follows
	rules   []rule
	segment *segment // nil if it follows none

	pid       int // of its first process
	processes int
	parked    map[int]unix.WaitStatus // the stops of its threads, while it is suspended
	reads     map[timeline.Clock][]time.Duration
	stepped   time.Duration // see filetimes.go
	onEnd     func()
}

// A plan says which calls a machine's filter stops.
type plan struct {
	Followed []timeline.Clock // the clocks that its programs do not get from the kernel
	Options  Options
}

// planFor follows every clock of a machine that has a name, since any fault may be injected.
func (t *tracer) planFor(name string, own scenario.Scenario, options Options) (plan, error) {
	worlds := t.job.Scenario
	worlds.Faults = faultlist.For(name, worlds.Faults)
	touched, err := world.Touched(scenario.Merge(own, worlds))
	takesTime := slices.ContainsFunc(own.Faults, func(f faults.Fault) bool { return f.Kind() == faults.Suspend{}.Kind() })
	if name != "" || options.SkipIdle || takesTime {
		touched = world.Clocks()
	}
	return plan{slices.Compact(slices.Sorted(slices.Values(append(touched, t.job.Watch...)))), options}, err
}

func (t *tracer) newMachine(p plan, pid int) (m *machine, err error) {
	m = &machine{
		plan: p, clocks: clocksOf(p.Followed), rules: p.rules(), pid: pid,
		parked: map[int]unix.WaitStatus{}, reads: t.result.Reads, onEnd: func() {},
	}
	if len(m.clocks) > 0 {
		if m.segment, err = newSegment(); err != nil {
			return nil, err
		}
		for _, c := range m.clocks {
			m.segment.followed |= 1 << c.id
		}
	}
	t.machines = append(t.machines, m)
	return m, nil
}

// attach joins m to its clocks.
func (t *tracer) attach(m *machine, clocks *world.Machine) {
	m.Machine, m.stepped = clocks, clocks.Stepped()
	m.OnSleep, m.OnWake = func() { t.stopThreads(m) }, func() { t.wake(m) }
	if m.Name == "" {
		return
	}
	if t.result.Machines[m.Name] == nil {
		t.result.Machines[m.Name] = map[timeline.Clock][]time.Duration{}
	}
	m.reads = t.result.Machines[m.Name]
}

// leave is for a process that is no longer on m, which ends with its last.
func (t *tracer) leave(m *machine) {
	if m.processes--; m.processes > 0 {
		return
	}
	t.result.Faulted = t.result.Faulted || m.Faulted()
	t.machines = slices.DeleteFunc(t.machines, func(other *machine) bool { return other == m })
	m.End()
	m.close()
}

func (m *machine) close() {
	if m.segment != nil {
		m.segment.close()
		m.segment = nil
	}
	m.onEnd()
}

// follows returns the clock of that number, if the machine follows it.
func (m *machine) follows(id int32) (c linuxClock, ok bool) {
	i := slices.IndexFunc(m.clocks, func(c linuxClock) bool { return c.id == id })
	if i < 0 {
		return c, false
	}
	return m.clocks[i], true
}

// timerClock returns the clock by which a timer goes that was made on the clock of that number.
func (m *machine) timerClock(id int32, absolute bool) (c linuxClock, followed bool) {
	if !absolute {
		id = forLengths(id)
	}
	return m.follows(id)
}

// stopThreads begins a suspend. Each thread is parked at its next stop, whatever that is.
func (t *tracer) stopThreads(m *machine) {
	for _, th := range t.threads {
		if th.machine() == m {
			th.interrupt()
		}
	}
}

func (t *tracer) wake(m *machine) {
	maps.Copy(t.stops, m.parked)
	clear(m.parked)
}
