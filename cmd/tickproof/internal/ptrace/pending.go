//go:build linux && amd64

package ptrace

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// Every thread can be asleep while the kernel still has work to do for one of them.
// A skip would overtake that work, and a timeout would end the wait for it.
var pendingWorkRules = []rule{
	streamSocketRule(unix.AF_INET), streamSocketRule(unix.AF_INET6),
	{unix.SYS_SETSOCKOPT, []condition{equals(1, unix.IPPROTO_TCP), equals(2, unix.TCP_NODELAY)}, func(t *tracer, th *thread) {
		th.then(func() { t.sendAtOnce(th, th.regs.fd()) })
	}},
	{unix.SYS_IOCTL, []condition{equals(1, unix.TIOCSPTLCK)}, (*tracer).noteTerminal},
	{call: unix.SYS_IO_SUBMIT, handle: (*tracer).countDiskRequests},
	{call: unix.SYS_IO_DESTROY, handle: func(_ *tracer, th *thread) { delete(th.process.diskRequests, th.regs.arg(0)) }},
}

// kernelIsIdle reports whether the kernel has done that work. It may have woken a thread by it.
func (t *tracer) kernelIsIdle() bool {
	if t.idle.terminals {
		t.flushTerminals()
	}
	for _, th := range t.threads { // not processes: memory cannot be read through a first thread that has ended
		if th.awaitsDisk() {
			return false
		}
	}
	return true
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
	if socket, ok := t.borrowOrWarn(th, fd, "TCP holds back a small write"); ok {
		_ = unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1) // it may be of another protocol
		closeFD(socket)
	}
}

func (t *tracer) borrowOrWarn(th *thread, fd int, delay string) (copied int, ok bool) {
	copied, err := th.process.borrow(fd)
	if err != nil && th.isAlive() {
		t.warn(th.process, fmt.Sprint("may time out while ", delay, ": ", err))
	}
	return copied, err == nil
}

// noteTerminal is for unlockpt, without which no pseudo-terminal can be used.
func (t *tracer) noteTerminal(th *thread) {
	th.then(func() {
		if th.regs.result() < 0 {
			return
		}
		if master, ok := t.borrowOrWarn(th, th.regs.fd(), "a terminal passes its input on"); ok {
			t.idle.terminals = true
			closeFD(master)
		}
	})
}

// flushTerminals waits for the kernel's workers to carry what was written to each
// pseudo-terminal to its other end. A poll does so before it says that there is no input.
func (t *tracer) flushTerminals() {
	var ends []unix.PollFd
	for _, p := range t.processes {
		for _, fd := range p.descriptors(isTerminal) {
			if end, err := p.borrow(fd); err == nil {
				defer closeFD(end)
				ends = append(ends, unix.PollFd{Fd: int32(end), Events: unix.POLLIN})
			}
		}
	}
	for range 2 { // the second is for an echo
		_, _ = unix.Poll(ends, 0)
	}
}

func isTerminal(target string) bool {
	return strings.HasPrefix(target, "/dev/pt") || target == "/dev/tty"
}

// countDiskRequests is for io_submit, by which databases read and write with no thread waiting.
func (t *tracer) countDiskRequests(th *thread) {
	p, ring := th.process, th.regs.arg(0)
	th.then(func() {
		if taken := th.regs.result(); taken > 0 {
			if p.diskRequests == nil {
				p.diskRequests = map[uint64]uint64{}
			}
			p.diskRequests[ring] += uint64(taken)
		}
	})
}

// awaitsDisk reports whether a request of the thread's process is under way. Each
// that ends moves the tail of its ring by one, and a ring has room for all that can be.
func (th *thread) awaitsDisk() bool {
	for address, requests := range th.process.diskRequests {
		var ring struct{ _, size, _, tail uint32 } // struct aio_ring
		if load(th, address, &ring) && ring.size > 0 && requests%uint64(ring.size) != uint64(ring.tail) {
			return true
		}
	}
	return false
}
