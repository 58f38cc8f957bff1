//go:build linux && amd64

package ptrace

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/timeline"
)

// From linux/futex.h.
const (
	futexLockPI        = 6
	futexWaitBitset    = 9
	futexWaitRequeuePI = 11
	futexLockPI2       = 13
	futexClockRealtime = 256
	futexOperation     = 127
)

// rulesFor lists every system call that reads one of the clocks, or takes a deadline on it.
func rulesFor(stopped []timeline.Clock) (rules []rule) {
	for _, c := range linuxClocks {
		if slices.Contains(stopped, c.suffers) {
			rules = append(append(rules, readsOf(c)...), waitsOn(c)...)
		}
	}
	if len(stopped) == 0 {
		return nil
	}
	// These calls do not name their timer's clock.
	return append(rules,
		rule{unix.SYS_TIMERFD_SETTIME, nil, (*tracer).setTimer}, rule{unix.SYS_TIMER_SETTIME, nil, (*tracer).setTimer},
		rule{unix.SYS_TIMERFD_GETTIME, nil, (*tracer).getTimer}, rule{unix.SYS_TIMER_GETTIME, nil, (*tracer).getTimer},
		rule{unix.SYS_TIMER_DELETE, nil, (*tracer).deleteTimer})
}

func readsOf(c linuxClock) []rule {
	rules := []rule{{unix.SYS_CLOCK_GETTIME, []condition{equals(0, c.id)}, func(t *tracer, th *thread) {
		if th.write(*th.arg(1), timespec(t.read(c))...) {
			th.answer(0)
		}
	}}}
	if c != realtime {
		return rules
	}
	return append(rules, rule{unix.SYS_GETTIMEOFDAY, []condition{notNull(0)}, func(t *tracer, th *thread) {
		now, zone := t.read(c), *th.arg(1)
		if th.write(*th.arg(0), uint64(now/time.Second), uint64(now%time.Second/time.Microsecond)) && (zone == 0 || th.write(zone, 0)) {
			th.answer(0)
		}
	}}, rule{unix.SYS_TIME, nil, func(t *tracer, th *thread) {
		if seconds, to := uint64(t.read(c)/time.Second), *th.arg(0); to == 0 || th.write(to, seconds) {
			th.answer(seconds)
		}
	}})
}

func waitsOn(c linuxClock) []rule {
	wait := func(call uint64, deadlineArg int, when ...condition) rule {
		return rule{call, append(when, notNull(deadlineArg)), func(t *tracer, th *thread) { t.wait(th, c, deadlineArg) }}
	}
	rules := []rule{wait(unix.SYS_CLOCK_NANOSLEEP, 2, equals(0, c.id), condition{1, unix.TIMER_ABSTIME, unix.TIMER_ABSTIME})}
	var clockFlag uint32
	switch c {
	case realtime:
		clockFlag = futexClockRealtime
		rules = append(rules, wait(unix.SYS_MQ_TIMEDSEND, 4), wait(unix.SYS_MQ_TIMEDRECEIVE, 4),
			wait(unix.SYS_FUTEX, 3, condition{1, futexOperation, futexLockPI}))
	case monotonic:
	default:
		return rules
	}
	for _, operation := range []uint32{futexWaitBitset, futexWaitRequeuePI, futexLockPI2} {
		rules = append(rules, wait(unix.SYS_FUTEX, 3, condition{1, futexOperation | futexClockRealtime, operation | clockFlag}))
	}
	return append(rules, wait(unix.SYS_FUTEX_WAITV, 3, equals(4, c.id)), wait(unix.SYS_FUTEX_WAIT, 4, equals(5, c.id)))
}

// read is the program's read of a clock.
func (t *tracer) read(c linuxClock) time.Duration {
	now, before := t.clocks.now(), t.clocks.Timeline
	shown := t.clocks.Read(c.suffers, now)
	t.reads++
	t.noteFault(shown, now)
	if slices.Contains(t.job.Watch, c.suffers) {
		t.result.Reads[c.suffers] = append(t.result.Reads[c.suffers], now)
	}
	if t.clocks.Timeline != before {
		t.reviewAll(c.suffers)
	}
	return t.clocks.value(c, shown)
}

// noteFault notes whether the program has been shown anything but real time. In
// a scenario with no faults, a date or an uptime that is set counts as one.
func (t *tracer) noteFault(shown, now time.Duration) {
	s := &t.job.Scenario
	if shown != now-t.clocks.slept || len(s.Faults) == 0 && (s.Machine.Uptime != 0 || !s.Machine.Date.IsZero()) {
		t.result.Faulted = true
	}
}

// noteKernelRead is for a clock that the kernel has consulted on the program's behalf.
func (t *tracer) noteKernelRead(c linuxClock) {
	now := t.clocks.now()
	t.noteFault(t.clocks.Shows(c.suffers, now), now)
}

// A wait is a system call that is blocked until a deadline.
type wait struct {
	clock  timeline.Clock
	review time.Duration // the real time at which to begin it again
}

// wait hands the kernel another deadline. The program's own is left alone, since
// it may be shared, read-only, or used again on a retry.
func (t *tracer) wait(th *thread, c linuxClock, deadlineArg int) {
	deadline, ok := th.readTime(*th.arg(deadlineArg))
	if !ok {
		return
	}
	expires, review := t.clocks.expiry(c, deadline, t.clocks.now())
	th.wait = &wait{c.suffers, t.remindSoonest(review)}
	th.substitute(deadlineArg, timespec(t.clocks.forKernel(c, expires)), func() {
		t.noteKernelRead(c)
		// A restart from the kernel's notes would keep the old deadline, unseen.
		if th.wait = nil; th.failedWith(errRestartFromNotes) {
			th.fail(errRestartUnlessHandled)
		}
	})
}
