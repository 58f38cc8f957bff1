//go:build linux && amd64

package ptrace

import (
	"slices"

	"golang.org/x/sys/unix"
)

// callStop is the signal of a stop at the start or the end of a system call.
const callStop = unix.SIGTRAP | 0x80

func (t *tracer) serveStop(th *thread, status unix.WaitStatus) {
	if t.killing {
		_ = unix.Kill(th.tid, unix.SIGKILL)
	}
	if m := th.machine(); m.Asleep() && !t.ending {
		m.parked[th.tid], th.held = status, true
		return
	}
	th.held, t.idle.since, t.idle.busy = false, t.realTime(), th.tid
	switch event, signal := int(status>>16), status.StopSignal(); {
	case event == unix.PTRACE_EVENT_SECCOMP:
		t.serveCall(th)
	case event == unix.PTRACE_EVENT_EXEC:
		th = t.serveExec(th)
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP:
		th.takeBackRest()
		th.held = th.request(unix.PTRACE_LISTEN, 0) == nil // job control has stopped it, until a SIGCONT
		return
	case event == unix.PTRACE_EVENT_STOP:
		th.interrupted = false
		t.serveInterruption(th, 0)
	case event != 0:
		t.noteChild(th)
	case signal == callStop:
		t.serveReturn(th)
	default:
		t.noteDelivery(th)
		t.serveInterruption(th, signal)
		t.resume(th, signal)
		return
	}
	t.resume(th, 0)
}

func (t *tracer) resume(th *thread, signal unix.Signal) {
	if th.process.sealed {
		t.escaped(th.process, sealedWarning)
	}
	if t.started {
		t.settle()
	}
	if th.interrupted || th.machine().Asleep() && !t.ending {
		th.interrupt() // this stop has used up the last one
	}
	t.expect(th.tid)
	th.resume(signal)
}

// serveCall is for a call that a filter has stopped. The filter may be that of the
// machine which started this one, and stop more than this one cares about.
func (t *tracer) serveCall(th *thread) {
	if !t.started || th.rest != nil || !th.loadRegs() {
		return
	}
	rules := th.machine().rules
	if i := slices.IndexFunc(rules, func(r rule) bool { return r.matches(&th.regs) }); i >= 0 {
		rules[i].handle(t, th)
	}
}

func (t *tracer) serveReturn(th *thread) {
	if !th.loadRegs() {
		return
	}
	switch onReturn := th.onReturn; {
	case onReturn != nil:
		th.onReturn = nil
		onReturn()
		th.storeRegs()
	case th.rest != nil:
		th.serveRest()
	}
	if th.process.watchesReads && th.rest == nil {
		t.checkRead(th)
	}
}

// serveInterruption is for a stop that may have cut a call short: for a signal, or
// with none, for the tracer's own interrupt.
func (t *tracer) serveInterruption(th *thread, signal unix.Signal) {
	th.takeBackRest()
	if !t.started || !th.loadRegs() || !th.regs.is64Bit() {
		return
	}
	if th.process.watchesReads {
		t.checkRead(th)
	}
	t.goOn(th, signal)
}
