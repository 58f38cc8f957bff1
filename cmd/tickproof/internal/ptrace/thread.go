//go:build linux && amd64

package ptrace

import (
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/arith"
)

// What an interrupted system call returns inside the kernel.
const (
	errRestartUnlessHandled unix.Errno = 514 // ERESTARTNOHAND
	errRestartFromNotes     unix.Errno = 516 // ERESTART_RESTARTBLOCK
)

// A thread is one traced task. It can be killed at any instant, even while it is
// stopped. Requests then fail, and are let fail: its death will be reported next.
type thread struct {
	tid, cachedPid int
	regs           unix.PtraceRegs // at this stop

	onReturn func() // is called when the system call under way has ended
	wait     *wait

	errands []func() // see errand.go
	loan    *loan
	held    bool // at a call, until another's loan ends
}

func (th *thread) request(request int, signal unix.Signal) {
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(th.tid), 0, uintptr(signal), 0, 0)
}

// interrupt brings the thread to a stop, out of any call that it is blocked in.
func (th *thread) interrupt() { th.request(unix.PTRACE_INTERRUPT, 0) }

func (th *thread) resume(signal unix.Signal) {
	if len(th.errands) > 0 && th.loan == nil {
		th.interrupt() // any other stop uses up an interrupt
	}
	if th.onReturn != nil {
		th.request(unix.PTRACE_SYSCALL, signal)
	} else {
		th.request(unix.PTRACE_CONT, signal)
	}
}

func (th *thread) loadRegs() bool { return unix.PtraceGetRegs(th.tid, &th.regs) == nil }

func (th *thread) storeRegs() { _ = unix.PtraceSetRegs(th.tid, &th.regs) }

func (th *thread) arg(n int) *uint64 {
	r := &th.regs
	return [...]*uint64{&r.Rdi, &r.Rsi, &r.Rdx, &r.R10, &r.R8, &r.R9}[n]
}

const noCall = ^uint64(0)

// answer gives a system call its result, and keeps it from the kernel.
func (th *thread) answer(result uint64) {
	th.regs.Orig_rax, th.regs.Rax = noCall, result
	th.storeRegs()
}

func (th *thread) failedWith(errno unix.Errno) bool { return th.regs.Rax == -uint64(errno) }

// fail changes the result of a call that has ended. It is for onReturn.
func (th *thread) fail(errno unix.Errno) { th.regs.Rax = -uint64(errno) }

// substitute points an argument at other words, until the call returns.
func (th *thread) substitute(arg int, words []uint64, onReturn func()) {
	original := *th.arg(arg)
	*th.arg(arg) = th.scratch(words...)
	th.storeRegs()
	th.onReturn = func() {
		*th.arg(arg) = original
		onReturn()
	}
}

// scratchAddress is on the thread's stack, beyond the part that a function may use unannounced.
func (th *thread) scratchAddress(words int) uint64 {
	const redZone = 128
	return (th.regs.Rsp - redZone - 8*uint64(words)) &^ 7
}

func (th *thread) scratch(words ...uint64) (address uint64) {
	address = th.scratchAddress(len(words))
	th.write(address, words...)
	return address
}

func (th *thread) read(address uint64) (word uint64, ok bool) {
	var data [8]byte
	_, err := unix.PtracePeekData(th.tid, uintptr(address), data[:])
	return binary.NativeEndian.Uint64(data[:]), err == nil
}

func (th *thread) write(address uint64, words ...uint64) (ok bool) {
	for i, word := range words {
		_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_POKEDATA, uintptr(th.tid), uintptr(address)+8*uintptr(i), uintptr(word), 0, 0)
		if errno != 0 {
			return false
		}
	}
	return true
}

// sealed reports whether the kernel keeps the tracer out of the thread's memory.
func (th *thread) sealed() bool {
	_, readable := th.read(th.regs.Rsp)
	return !readable && th.loadRegs()
}

// readTime reads a struct timespec. One that is not valid is for the kernel to refuse.
func (th *thread) readTime(address uint64) (d time.Duration, valid bool) {
	seconds, ok := th.read(address)
	nanoseconds, ok2 := th.read(address + 8)
	return arith.Add(arith.Times(seconds, time.Second), time.Duration(nanoseconds)), ok && ok2 && int64(seconds) >= 0 && nanoseconds < 1e9
}

func timespec(d time.Duration) []uint64 {
	return []uint64{uint64(d / time.Second), uint64(d % time.Second)}
}

func (th *thread) pid() int {
	if th.cachedPid == 0 {
		th.cachedPid, _ = number(th.proc("status"), "Tgid")
	}
	return th.cachedPid
}

func (th *thread) procPath(name string) string { return fmt.Sprintf("/proc/%d/%s", th.tid, name) }

// proc returns one of the thread's files under /proc, or nothing.
func (th *thread) proc(name string) string {
	data, _ := os.ReadFile(th.procPath(name))
	return string(data)
}

// field returns the value on the first line "key: value" of such a file.
func field(file, key string) string {
	_, rest, _ := strings.Cut("\n"+file, "\n"+key+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func number(file, key string) (n int, ok bool) {
	n, err := strconv.Atoi(field(file, key))
	return n, err == nil
}
