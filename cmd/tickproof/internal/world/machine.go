package world

import (
	"fmt"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// A Machine is one set of clocks, and the faults that they suffer.
type Machine struct {
	Name string
	// OnWake is called when a suspend that took its time has ended, and OnSleep when one begins.
	OnSleep, OnWake func()

	world   *World
	origins Origins
	faults  []faults.Fault
	reader  *timeline.Reader
	alarms  map[*Alarm]struct{}
	asleep  bool

	isSet   bool // it has a date or an uptime of its own, and no fault
	read    bool
	faulted bool
}

// Start adds a machine, which suffers the world's faults and then its own. Those
// count from now, and so do its own date and uptime.
func (w *World) Start(name string, own scenario.Scenario) (*Machine, error) {
	if w.named[name] {
		return nil, fmt.Errorf("a machine named %s is running already", name)
	}
	m := &Machine{
		Name: name, OnSleep: func() {}, OnWake: func() {},
		world: w, origins: w.honest.setBy(w.scenario, 0).setBy(own, w.now),
		faults: faultlist.For(name, w.scenario.Faults), alarms: map[*Alarm]struct{}{},
	}
	for _, f := range faultlist.For(name, own.Faults) {
		m.faults = append(m.faults, w.fromNow(f))
	}
	tl, err := m.compile(m.faults)
	if err != nil {
		return nil, err
	}
	m.reader, m.isSet = tl.NewReader(), len(m.faults) == 0 && m.origins != w.honest
	m.expect(m.faults)
	m.awaitSleep()
	w.named[name] = name != ""
	return m, nil
}

// End takes the machine and its alarms out of the world, and frees its name.
func (m *Machine) End() {
	for a := range m.alarms {
		a.Stop()
	}
	delete(m.world.named, m.Name)
}

// setBy returns the origins that make the clocks show a scenario's date and uptime at a true time.
func (o Origins) setBy(s scenario.Scenario, at time.Duration) Origins {
	if date := s.Machine.Date; !date.IsZero() {
		o[timeline.Wall] = time.Duration(date.UnixNano()) - at
	}
	if uptime := s.Machine.Uptime; uptime != 0 {
		o[timeline.Counter], o[timeline.Boot], o[timeline.Raw] = uptime-at, uptime-at, uptime-at
	}
	return o
}

// fromNow leaves a leap at a read as it is, since a new machine has made no read.
func (w *World) fromNow(f faults.Fault) faults.Fault {
	if atARead(f) {
		return f
	}
	return faultlist.Later(f, w.now, nil)
}

func atARead(f faults.Fault) bool {
	leap, ok := f.(faults.Leap)
	return ok && leap.Read > 0
}

func (m *Machine) compile(list []faults.Fault) (*timeline.Timeline, error) {
	spec := timeline.Process(0, time.Time{})
	spec.Name = m.Name
	for c := range spec.Clocks {
		spec.Clocks[c].Origin = func() uint64 { return uint64(m.origins[c]) }
	}
	return faultlist.Compile(spec, list...)
}

// expect gives a skip the start of each fault to go to.
func (m *Machine) expect(list []faults.Fault) {
	for _, f := range list {
		if from, _ := f.Span(); from > m.world.now && !atARead(f) {
			m.alarm(func() (time.Duration, bool) { return from, true }, func() {})
		}
	}
}

// Asleep reports whether the machine is suspended, while the world goes on.
func (m *Machine) Asleep() bool { return m.asleep }

func (m *Machine) awaitSleep() {
	turns := func() (time.Duration, bool) {
		if m.asleep {
			return m.reader.Awake(m.world.now), true
		}
		return m.reader.Asleep(m.world.now), true
	}
	m.alarm(turns, func() {
		was := m.asleep
		m.asleep = m.reader.Asleep(m.world.now) == m.world.now
		m.awaitSleep()
		switch {
		case m.asleep && !was:
			m.faulted = true
			m.OnSleep()
		case was && !m.asleep:
			m.OnWake()
		}
	})
}
