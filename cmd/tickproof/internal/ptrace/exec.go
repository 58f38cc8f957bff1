//go:build linux && amd64

package ptrace

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// serveExec prepares a new program, before its first instruction.
func (t *tracer) serveExec(leader *thread) *thread {
	// Whichever thread made the call now has the leader's number.
	if former, err := unix.PtraceGetEventMsg(leader.tid); err == nil {
		t.forget(int(former))
	}
	t.forget(leader.tid)
	p := leader.process
	th := t.addThread(leader.tid, p)
	t.deleteTimers(p)
	if before := p.machine; p.next != nil {
		p.machine, p.next = p.next, nil
		t.leave(before)
	}
	p.vdso, p.sealed, p.escaped, p.diskRequests = 0, false, false, nil
	t.prepare(th)
	if !t.started {
		t.begin()
	}
	return th
}

// begin is for the first program.
func (t *tracer) begin() {
	t.fileClock.pass(t.fileClock.since)
	_ = t.startWorld() // it has started once already
	t.started, t.idle.usedBefore = true, ownProcessorTime()
	t.advance()
}

func (t *tracer) prepare(th *thread) {
	p, followsAny := th.process, len(th.machine().clocks) > 0
	if !th.loadRegs() {
		return
	}
	escape := func(how string) {
		if followsAny && th.isAlive() {
			t.escaped(p, how)
		}
	}
	switch address := findVDSO(th.tid); {
	case !th.regs.is64Bit():
		escape("keeps the real clocks: it is a 32-bit program")
	case address == 0 || !load(th, address, new(byte)):
		p.sealed = false
		escape(sealedWarning)
	case followsAny && !sharesNamespace(th.process, "time"):
		escape("keeps part of the real clocks: it is in a time namespace")
		p.vdso = address
		th.patchVDSO(0)
	default:
		p.vdso = address
		th.patchVDSO(th.mapPage())
	}
	if wantsPrivileges(th) {
		t.warn(p, "is set-uid or set-gid: it runs under the faults, but without those privileges")
	}
}

// mapPage has a program that has yet to begin map its machine's page. It returns
// the address, or 0 if the program must do without.
func (th *thread) mapPage() (address uint64) {
	segment := th.machine().segment
	if segment == nil || !sharesNamespace(th.process, "ipc") {
		return 0
	}
	var blocked signalSet
	th.signalMask(unix.PTRACE_GETSIGMASK, &blocked)
	th.signalMask(unix.PTRACE_SETSIGMASK, new(^signalSet(0)))
	defer th.signalMask(unix.PTRACE_SETSIGMASK, &blocked)
	if !th.runToCallStop() { // the end of execve
		return 0
	}
	v, _ := loadVDSO()
	start := th.regs
	const shmExec = 0o100000
	th.regs.prepare(th.process.vdso+v.syscall, unix.SYS_SHMAT, uint64(segment.id), 0, unix.SHM_RDONLY|shmExec)
	th.storeRegs()
	if entered := th.runToCallStop(); entered && th.runToCallStop() && th.regs.result() > 0 {
		address = uint64(th.regs.result())
	}
	th.regs = start
	th.storeRegs()
	if th.owedStop {
		_ = unix.Kill(th.tid, unix.SIGSTOP)
	}
	return address
}

// runToCallStop keeps the tracer waiting, so it is for a call that cannot block.
// It fails if the thread is killed, and leaves that to be reported.
func (th *thread) runToCallStop() bool {
	for th.request(unix.PTRACE_SYSCALL, 0) == nil {
		_, err := peek(unix.P_PID, th.tid, 0)
		for errors.Is(err, unix.EINTR) {
			_, err = peek(unix.P_PID, th.tid, 0)
		}
		status, stopped := takeStop(th.tid)
		if !stopped || status.StopSignal() == callStop {
			return stopped && th.loadRegs()
		}
		// No mask holds this one back.
		th.owedStop = th.owedStop || status.StopSignal() == unix.SIGSTOP
	}
	return false
}

func (th *thread) signalMask(request uintptr, mask *signalSet) {
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, request, uintptr(th.tid), unsafe.Sizeof(*mask), uintptr(unsafe.Pointer(mask)), 0, 0)
}

func wantsPrivileges(th *thread) bool {
	var file unix.Stat_t
	if unix.Stat(procPath(th.tid, "exe"), &file) != nil || file.Mode&(unix.S_ISUID|unix.S_ISGID) == 0 {
		return false
	}
	status := readProc(th.tid, "status")
	differs := func(key string, id uint32) bool { return !strings.HasPrefix(status.field(key), fmt.Sprint(id, "\t")) }
	return file.Mode&unix.S_ISUID != 0 && differs("Uid", file.Uid) || file.Mode&unix.S_ISGID != 0 && differs("Gid", file.Gid)
}
