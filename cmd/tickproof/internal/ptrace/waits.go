//go:build linux && amd64

package ptrace

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/world"
)

// A wait is one call of a [waitCall], through all its restarts.
type wait struct {
	*waitCall
	entry    registers
	deadline time.Duration // on the machine's clock
	over     bool
	alarm    *world.Alarm // while it is blocked
}

// beginWait only notes the deadline of a wait whose clock is not followed. The
// kernel times that one, unless a stop makes it give up.
func (t *tracer) beginWait(th *thread, call *waitCall, followed bool) {
	t.watchSigwait(th)
	th.wait = nil
	value, valid := th.timeoutOf(call)
	if !valid || value == 0 && !call.absolute || th.process.vdso == 0 {
		return
	}
	th.wait = &wait{waitCall: call, entry: th.regs, deadline: t.deadline(th.machine(), call.clock, value, call.absolute)}
	if followed {
		t.block(th)
	}
}

func (th *thread) timeoutOf(call *waitCall) (d time.Duration, valid bool) {
	arg := th.regs.arg(call.timeout)
	if call.part == time.Millisecond {
		return time.Duration(int32(arg)) * time.Millisecond, true
	}
	var pair timePair
	loaded := load(th, arg, &pair)
	d, valid = pair.duration(call.part)
	return d, loaded && (valid || call.number == unix.SYS_SELECT && pair.seconds >= 0 && pair.parts >= 0) // which takes any microseconds
}

// restartWait serves restart_syscall. The kernel calls that only if no signal
// handler has run, which tells a wait that goes on from a new one.
func (t *tracer) restartWait(th *thread) {
	if w := th.wait; w != nil && w.entry.samePlace(&th.regs) {
		th.regs.setCall(w.number)
		t.watchSigwait(th)
		t.block(th)
	}
}

// block has the kernel wait for ever, or not at all. The program's own timeout is
// left alone, since it may be shared, read-only, or used again on a retry.
func (t *tracer) block(th *thread) {
	w, m := th.wait, th.machine()
	m.Consult(w.clock.suffers)
	w.over = w.over || m.Shows(w.clock.suffers) >= w.deadline
	noTime, forever := th.process.constants()
	if w.part == time.Millisecond {
		noTime, forever = 0, ^uint64(0)
	}
	if w.over {
		th.substitute(w.timeout, noTime)
	} else {
		th.substitute(w.timeout, forever)
		w.alarm = m.At(w.clock.suffers, w.deadline, func() {
			w.over = true
			th.nudge()
		})
	}
	th.then(func() { th.endWait(w) })
}

func (th *thread) endWait(w *wait) {
	w.alarm.Stop()
	r, m := &th.regs, th.machine()
	m.Consult(w.clock.suffers)
	interrupted := r.failedWith(unix.EINTR) || r.failedWith(errRestartCall) || r.failedWith(errRestartFromNotes)
	// After a suspend the call is made again, since what it waits for may have come meanwhile.
	if result, isAll := w.timedOut(r); interrupted && isAll && w.over && !th.interrupted {
		r.setResult(result)
		return
	}
	if interrupted {
		r.fail(errRestartFromNotes)
	}
	// A sleep tells the time left only if it was interrupted. The select family always does.
	if address := r.arg(w.left); w.left != 0 && address != 0 && (interrupted || w.left == w.timeout) {
		store(th, address, pairOf(w.timeLeft(m), w.part))
	}
}

func (w *wait) timeLeft(m *machine) time.Duration {
	if w.over {
		return 0
	}
	return max(0, w.deadline-m.Shows(w.clock.suffers))
}
