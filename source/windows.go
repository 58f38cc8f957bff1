//go:build windows

package source

import (
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// runtimeStep is the most that the tick and Go's own clock lag. They normally
// move every 10 to 16 ms, but 32 ms has been seen, and the tick is then rounded
// down to milliseconds.
const runtimeStep = 33 * time.Millisecond

// kernel32 holds bare addresses because LazyProc.Call allocates.
var kernel32 struct {
	once                                      sync.Once
	counter, tick, processMask, setThreadMask uintptr
	frequency                                 uint64 // fixed at boot
}

func loadKernel32() {
	dll := windows.NewLazySystemDLL("kernel32.dll")
	kernel32.counter = dll.NewProc("QueryPerformanceCounter").Addr()
	kernel32.tick = dll.NewProc("GetTickCount64").Addr()
	kernel32.processMask = dll.NewProc("GetProcessAffinityMask").Addr()
	kernel32.setThreadMask = dll.NewProc("SetThreadAffinityMask").Addr()
	kernel32.frequency = query(dll.NewProc("QueryPerformanceFrequency").Addr())
}

// query calls one of the two QueryPerformance functions, which cannot fail
// when given an aligned address. Go aligns to only 4 bytes on 386.
func query(function uintptr) uint64 {
	var room [3]uint32
	value := (*uint64)(unsafe.Pointer(&room[uintptr(unsafe.Pointer(&room))/4%2]))
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(value)))
	return *value
}

// performance pairs QueryPerformanceCounter with GetTickCount64. Both count
// the time that the machine sleeps.
type performance struct{ reason string }

func newOS(reason string) Source {
	kernel32.once.Do(loadKernel32)
	return &performance{reason}
}

func (*performance) Counter() uint64         { return query(kernel32.counter) }
func (*performance) Frequency() uint64       { return kernel32.frequency }
func (*performance) CPUClock() time.Duration { return processCPU() }

func (*performance) TickCount() uint64 {
	low, high, _ := syscall.SyscallN(kernel32.tick)
	if unsafe.Sizeof(low) == 4 {
		return uint64(high)<<32 | uint64(low)
	}
	return uint64(low)
}

func (p *performance) Traits() Traits {
	return Traits{
		CounterBits: 64, TickBits: 64, TickUnit: time.Millisecond, TickStep: runtimeStep,
		Name: "QueryPerformanceCounter against GetTickCount64", Reason: p.reason,
	}
}

// AllowedCores covers one processor group, as every affinity mask does.
func (*performance) AllowedCores() CoreSet {
	var process, machine uintptr
	_, _, _ = syscall.SyscallN(kernel32.processMask, uintptr(windows.CurrentProcess()),
		uintptr(unsafe.Pointer(&process)), uintptr(unsafe.Pointer(&machine)))
	return CoreSet{uint64(process)}
}

func (*performance) Pin(core int) (CoreSet, error) {
	runtime.LockOSThread()
	previous, err := setThreadMask(Cores(core))
	if err != nil {
		runtime.UnlockOSThread()
	}
	return previous, err
}

func (*performance) Unpin(previous CoreSet) error {
	if _, err := setThreadMask(previous); err != nil {
		return err
	}
	runtime.UnlockOSThread()
	return nil
}

func setThreadMask(cores CoreSet) (CoreSet, error) {
	previous, _, errno := syscall.SyscallN(kernel32.setThreadMask, uintptr(windows.CurrentThread()), uintptr(cores[0]))
	if previous == 0 {
		return CoreSet{}, errno
	}
	return CoreSet{uint64(previous)}, nil
}

func processCPU() time.Duration {
	var created, exited, kernel, user windows.Filetime
	if windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) != nil {
		return 0
	}
	return length(kernel) + length(user)
}

// length reads a Filetime as a duration. Its Nanoseconds method would take it
// for a date, and subtract the years from 1601 to 1970.
func length(t windows.Filetime) time.Duration {
	return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100
}
