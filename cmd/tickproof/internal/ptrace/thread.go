//go:build linux && amd64

package ptrace

import (
	"os"

	"golang.org/x/sys/unix"
)

// A thread is one traced task. It can be killed at any instant, even while it is
// stopped. Requests then fail, and are let fail: its death will be reported next.
type thread struct {
	tid     int
	process *process
	regs    registers // at this stop

	onReturn func() // is called when the system call under way has ended
	wait     *wait  // its latest
	rest     *rest  // of a call that was cut short

	held        bool // by its machine's suspend or by job control, so that it will not run
	interrupted bool
	owedStop    bool // see exec.go

	statusFile, syscallFile *os.File // see idle.go
}

func (th *thread) machine() *machine { return th.process.machine }

func (th *thread) request(request int, data uintptr) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(th.tid), 0, data, 0, 0)
	return errorOf(errno)
}

// interrupt brings the thread to a stop, out of any call that it is blocked in.
// A stop for this very reason is sure to follow, at which the call can be taken up.
func (th *thread) interrupt() {
	th.interrupted = true
	th.nudge()
}

// nudge is interrupt for a call whose end is watched, and needs no further stop.
func (th *thread) nudge() { _ = th.request(unix.PTRACE_INTERRUPT, 0) }

func (th *thread) resume(signal unix.Signal) {
	request := unix.PTRACE_CONT
	if th.onReturn != nil || th.rest != nil || th.process.watchesReads {
		request = unix.PTRACE_SYSCALL
	}
	_ = th.request(request, uintptr(signal))
}

func (th *thread) loadRegs() bool { return unix.PtraceGetRegs(th.tid, &th.regs.raw) == nil }

// isAlive tells a stopped thread that keeps the tracer out from one that has just been killed.
func (th *thread) isAlive() bool { return unix.PtraceGetRegs(th.tid, new(unix.PtraceRegs)) == nil }

func (th *thread) storeRegs() { _ = unix.PtraceSetRegs(th.tid, &th.regs.raw) }

// answer gives a system call its result, and keeps it from the kernel.
func (th *thread) answer(result int64) {
	th.regs.setCall(noCall)
	th.regs.setResult(result)
	th.storeRegs()
}

// answerIf answers 0, unless the caller's buffer could not be written. The kernel
// then has the call, and finds that out for itself.
func (th *thread) answerIf(written bool) {
	if written {
		th.answer(0)
	}
}

// then adds something to do when the call under way has ended.
func (th *thread) then(next func()) {
	first := th.onReturn
	th.onReturn = func() {
		if first != nil {
			first()
		}
		next()
	}
}

// substitute changes an argument, until the call returns.
func (th *thread) substitute(arg int, value uint64) {
	original := th.regs.arg(arg)
	th.regs.setArg(arg, value)
	th.storeRegs()
	th.then(func() { th.regs.setArg(arg, original) })
}

func errorOf(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
