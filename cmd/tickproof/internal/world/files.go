package world

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

// The disk keeps real times, which are translated on their way to a program and back.

// FileTime returns what a program is shown for a time on the disk. One that the
// kernel stamped since the real date since becomes what the wall clock showed then.
func (m *Machine) FileTime(stamp, since time.Duration) time.Duration {
	w := m.world
	realTime := stamp - w.honest[timeline.Wall]
	if _, given := w.given[stamp]; given || stamp < since || realTime > w.real+stampSlack {
		return stamp
	}
	shown := m.dateAt(w.trueTimeOf(min(realTime, w.real)))
	if shown != stamp {
		m.Consult(timeline.Wall)
	}
	return shown
}

// stampSlack is for the real date, which is read once and may since have been slewed.
const stampSlack = time.Second

// dateAt counts a leap at 0 as done, since the program has yet to begin.
func (m *Machine) dateAt(t time.Duration) time.Duration {
	if t <= 0 {
		return m.value(timeline.Wall, m.reader.Shows(timeline.Wall, 1)-1)
	}
	return m.value(timeline.Wall, m.reader.Shows(timeline.Wall, t))
}

// DiskTime returns what to store for a time that a program gives to a file: the real
// date at which the wall clock showed that, if it has.
func (m *Machine) DiskTime(given, since time.Duration) time.Duration {
	w := m.world
	lately := arith.Sub(w.now, m.Shows(timeline.Wall)-given)
	earlier, _ := m.reader.Reaches(timeline.Wall, arith.Sub(given, m.origins[timeline.Wall]), 1)
	for _, t := range []time.Duration{lately, earlier, 0} {
		if t < 0 || t > w.now {
			continue
		}
		if stamp := w.honest[timeline.Wall] + w.realTimeOf(t); m.FileTime(stamp, since) == given {
			return stamp
		}
	}
	w.Keep(given, since)
	return given
}

// Keep has a time that a program has put on the disk read back as it is.
func (w *World) Keep(given, since time.Duration) {
	if given >= since {
		w.given[given] = struct{}{}
	}
}

// Stepped returns the sum of the jumps by which the date has parted from real time.
func (m *Machine) Stepped() time.Duration {
	jumped, _ := m.reader.Jumped(timeline.Wall, max(1, m.world.now))
	return time.Duration(jumped) + m.world.ahead()
}
