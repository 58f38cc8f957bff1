//go:build linux && amd64

package ptrace

import (
	"slices"
	"time"
)

// These handlers are for a read that the routine cannot answer, and for a program
// that makes the system call itself.

func (t *tracer) clockGettime(th *thread, c linuxClock) {
	buffer, isAsking := th.regs.arg(1), th.regs.arg(2) == magic
	switch {
	case th.calledByKernelVDSO():
	case buffer == 0 && isAsking:
		th.answer(int64(t.read(th.machine(), c)))
	default:
		th.answerIf(store(th, buffer, pairOf(t.read(th.machine(), c), time.Nanosecond)))
	}
}

func (t *tracer) gettimeofday(th *thread) {
	if buffer, zone := th.regs.arg(0), th.regs.arg(1); buffer != 0 {
		now := pairOf(t.read(th.machine(), realtime), time.Microsecond)
		th.answerIf(store(th, buffer, now) && (zone == 0 || store(th, zone, uint64(0))))
	}
}

func (t *tracer) timeCall(th *thread) {
	seconds := int64(t.read(th.machine(), realtime) / time.Second)
	if buffer := th.regs.arg(0); buffer == 0 || store(th, buffer, seconds) {
		th.answer(seconds)
	}
}

func (t *tracer) sysinfo(th *thread) {
	th.then(func() {
		if th.regs.result() == 0 {
			uptime := t.read(th.machine(), boottime)
			store(th, th.regs.arg(0), int64((uptime+time.Second-1)/time.Second)) // the first field, which the kernel rounds up
		}
	})
}

// read is the program's read of a clock.
func (t *tracer) read(m *machine, c linuxClock) time.Duration {
	value := m.Read(c.suffers) + t.ahead(c)
	t.anyRead = true
	if t.watches(c) {
		m.reads[c.suffers] = append(m.reads[c.suffers], t.world.Now())
	}
	t.settle()
	t.publish(m)
	return value
}

func (t *tracer) watches(c linuxClock) bool { return slices.Contains(t.job.Watch, c.suffers) }
