//go:build linux && amd64

package ptrace

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel wakes a traced thread even for a signal that it ignores, and so does
// the tracer's interrupt. Most calls then restart by themselves. A few fail with
// EINTR, and one that has moved some bytes returns their count.

// What an interrupted system call returns inside the kernel. If a signal handler
// runs, either becomes EINTR.
const (
	errRestartCall      unix.Errno = 514 // ERESTARTNOHAND: otherwise the call is made again
	errRestartFromNotes unix.Errno = 516 // ERESTART_RESTARTBLOCK: otherwise restart_syscall is called in its place
)

// givesUp lists the calls that any stop makes fail. Those on sockets do so only if
// the socket has a timeout.
var givesUp = []uint64{
	unix.SYS_EPOLL_WAIT, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2, unix.SYS_RT_SIGTIMEDWAIT, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP,
	unix.SYS_IO_GETEVENTS, unix.SYS_READ, unix.SYS_READV, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_RECVMMSG, unix.SYS_ACCEPT,
	unix.SYS_ACCEPT4, unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_SENDMMSG, unix.SYS_SENDFILE,
	unix.SYS_CONNECT,
}

// goOn takes up the call that a stop has cut short, unless a signal would have done that anyway.
func (t *tracer) goOn(th *thread, signal unix.Signal) {
	r := &th.regs
	switch {
	case r.failedWith(unix.EINTR) && slices.Contains(givesUp, r.call()):
		if !th.ignores(signal) {
			return
		}
		r.fail(errRestartCall)
		if w := th.wait; w != nil && w.entry.call() == r.call() && w.entry.samePlace(r) {
			r.fail(errRestartFromNotes)
		}
		th.storeRegs()
	case r.result() > 0:
		if parts := th.unmoved(); len(parts) > 0 && th.ignores(signal) {
			th.rest = &rest{cut: *r, parts: parts}
			th.beginPart()
		}
	}
}

func (th *thread) ignores(signal unix.Signal) bool {
	if signal == 0 {
		return true
	}
	status := readProc(th.tid, "status")
	byDefault := setOf(unix.SIGCHLD, unix.SIGURG, unix.SIGWINCH, unix.SIGCONT)
	return (status.signals("SigIgn") | byDefault&^status.signals("SigCgt")).has(signal)
}

// A rest is what a call has left to move. The thread makes a call for each part,
// and the program is then told of them all as one.
type rest struct {
	cut     registers // as the call returned, with the bytes that have been moved so far
	parts   []part
	entered bool // the first part's call has begun
}

// A part is a struct iovec.
type part struct{ address, size uint64 }

// unmoved returns what the call that has just returned was asked to move, and did not.
func (th *thread) unmoved() (parts []part) {
	r := &th.regs
	switch r.call() {
	case unix.SYS_WRITE, unix.SYS_SENDTO, unix.SYS_RECVFROM:
		parts = []part{{r.arg(1), r.arg(2)}}
	case unix.SYS_SENDFILE:
		parts = []part{{0, r.arg(3)}}
	case unix.SYS_WRITEV:
		parts = th.loadParts(r.arg(1), r.arg(2))
	case unix.SYS_SENDMSG, unix.SYS_RECVMSG:
		var message struct{ _, _, parts, count uint64 }
		load(th, r.arg(1), &message)
		parts = th.loadParts(message.parts, message.count)
	}
	for done := uint64(r.result()); done > 0 && len(parts) > 0; {
		n := min(done, parts[0].size)
		parts[0], done = part{parts[0].address + n, parts[0].size - n}, done-n
		if parts[0].size == 0 {
			parts = parts[1:]
		}
	}
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.size == 0 })
	if len(parts) > 0 && receives(r) && !th.waitsForAll() {
		return nil
	}
	return parts
}

func (th *thread) loadParts(address, count uint64) []part {
	const most = 1024 // IOV_MAX
	parts := make([]part, min(count, most))
	if len(parts) == 0 || !th.read(address, unsafe.Slice((*byte)(unsafe.Pointer(&parts[0])), len(parts)*int(unsafe.Sizeof(part{})))) {
		return nil
	}
	return parts
}

func receives(r *registers) bool {
	return r.call() == unix.SYS_RECVFROM || r.call() == unix.SYS_RECVMSG
}

func socketFlags(r *registers) uint64 {
	if r.call() == unix.SYS_SENDMSG || r.call() == unix.SYS_RECVMSG {
		return r.arg(2)
	}
	return r.arg(3)
}

// waitsForAll reports whether a receive would have gone on. One of a datagram never does.
func (th *thread) waitsForAll() bool {
	if socketFlags(&th.regs)&(unix.MSG_WAITALL|unix.MSG_PEEK) != unix.MSG_WAITALL {
		return false
	}
	socket, err := th.process.borrow(th.regs.fd())
	if err != nil {
		return false
	}
	defer closeFD(socket)
	kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
	return kind == unix.SOCK_STREAM
}

func (th *thread) beginPart() {
	cut, next := &th.rest.cut, th.rest.parts[0]
	th.regs, th.rest.entered = *cut, false
	site, fd := cut.site(), cut.arg(0)
	switch call := cut.call(); {
	case call == unix.SYS_SENDFILE:
		th.regs.prepare(site, call, fd, cut.arg(1), cut.arg(2), next.size)
	case call == unix.SYS_WRITE || call == unix.SYS_WRITEV:
		th.regs.prepare(site, unix.SYS_WRITE, fd, next.address, next.size)
	case receives(cut):
		th.regs.prepare(site, unix.SYS_RECVFROM, fd, next.address, next.size, socketFlags(cut), 0, 0)
	default:
		th.regs.prepare(site, unix.SYS_SENDTO, fd, next.address, next.size, socketFlags(cut)&^unix.MSG_FASTOPEN, 0, 0)
	}
	th.storeRegs()
}

// serveRest is for the stops at the start and the end of a part's call. If a part
// is cut short in its turn, the stop that follows starts over from the new count.
func (th *thread) serveRest() {
	r := th.rest
	if !r.entered {
		r.entered = true
		return
	}
	moved := max(0, th.regs.result())
	r.cut.setResult(r.cut.result() + moved)
	if uint64(moved) == r.parts[0].size && len(r.parts) > 1 {
		r.parts = r.parts[1:]
		th.beginPart()
		return
	}
	th.takeBackRest()
}

// takeBackRest has the call return what it has moved so far.
func (th *thread) takeBackRest() {
	if th.rest != nil {
		th.regs, th.rest = th.rest.cut, nil
		th.storeRegs()
	}
}
