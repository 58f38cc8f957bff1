//go:build linux && amd64

package ptrace

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Only a process can set its own timers. So the tracer sometimes borrows one of its
// threads for an errand: it stops the thread, has it make some system calls, and
// puts it back as it was. Other threads are served all the while.

// A loan is what a thread was doing when it was borrowed.
type loan struct {
	regs     unix.PtraceRegs
	blocked  uint64    // signals
	entering bool      // the next stop is at the start of a call, not its end
	held     []*thread // that are kept stopped until the errands are done
}

// send gives a thread an errand, which makes its calls through [thread.call].
func (th *thread) send(errand func()) {
	if th.errands = append(th.errands, errand); th.loan == nil {
		th.interrupt()
	}
}

// borrow is for a thread that an interrupt has stopped.
func (t *tracer) borrow(th *thread) {
	if !th.loadRegs() {
		return
	}
	// A few calls, such as epoll_wait, give up at any stop. No signal has come, so they go on.
	if th.regs.Orig_rax != noCall && th.failedWith(unix.EINTR) {
		th.fail(errRestartUnlessHandled)
	}
	th.loan = &loan{regs: th.regs}
	all := ^uint64(0)
	th.signalMask(unix.PTRACE_GETSIGMASK, &th.loan.blocked)
	th.signalMask(unix.PTRACE_SETSIGMASK, &all)
	t.runErrands(th)
}

// runErrands goes on until an errand makes a call, or else gives the thread back.
func (t *tracer) runErrands(th *thread) {
	for th.onReturn == nil && len(th.errands) > 0 {
		errand := th.errands[0]
		th.errands = th.errands[1:]
		errand()
	}
	if th.onReturn != nil {
		return
	}
	loan := th.loan
	th.regs, th.loan = loan.regs, nil
	th.storeRegs()
	th.signalMask(unix.PTRACE_SETSIGMASK, &loan.blocked)
	th.interrupt() // the kernel restarts an interrupted call only on its way from such a stop
	for _, held := range loan.held {
		t.serveCall(held)
	}
}

// call has a borrowed thread make a system call, by the syscall instruction at site.
func (th *thread) call(site uint64, onReturn func(), number uint64, args ...uint64) {
	th.regs.Rip, th.regs.Rax, th.regs.Orig_rax = site, number, noCall
	for i, arg := range args {
		*th.arg(i) = arg
	}
	th.storeRegs()
	th.onReturn, th.loan.entering = onReturn, true
}

// callSite returns the address of the instruction that made the present call.
func (th *thread) callSite() uint64 { return th.regs.Rip - 2 }

func (th *thread) signalMask(request uintptr, mask *uint64) {
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, request, uintptr(th.tid), unsafe.Sizeof(*mask), uintptr(unsafe.Pointer(mask)), 0, 0)
}
