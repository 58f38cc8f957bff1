//go:build linux && amd64

package ptrace

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const sealedWarning = "keeps the real clocks: it is unreadable or has made itself undumpable, which only root can see past"

// serveExec prepares a new program, before its first instruction.
func (t *tracer) serveExec(leader *thread) *thread {
	// Whichever thread made the call now has the leader's number.
	if former, err := unix.PtraceGetEventMsg(leader.tid); err == nil {
		t.forget(int(former))
	}
	t.forget(leader.tid)
	th := t.thread(leader.tid)
	if !t.started {
		t.start()
	}
	if len(t.result.Stopped) == 0 || !th.loadRegs() {
		return th
	}
	const codeSegment64 = 0x33
	argc, _ := th.read(th.regs.Rsp)
	switch {
	case th.regs.Cs != codeSegment64 || argc > math.MaxUint32: // the second is x32
		t.escaped(th, "keeps the real clocks: it is a 32-bit program")
	case th.sealed():
		t.escaped(th, sealedWarning)
	default:
		hideVDSO(th, argc)
	}
	if wantsPrivileges(th) {
		t.warn(th, "is set-uid or set-gid: it runs under the faults, but without those privileges")
	}
	return th
}

// start makes this true time 0.
func (t *tracer) start() {
	t.started = true
	if clocks, err := startClocks(t.job.Scenario); err == nil { // as it was before
		t.clocks = clocks
	}
	if t.job.Timeout > 0 {
		t.timeoutAt = t.job.Timeout
	}
	t.review()
}

// hideVDSO strikes it from the auxiliary vector. On a new program's stack, that
// follows the count of arguments, the arguments and the environment.
func hideVDSO(th *thread, argc uint64) {
	const atIgnore, atSysinfoEhdr = 1, 33
	address := th.regs.Rsp + 8*(argc+2)
	for variable := uint64(1); variable != 0; address += 8 {
		variable, _ = th.read(address)
	}
	for key := uint64(1); key != 0; address += 16 {
		if key, _ = th.read(address); key == atSysinfoEhdr {
			th.write(address, atIgnore)
		}
	}
}

func wantsPrivileges(th *thread) bool {
	var file unix.Stat_t
	if unix.Stat(th.procPath("exe"), &file) != nil || file.Mode&(unix.S_ISUID|unix.S_ISGID) == 0 {
		return false
	}
	status := th.proc("status")
	differs := func(key string, id uint32) bool { return !strings.HasPrefix(field(status, key), fmt.Sprint(id, "\t")) }
	return file.Mode&unix.S_ISUID != 0 && differs("Uid", file.Uid) || file.Mode&unix.S_ISGID != 0 && differs("Gid", file.Gid)
}

// escaped warns of a process that the faults do not wholly reach.
func (t *tracer) escaped(th *thread, how string) {
	t.result.Escaped = true
	if t.warn(th, how); t.unheard {
		_ = unix.Kill(th.tid, unix.SIGKILL)
	}
}

func (t *tracer) warn(th *thread, what string) {
	name, err := os.Readlink(th.procPath("exe"))
	if err != nil {
		name = strings.TrimSpace(th.proc("comm"))
	}
	if message := name + " " + what; !slices.Contains(t.result.Warnings, message) {
		t.result.Warnings = append(t.result.Warnings, message)
		t.onWarning(message)
	}
}
