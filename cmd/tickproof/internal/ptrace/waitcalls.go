//go:build linux && amd64

package ptrace

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// From linux/futex.h.
const (
	futexWait          = 0
	futexLockPI        = 6
	futexWaitBitset    = 9
	futexWaitRequeuePI = 11
	futexLockPI2       = 13
	futexClockRealtime = 256
	futexOperation     = 127
)

// A waitCall is a system call that blocks until a time.
type waitCall struct {
	number uint64
	when   []condition
	clock  linuxClock

	timeout  int           // the argument that gives the time
	part     time.Duration // of a timespec or a timeval that it points to; time.Millisecond for a plain int
	absolute bool
	left     int  // the argument that points to where the kernel puts the time left, if not 0
	givesUp  bool // any stop ends it with EINTR, and the kernel forgets the time left
}

// waitCalls lists them all, for each clock that they can go by.
func waitCalls() []waitCall {
	const timespec, timeval, milliseconds = time.Nanosecond, time.Microsecond, time.Millisecond
	futex := func(operation uint32) []condition {
		return []condition{{1, futexOperation | futexClockRealtime, operation}}
	}
	calls := []waitCall{
		{number: unix.SYS_NANOSLEEP, clock: monotonic, timeout: 0, part: timespec, left: 1},
		{number: unix.SYS_POLL, clock: monotonic, timeout: 2, part: milliseconds},
		{number: unix.SYS_PPOLL, clock: monotonic, timeout: 2, part: timespec, left: 2},
		{number: unix.SYS_SELECT, clock: monotonic, timeout: 4, part: timeval, left: 4},
		{number: unix.SYS_PSELECT6, clock: monotonic, timeout: 4, part: timespec, left: 4},
		{number: unix.SYS_EPOLL_WAIT, clock: monotonic, timeout: 3, part: milliseconds, givesUp: true},
		{number: unix.SYS_EPOLL_PWAIT, clock: monotonic, timeout: 3, part: milliseconds, givesUp: true},
		{number: unix.SYS_EPOLL_PWAIT2, clock: monotonic, timeout: 3, part: timespec, givesUp: true},
		{number: unix.SYS_RT_SIGTIMEDWAIT, clock: monotonic, timeout: 2, part: timespec, givesUp: true},
		{number: unix.SYS_SEMTIMEDOP, clock: monotonic, timeout: 3, part: timespec, givesUp: true},
		{number: unix.SYS_FUTEX, when: futex(futexWait), clock: monotonic, timeout: 3, part: timespec},
	}
	until := func(c linuxClock, number uint64, timeout int, when ...condition) {
		calls = append(calls, waitCall{number: number, when: when, clock: c, timeout: timeout, part: timespec, absolute: true})
	}
	for _, c := range linuxClocks {
		until(c, unix.SYS_CLOCK_NANOSLEEP, 2, equals(0, c.id), condition{1, unix.TIMER_ABSTIME, unix.TIMER_ABSTIME})
		by := linuxClocks[slices.IndexFunc(linuxClocks, func(by linuxClock) bool { return by.id == forLengths(c.id) })]
		calls = append(calls, waitCall{
			number: unix.SYS_CLOCK_NANOSLEEP, when: []condition{equals(0, c.id), {1, unix.TIMER_ABSTIME, 0}},
			clock: by, timeout: 2, part: timespec, left: 3,
		})
	}
	for _, operation := range []uint32{futexWaitBitset, futexWaitRequeuePI, futexLockPI2} {
		until(monotonic, unix.SYS_FUTEX, 3, futex(operation)...)
		until(realtime, unix.SYS_FUTEX, 3, futex(operation|futexClockRealtime)...)
	}
	for _, c := range []linuxClock{monotonic, realtime} {
		until(c, unix.SYS_FUTEX_WAITV, 3, equals(4, c.id))
		until(c, unix.SYS_FUTEX_WAIT, 4, equals(5, c.id))
	}
	until(realtime, unix.SYS_FUTEX, 3, futex(futexLockPI)...)
	until(realtime, unix.SYS_MQ_TIMEDSEND, 4)
	until(realtime, unix.SYS_MQ_TIMEDRECEIVE, 4)
	return calls
}

// waitRules stop the waits on a followed clock, and on any clock those that give up.
func (p plan) waitRules() []rule {
	rules := []rule{{call: unix.SYS_RESTART_SYSCALL, handle: (*tracer).restartWait}}
	for _, call := range waitCalls() {
		followed := p.has(call.clock.suffers)
		if !followed && !call.givesUp {
			continue
		}
		when := append(slices.Clone(call.when), notZero(call.timeout))
		if call.part == time.Millisecond {
			when = append(when, condition{call.timeout, 1 << 31, 0}) // a negative one is for ever
		}
		rules = append(rules, rule{call.number, when, func(t *tracer, th *thread) { t.beginWait(th, &call, followed) }})
	}
	return rules
}

// timedOut returns the result of a call whose time has run out, if that is all there
// is to it. The others clear their sets or take back a lock, and are made again for that.
func (c *waitCall) timedOut(regs *registers) (result int64, isAll bool) {
	switch c.number {
	case unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_POLL, unix.SYS_EPOLL_WAIT, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2:
		return 0, true
	case unix.SYS_FUTEX:
		operation := regs.arg(1) & futexOperation
		return -int64(unix.ETIMEDOUT), operation == futexWait || operation == futexWaitBitset
	}
	return 0, false
}
