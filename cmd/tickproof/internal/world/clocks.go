package world

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

// Shows returns a clock's value, without counting that as a read.
func (m *Machine) Shows(c timeline.Clock) time.Duration {
	return m.value(c, m.reader.Shows(c, m.world.now))
}

// value returns a time of the timeline's as c shows it. No Linux clock is negative.
func (m *Machine) value(c timeline.Clock, shown time.Duration) time.Duration {
	return max(0, arith.Add(m.origins[c], shown))
}

// Read is a program's read of a clock, which may set off a leap or a glitch.
func (m *Machine) Read(c timeline.Clock) time.Duration {
	before := m.reader.Timeline
	shown := m.reader.Read(c, m.world.now)
	m.read = true
	m.notice(shown)
	if m.reader.Timeline != before {
		m.retime()
	}
	return m.value(c, shown)
}

// Consult is for a clock that the kernel goes by on the program's behalf, as in a wait.
func (m *Machine) Consult(c timeline.Clock) { m.notice(m.reader.Shows(c, m.world.now)) }

func (m *Machine) notice(shown time.Duration) {
	m.faulted = m.faulted || m.isSet || shown != m.world.Awake()
}

func (m *Machine) retime() {
	for a := range m.alarms {
		a.retime()
	}
}

// Faulted reports whether a program has met a fault on this machine. Where there
// is none to meet, a date or an uptime that is set counts as one.
func (m *Machine) Faulted() bool { return m.faulted }

// A Piece is a straight line by which a program can work out a clock for itself.
type Piece struct {
	From, Until time.Duration // of real time
	Value       time.Duration // at From
	Speed       timeline.Speed
}

// Piece returns the line that a clock follows from now. It is empty while the next
// read has to be seen: to count it, or because it is the first, or the first under a fault.
func (m *Machine) Piece(c timeline.Clock) Piece {
	w := m.world
	line := m.reader.Piece(c, w.now)
	p := Piece{From: w.real, Until: w.real, Value: arith.Add(m.origins[c], line.Shows), Speed: line.Speed}
	honest := line.Shows == w.Awake() && line.Speed == timeline.TrueSpeed
	if !m.read || !honest && !m.faulted || p.Value < 0 {
		return p
	}
	fits := arith.MulDiv(uint64(Never-p.Value), uint64(timeline.TrueSpeed), uint64(p.Speed))
	until := min(line.Until, m.reader.QuietUntil(c), m.reader.Asleep(w.now), arith.Add(w.now, time.Duration(min(fits, uint64(horizon)))))
	p.Until = max(p.From, w.realTimeAt(until))
	return p
}

// At returns an alarm that rings when a clock first shows a value or more.
func (m *Machine) At(c timeline.Clock, value time.Duration, ring func()) *Alarm {
	return m.alarm(m.reaches(c, value, m.world.now), ring)
}

func (m *Machine) reaches(c timeline.Clock, value, notBefore time.Duration) func() (time.Duration, bool) {
	return func() (time.Duration, bool) {
		from := max(notBefore, m.world.now)
		switch {
		case value <= 0:
			return from, true
		case value == Never:
			return Never, true
		}
		return m.reader.Reaches(c, arith.Sub(value, m.origins[c]), from)
	}
}

// AtStep returns an alarm that rings when the date next jumps, or the machine next wakes.
func (m *Machine) AtStep(ring func()) *Alarm {
	since := m.world.now
	return m.alarm(func() (time.Duration, bool) {
		_, next := m.reader.Jumped(timeline.Wall, since)
		if sleeps := m.reader.Asleep(since); sleeps < next {
			next = m.reader.Awake(sleeps)
		}
		return next, true
	}, ring)
}
