package source

import (
	"math"
	"math/bits"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

const callingThread = 0

// Linux has no mask for a process, so the main thread's stands in. That thread
// may be the one that is pinned, so while any is, the answer comes from here.
var pins struct {
	sync.Mutex
	count    int
	unpinned CoreSet
}

func (*monotonic) AllowedCores() CoreSet {
	pins.Lock()
	defer pins.Unlock()
	if pins.count > 0 {
		return pins.unpinned
	}
	cores, _ := affinity(os.Getpid())
	return cores
}

func (*monotonic) Pin(core int) (CoreSet, error) {
	runtime.LockOSThread()
	previous, err := affinity(callingThread)
	if err != nil {
		runtime.UnlockOSThread()
		return previous, err
	}
	pins.Lock()
	pins.count++
	if pins.count == 1 {
		pins.unpinned = previous
	}
	pins.Unlock()
	if err = setAffinity(Cores(core)); err != nil {
		release()
	}
	return previous, err
}

func (*monotonic) Unpin(previous CoreSet) error {
	if err := restore(previous, setAffinity, affinity); err != nil {
		return err
	}
	release()
	return nil
}

// restore asks for every core before it asks for the previous ones. Since Linux
// 6.2 the mask that a thread asked for outlasts changes of its cpuset, so one
// that asked for just the cores it had would never be given more.
func restore(previous CoreSet, set func(CoreSet) error, get func(thread int) (CoreSet, error)) error {
	var all CoreSet
	for i := range all {
		all[i] = math.MaxUint64
	}
	if set(all) == nil {
		if given, err := get(callingThread); err == nil && given == previous {
			return nil
		}
	}
	return set(previous)
}

func release() {
	pins.Lock()
	pins.count--
	pins.Unlock()
	runtime.UnlockOSThread()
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
