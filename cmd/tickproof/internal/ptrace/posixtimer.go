//go:build linux && amd64

package ptrace

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/world"
)

// A posixTimer is one that timer_create has made. While it is set on a followed
// clock, the kernel's is disarmed and the tracer sends its signals.
type posixTimer struct {
	id, clock int32
	value     uint64
	line      *signalLine // nil if it sends none

	ours    bool
	timer   *world.Timer
	owed    uint64 // expiries that no signal has told of
	overrun int32  // of its last signal
}

// A sigevent is the start of the struct of that name.
type sigevent struct {
	value               uint64
	signal, notify, tid int32
}

const (
	sigevNone     = 1
	sigevThreadID = 4
)

func (t *tracer) timerCreate(th *thread) {
	clock, eventAddress, idAddress := int32(th.regs.arg(0)), th.regs.arg(1), th.regs.arg(2)
	th.then(func() {
		p, tm := th.process, &posixTimer{clock: clock}
		if th.regs.result() != 0 || !load(th, idAddress, &tm.id) {
			return
		}
		event := sigevent{value: uint64(tm.id), signal: int32(unix.SIGALRM)}
		if eventAddress != 0 {
			load(th, eventAddress, &event)
		}
		tm.value = event.value
		target := signalTarget{signal: unix.Signal(event.signal)}
		if event.notify == sigevThreadID {
			target.tid = t.outerID(p, int(event.tid))
		}
		if event.notify != sigevNone {
			tm.line = p.lineTo(target)
		}
		if p.timers == nil {
			p.timers = map[int32]*posixTimer{}
		}
		p.timers[tm.id] = tm
	})
}

// outerID returns the tracer's number for a thread, which differs from the
// program's own if that is in another namespace.
func (t *tracer) outerID(p *process, inner int) int {
	if sharesNamespace(p, "pid") {
		return inner
	}
	for tid, th := range t.threads {
		if th.process == p && strings.HasSuffix(readProc(tid, "status").field("NSpid"), "\t"+strconv.Itoa(inner)) {
			return tid
		}
	}
	return 0
}

func (th *thread) posixTimer() *posixTimer { return th.process.timers[int32(th.regs.arg(0))] }

func (t *tracer) timerSettime(th *thread) {
	tm, m, absolute := th.posixTimer(), th.machine(), th.regs.arg(1)&unix.TIMER_ABSTIME != 0
	value, interval, valid := th.loadSetting(th.regs.arg(2), time.Nanosecond)
	if tm == nil || !valid {
		return
	}
	if tm.ours {
		th.reportOnReturn(tm.timer, th.regs.arg(3))
	}
	tm.disarm()
	c, followed := m.timerClock(tm.clock, absolute)
	tm.ours = followed && value != 0 && th.process.vdso != 0
	if tm.ours {
		disarmed, _ := th.process.constants()
		th.substitute(2, disarmed)
		tm.timer = m.NewTimer(c.suffers, t.deadline(m, c, value, absolute), interval, func(count uint64) { t.expire(tm, count) })
	}
}

func (tm *posixTimer) disarm() {
	tm.timer.Stop()
	tm.owed, tm.overrun = 0, 0
}

func (t *tracer) timerGettime(th *thread) {
	if tm := th.posixTimer(); tm != nil && tm.ours {
		th.reportOnReturn(tm.timer, th.regs.arg(1))
	}
}

func (t *tracer) timerGetoverrun(th *thread) {
	if tm := th.posixTimer(); tm != nil && tm.ours {
		th.answer(int64(tm.overrun))
	}
}

func (t *tracer) timerDelete(th *thread) {
	if tm := th.posixTimer(); tm != nil {
		tm.disarm()
		delete(th.process.timers, tm.id)
	}
}

// deleteTimers is for a process that ends, or executes another program.
func (t *tracer) deleteTimers(p *process) {
	for _, tm := range p.timers {
		tm.disarm()
	}
	p.timers, p.signals = nil, nil
}
