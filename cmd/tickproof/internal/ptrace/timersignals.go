//go:build linux && amd64

package ptrace

import (
	"math"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A timer has one signal pending at a time, and counts later expiries as its overrun.
// Those of two timers are both kept, which the kernel would not do for the tracer's.

// A signalTarget is a signal, for one thread or with tid 0 for any.
type signalTarget struct {
	tid    int
	signal unix.Signal
}

// A signalLine is the timers that wait their turn to send one signal.
type signalLine struct {
	signalTarget
	pid     int
	sent    *posixTimer // whose signal may be pending
	waiting []*posixTimer
}

// The backlog is the lines in which one timer waits behind another's signal. The
// tracer does not see a signalfd take that, so it looks from time to time.
type backlog struct {
	lines map[*signalLine]struct{}
	due   time.Duration
}

// A timerInfo is the siginfo_t of a timer's signal.
type timerInfo struct {
	signal, _, code, _, id, overrun int32
	value                           uint64
	_                               [96]byte
}

const siTimer = -2

func (p *process) lineTo(target signalTarget) *signalLine {
	if p.signals == nil {
		p.signals = map[signalTarget]*signalLine{}
	}
	if p.signals[target] == nil {
		p.signals[target] = &signalLine{signalTarget: target, pid: p.pid}
	}
	return p.signals[target]
}

func (t *tracer) expire(tm *posixTimer, count uint64) {
	if tm.line == nil {
		return
	}
	if tm.owed == 0 {
		tm.line.waiting = append(tm.line.waiting, tm)
	}
	tm.owed += count
	t.send(tm.line)
}

// send sends the next signal of a line, unless the last is pending still.
func (t *tracer) send(l *signalLine) (sent bool) {
	for len(l.waiting) > 0 && l.waiting[0].owed == 0 {
		l.waiting = l.waiting[1:]
	}
	if len(l.waiting) > 0 && (l.sent == nil || !l.isPending()) {
		tm := l.waiting[0]
		l.sent, l.waiting, sent = tm, l.waiting[1:], true
		tm.overrun, tm.owed = overrunOf(tm.owed-1), 0
		l.queue(&timerInfo{signal: int32(l.signal), code: siTimer, id: tm.id, overrun: tm.overrun, value: tm.value})
	}
	if len(l.waiting) > 1 || len(l.waiting) == 1 && l.waiting[0] != l.sent {
		t.backlog.lines[l] = struct{}{}
	} else {
		delete(t.backlog.lines, l)
	}
	return sent
}

func overrunOf(count uint64) int32 { return int32(min(count, math.MaxInt32)) }

func (l *signalLine) isPending() bool {
	if l.tid != 0 {
		return readProc(l.tid, "status").signals("SigPnd").has(l.signal)
	}
	return readProc(l.pid, "status").signals("ShdPnd").has(l.signal)
}

func (l *signalLine) queue(info *timerInfo) {
	if l.tid != 0 {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(l.pid), uintptr(l.tid), uintptr(l.signal), uintptr(unsafe.Pointer(info)), 0, 0)
	} else {
		_, _, _ = unix.RawSyscall(unix.SYS_RT_SIGQUEUEINFO, uintptr(l.pid), uintptr(l.signal), uintptr(unsafe.Pointer(info)))
	}
}

// clearBacklog returns when it is next due.
func (t *tracer) clearBacklog(now time.Duration) time.Duration {
	if now >= t.backlog.due {
		t.sendBacklog()
		t.backlog.due = now + time.Millisecond
	}
	if len(t.backlog.lines) == 0 {
		return never
	}
	return t.backlog.due
}

func (t *tracer) sendBacklog() (sent bool) {
	for l := range t.backlog.lines {
		sent = t.send(l) || sent
	}
	return sent
}

// noteDelivery is for a signal that is about to be handled.
func (t *tracer) noteDelivery(th *thread) {
	var info timerInfo
	transfer := func(request uintptr) bool {
		_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, request, uintptr(th.tid), 0, uintptr(unsafe.Pointer(&info)), 0, 0)
		return errno == 0
	}
	if len(th.process.timers) > 0 && transfer(unix.PTRACE_GETSIGINFO) && t.taken(th.process, &info) {
		transfer(unix.PTRACE_SETSIGINFO)
	}
}

// watchSigwait is for a call that may take a signal, if it is rt_sigtimedwait.
func (t *tracer) watchSigwait(th *thread) {
	if th.regs.call() != unix.SYS_RT_SIGTIMEDWAIT {
		return
	}
	th.then(func() {
		var info timerInfo
		address := th.regs.arg(1)
		if th.regs.result() > 0 && len(th.process.timers) > 0 && load(th, address, &info) && t.taken(th.process, &info) {
			store(th, address, info)
		}
	})
}

// taken adds to a timer's signal the expiries since it was sent.
func (t *tracer) taken(p *process, info *timerInfo) (isOurs bool) {
	tm := p.timers[info.id]
	if info.code != siTimer || tm == nil || tm.line == nil || !tm.ours {
		return false
	}
	info.overrun = overrunOf(uint64(info.overrun) + tm.owed)
	tm.overrun, tm.owed = info.overrun, 0
	t.send(tm.line)
	return true
}
