package source

import (
	"math/bits"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const callingThread = 0

func (*monotonic) AllowedCores() CoreSet {
	// Linux has no mask for a process. The main thread's is the one it was
	// started with, unless that very thread is pinned just now.
	cores, _ := affinity(os.Getpid())
	return cores
}

func (*monotonic) Pin(core int) (CoreSet, error) {
	runtime.LockOSThread()
	previous, err := affinity(callingThread)
	if err == nil {
		err = setAffinity(Cores(core))
	}
	if err != nil {
		runtime.UnlockOSThread()
	}
	return previous, err
}

func (*monotonic) Unpin(previous CoreSet) error {
	if err := setAffinity(previous); err != nil {
		return err
	}
	runtime.UnlockOSThread()
	return nil
}

func affinity(thread int) (CoreSet, error) {
	var mask unix.CPUSet
	var cores CoreSet
	err := unix.SchedGetaffinity(thread, &mask)
	for i, word := range mask {
		first := i * bits.UintSize
		cores[first/64] |= uint64(word) << (first % 64)
	}
	return cores, err
}

func setAffinity(cores CoreSet) error {
	var mask unix.CPUSet
	for core := range cores.All() {
		mask.Set(core)
	}
	return unix.SchedSetaffinity(callingThread, &mask)
}
