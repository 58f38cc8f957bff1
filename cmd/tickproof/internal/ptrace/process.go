//go:build linux && amd64

package ptrace

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/world"
)

// A process is what a group of threads have in common.
type process struct {
	pid     int
	machine *machine
	next    *machine // to which its next exec takes it

	vdso         uint64 // the address of it; 0 if the tracer could not prepare it
	sealed       bool   // the kernel keeps the tracer out of its memory
	escaped      bool
	watchesReads bool // see cancel.go

	itimer  *world.Timer
	timers  map[int32]*posixTimer
	signals map[signalTarget]*signalLine

	diskRequests map[uint64]uint64 // how many it has made, by the address of their ring; see pending.go
}

func (t *tracer) addProcess(pid int, m *machine) *process {
	p := &process{pid: pid, machine: m}
	t.processes[pid] = p
	m.processes++
	return p
}

func (t *tracer) addThread(tid int, p *process) *thread {
	t.threads[tid] = &thread{tid: tid, process: p}
	return t.threads[tid]
}

// adopt makes known a thread or a process that parent has started.
func (t *tracer) adopt(tid int, parent *process) *thread {
	if unix.Tgkill(parent.pid, tid, 0) == nil {
		return t.addThread(tid, parent)
	}
	p := t.addProcess(tid, parent.machine)
	p.vdso, p.watchesReads, p.escaped = parent.vdso, parent.watchesReads, parent.escaped
	return t.addThread(tid, p)
}

// noteChild makes a new thread known before its parent can end. It may have ended itself.
func (t *tracer) noteChild(parent *thread) {
	tid, err := unix.PtraceGetEventMsg(parent.tid)
	if err != nil || t.threads[int(tid)] != nil {
		return
	}
	if _, err := peek(unix.P_PID, int(tid), unix.WNOHANG); err == nil {
		t.adopt(int(tid), parent.process)
		t.expect(int(tid))
	}
}

// thread returns the thread of that number, which may have stopped before its parent has told of it.
func (t *tracer) thread(tid int) *thread {
	if th := t.threads[tid]; th != nil {
		return th
	}
	status := readProc(tid, "status")
	parent := cmp.Or(t.processes[status.number("Tgid")], t.processes[status.number("PPid")], &process{machine: t.first})
	th := t.adopt(tid, parent)
	if th.process != parent {
		th.process.vdso = findVDSO(tid) // its maker may be dead, or have given it another parent
	}
	return th
}

// forget is for a thread that has ended or been replaced.
func (t *tracer) forget(tid int) {
	th := t.threads[tid]
	if th == nil {
		return
	}
	delete(t.threads, tid)
	delete(t.stops, tid)
	delete(th.machine().parked, tid)
	if th.wait != nil {
		th.wait.alarm.Stop()
	}
	_, _ = th.statusFile.Close(), th.syscallFile.Close() // which may be nil
}

// ended is called before the thread's parent can hear of it. The thread that leads
// a process ends last.
func (t *tracer) ended(tid int, status unix.WaitStatus) {
	t.forget(tid)
	p := t.processes[tid]
	if p == nil {
		return
	}
	delete(t.processes, tid)
	p.itimer.Stop()
	t.deleteTimers(p)
	if tid == t.first.pid && !t.firstEnded {
		t.endFirst(status)
	} else if tid == p.machine.pid && status.Signaled() {
		t.takeDown(p.machine, status.Signal())
	}
	t.leave(p.machine)
	if p.next != nil {
		t.leave(p.next)
	}
}

// borrow returns a copy of one of the process's descriptors.
func (p *process) borrow(fd int) (int, error) {
	pidfd, err := unix.PidfdOpen(p.pid, 0)
	if err == nil {
		defer closeFD(pidfd)
		fd, err = unix.PidfdGetfd(pidfd, fd, 0)
	}
	if err != nil {
		return -1, fmt.Errorf("pidfd_getfd failed (%w); that takes Linux 5.6 and, in Docker, --cap-add SYS_PTRACE", err)
	}
	return fd, nil
}

func closeFD(fd int) { _ = unix.Close(fd) }

const sealedWarning = "keeps the real clocks: it is unreadable or has made itself undumpable, which only root can see past"

// escaped warns of a process that the faults do not wholly reach.
func (t *tracer) escaped(p *process, how string) {
	if !p.escaped {
		p.escaped, t.result.Escaped = true, true
		t.warn(p, how)
	}
}

func (t *tracer) warn(p *process, what string) {
	name, err := os.Readlink(procPath(p.pid, "exe"))
	if err != nil {
		name = strings.TrimSpace(string(readProc(p.pid, "comm")))
	}
	if message := fmt.Sprint(name, " ", what); !slices.Contains(t.result.Warnings, message) {
		t.result.Warnings = append(t.result.Warnings, message)
		t.onWarning(p, message)
	}
}
