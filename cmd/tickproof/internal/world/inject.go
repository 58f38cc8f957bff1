package world

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/timeline"
)

// Inject adds faults that count from now. It returns them as they would stand in
// the world's scenario.
func (m *Machine) Inject(list []faults.Fault) (placed []faults.Fault, err error) {
	on := m.Name
	if m == m.world.first {
		on = ""
	}
	for _, f := range list {
		switch other := faultlist.On(f); {
		case other != "" && other != m.Name:
			return nil, fmt.Errorf("a fault is on %s, and not on %s", other, m.Name)
		case atARead(f):
			return nil, errors.New("a leap is at a read, but the reads of a running machine are not counted; use at")
		}
		placed = append(placed, faultlist.PutOn(on, m.world.fromNow(f)))
	}
	if err := m.suffer(slices.Concat(m.faults, placed)); err != nil {
		return nil, err
	}
	m.expect(placed)
	return placed, nil
}

// Heal ends the machine's faults, and steps its date to the true one: that of the
// machine which began the world, had it no faults, or else the real one.
func (m *Machine) Heal() error {
	w := m.world
	if err := m.suffer(faultlist.End(m.faults, w.now)); err != nil {
		return err
	}
	origins := w.first.origins
	if m == w.first {
		origins = w.honest
	}
	off := origins[timeline.Wall] + w.now - m.origins[timeline.Wall] - m.reader.Shows(timeline.Wall, w.now)
	if off == 0 {
		return nil
	}
	return m.suffer(append(m.faults, faults.Leap{Clock: faults.Wall, At: w.now, By: off}))
}

func (m *Machine) suffer(list []faults.Fault) error {
	tl, err := m.compile(list)
	if err != nil {
		return err
	}
	m.faults = list
	m.reader.Switch(tl)
	m.retime()
	return nil
}
