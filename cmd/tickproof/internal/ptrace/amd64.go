//go:build linux && amd64

package ptrace

import (
	"encoding/binary"
	"slices"

	"golang.org/x/sys/unix"
)

// This file and the assembly beside it hold all that names a register or an instruction.

var errPlatform error

const auditArch = unix.AUDIT_ARCH_X86_64

// registers are a stopped thread's.
type registers struct{ raw unix.PtraceRegs }

// noCall is the number of the system call of a thread that is in none.
const noCall = ^uint64(0)

func (r *registers) call() uint64          { return r.raw.Orig_rax }
func (r *registers) setCall(number uint64) { r.raw.Orig_rax = number }

func (r *registers) arg(n int) uint64           { return *r.argument(n) }
func (r *registers) setArg(n int, value uint64) { *r.argument(n) = value }

// fd returns the first argument, as a descriptor.
func (r *registers) fd() int { return int(int32(r.arg(0))) }

func (r *registers) argument(n int) *uint64 {
	return [...]*uint64{&r.raw.Rdi, &r.raw.Rsi, &r.raw.Rdx, &r.raw.R10, &r.raw.R8, &r.raw.R9}[n]
}

func (r *registers) args() (args [6]uint64) {
	for n := range args {
		args[n] = r.arg(n)
	}
	return args
}

// result is negative for an error.
func (r *registers) result() int64          { return int64(r.raw.Rax) }
func (r *registers) setResult(result int64) { r.raw.Rax = uint64(result) }

func (r *registers) failedWith(errno unix.Errno) bool { return r.result() == -int64(errno) }
func (r *registers) fail(errno unix.Errno)            { r.setResult(-int64(errno)) }

func (r *registers) is64Bit() bool { return r.raw.Cs == 0x33 }

var syscallInstruction = []byte{0x0f, 0x05}

// site returns the address of the instruction that made the present call.
func (r *registers) site() uint64 { return r.raw.Rip - uint64(len(syscallInstruction)) }

// samePlace reports whether two stops can be of one call, before and after a restart.
func (r *registers) samePlace(other *registers) bool {
	return r.raw.Rip == other.raw.Rip && r.raw.Rsp == other.raw.Rsp && r.args() == other.args()
}

// prepare makes the thread's next instruction a system call, by the one at site.
func (r *registers) prepare(site, number uint64, args ...uint64) {
	r.raw.Rip, r.raw.Rax, r.raw.Orig_rax = site, number, noCall
	for n, value := range args {
		r.setArg(n, value)
	}
}

// spareStack returns room on the stack, beyond the part that a function may use unannounced.
func (r *registers) spareStack(size uint64) (address uint64) {
	const redZone = 128
	return (r.raw.Rsp - redZone - size) &^ 7
}

// routineCode is the start of the routine in this program's own text.
func routineCode() *[routineSize]byte

// The functions that the routine stands in for.
const (
	asClockGettime = iota
	asGettimeofday
	asTime
)

// jumpToRoutine returns the code for one of the vDSO's symbols.
func jumpToRoutine(as uint32, routine, kernelClockGettime uint64) []byte {
	le := binary.LittleEndian
	return slices.Concat(
		le.AppendUint64([]byte{0x48, 0xb8}, kernelClockGettime), // mov rax, ...
		le.AppendUint32([]byte{0x41, 0xba}, as),                 // mov r10d, ...
		le.AppendUint64([]byte{0x49, 0xbb}, routine),            // mov r11, ...
		[]byte{0x41, 0xff, 0xe3},                                // jmp r11
	)
}

// makeCall returns the code for such a symbol in a process that lacks the routine.
func makeCall(number uint32) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte{0xb8}, number), syscallInstruction, []byte{0xc3}) // mov eax, ...; syscall; ret
}
