package world

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

// leastGap leaves the program time to run between the rings of a timer that
// repeats faster than that. No expiry is lost, since each ring counts them.
const leastGap = 100 * time.Microsecond

// A Timer expires when its clock shows a value, and perhaps at an interval after that.
type Timer struct {
	machine        *Machine
	clock          timeline.Clock
	next, interval time.Duration
	expire         func(count uint64)
	alarm          *Alarm // nil once it has expired for good
}

// NewTimer starts a timer. An interval of 0 is for one that does not repeat.
func (m *Machine) NewTimer(c timeline.Clock, first, interval time.Duration, expire func(count uint64)) *Timer {
	t := &Timer{machine: m, clock: c, next: first, interval: interval, expire: expire}
	m.Consult(c)
	t.alarm = m.At(c, first, t.ring)
	return t
}

func (t *Timer) ring() {
	m, count := t.machine, uint64(1)
	m.Consult(t.clock)
	t.alarm = nil
	if t.interval > 0 {
		count += uint64(max(0, m.Shows(t.clock)-t.next) / t.interval)
		t.next = arith.Add(t.next, arith.Times(count, t.interval))
		t.alarm = m.alarm(m.reaches(t.clock, t.next, arith.Add(m.world.now, leastGap)), t.ring)
	}
	t.expire(count)
}

// Left returns how far the clock is from the next expiry, or 0 if there is none.
func (t *Timer) Left() (left, interval time.Duration) {
	if t == nil || t.alarm == nil {
		return 0, 0
	}
	return max(1, t.next-t.machine.Shows(t.clock)), t.interval
}

// Stop does nothing to a timer that is nil.
func (t *Timer) Stop() {
	if t != nil {
		t.alarm.Stop()
		t.alarm = nil
	}
}
