//go:build linux && amd64

package ptrace

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Every thread can be asleep while the kernel still has work to do for one of them.
// A skip would overtake that work, and a timeout would end the wait for it.
var pendingWorkRules = []rule{
	streamSocketRule(unix.AF_INET), streamSocketRule(unix.AF_INET6),
	{unix.SYS_SETSOCKOPT, []condition{equals(1, unix.IPPROTO_TCP), equals(2, unix.TCP_NODELAY)}, func(t *tracer, th *thread) {
		th.then(func() { t.sendAtOnce(th, int(int32(th.regs.arg(0)))) })
	}},
	{call: unix.SYS_IO_SETUP, handle: func(t *tracer, th *thread) {
		t.warn(th.process, "uses Linux's asynchronous disk I/O, which --skip-idle does not wait for")
	}},
}

func streamSocketRule(family int32) rule {
	const lessFlags = 0xf
	return rule{unix.SYS_SOCKET, []condition{equals(0, family), {1, lessFlags, unix.SOCK_STREAM}}, func(t *tracer, th *thread) {
		th.then(func() { t.sendAtOnce(th, int(th.regs.result())) })
	}}
}

// sendAtOnce switches off Nagle's algorithm, which holds a small write for up to 40 ms
// of real time, until the last is acknowledged. Accepted sockets take after their listener.
func (t *tracer) sendAtOnce(th *thread, fd int) {
	if th.regs.result() < 0 {
		return
	}
	socket, err := th.process.borrow(fd)
	if err == nil {
		_ = unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1) // it may be of another protocol
		closeFD(socket)
	} else if th.isAlive() {
		t.warn(th.process, fmt.Sprint("may time out while TCP holds back a small write: ", err))
	}
}
