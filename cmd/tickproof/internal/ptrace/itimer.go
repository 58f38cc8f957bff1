//go:build linux && amd64

package ptrace

import (
	"time"

	"golang.org/x/sys/unix"
)

// alarm and setitimer share one timer in each process. It outlives an exec.

func (t *tracer) alarmCall(th *thread) {
	left, _ := th.process.itimer.Left()
	t.setItimer(th.process, time.Duration(uint32(th.regs.arg(0)))*time.Second, 0)
	th.answer(int64(max(left.Round(time.Second)/time.Second, min(left, 1))))
}

func (t *tracer) setitimer(th *thread) {
	next, previous := th.regs.arg(1), th.regs.arg(2)
	var value, interval time.Duration
	if next != 0 {
		var valid bool
		if value, interval, valid = th.loadSetting(next, time.Microsecond); !valid {
			return
		}
	}
	if previous == 0 || th.storeItimer(previous) {
		t.setItimer(th.process, value, interval)
		th.answer(0)
	}
}

func (t *tracer) getitimer(th *thread) { th.answerIf(th.storeItimer(th.regs.arg(1))) }

func (th *thread) storeItimer(address uint64) bool {
	left, interval := th.process.itimer.Left()
	return store(th, address, settingOf(left, interval, time.Microsecond))
}

func (t *tracer) setItimer(p *process, value, interval time.Duration) {
	p.itimer.Stop()
	if value != 0 {
		first := t.deadline(p.machine, monotonic, value, false)
		p.itimer = p.machine.NewTimer(monotonic.suffers, first, interval, func(uint64) { _ = unix.Kill(p.pid, unix.SIGALRM) })
	}
}
