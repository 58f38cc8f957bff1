//go:build linux && amd64

package ptrace

import (
	"os/signal"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/inherited"
)

// A sigaction is the kernel's struct of that name.
type sigaction struct{ handler, flags, restorer, mask uint64 }

func (a *sigaction) get(signal unix.Signal) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(a)), unsafe.Sizeof(a.mask), 0, 0)
	return errorOf(errno)
}

func (a *sigaction) set(signal unix.Signal) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(a)), 0, unsafe.Sizeof(a.mask), 0, 0)
	return errorOf(errno)
}

type signalSet uint64

func setOf(signals ...unix.Signal) (set signalSet) {
	for _, signal := range signals {
		set |= 1 << (signal - 1)
	}
	return set
}

func (s signalSet) has(signal unix.Signal) bool { return s&setOf(signal) != 0 }

// ignore has the signals ignored, which lasts through an exec.
func (s signalSet) ignore() {
	for number := unix.Signal(1); number <= 64; number++ {
		if s.has(number) {
			signal.Ignore(number)
		}
	}
}

func ignoredAtStart() signalSet { return signalSet(inherited.IgnoredSignals) }
