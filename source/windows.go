//go:build windows

package source

import (
	"errors"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// runtimeStep is the most that the interrupt time lags, and so Go's monotonic clock.
// It normally moves every 0.5 to 16 ms, but steps of just over 32 ms have been seen.
func runtimeStep() time.Duration { return 33 * time.Millisecond }

// These are bare addresses because LazyProc.Call allocates. They are looked up at
// import, so that no first read has to wait for another. Every process has
// kernel32 loaded already.
var (
	kernel32      = windows.NewLazySystemDLL("kernel32.dll")
	queryCounter  = kernel32.NewProc("QueryPerformanceCounter").Addr()
	preciseDate   = kernel32.NewProc("GetSystemTimePreciseAsFileTime").Addr()
	countGroups   = kernel32.NewProc("GetActiveProcessorGroupCount").Addr()
	processMask   = kernel32.NewProc("GetProcessAffinityMask").Addr()
	setThreadMask = kernel32.NewProc("SetThreadAffinityMask").Addr()

	frequency = query(kernel32.NewProc("QueryPerformanceFrequency").Addr()) // fixed at boot
)

// query calls a function that stores 64 bits, and cannot fail when given an
// aligned address. Go aligns to only 4 bytes on 386.
func query(function uintptr) uint64 {
	var room [3]uint32
	value := (*uint64)(unsafe.Pointer(&room[uintptr(unsafe.Pointer(&room))/4%2]))
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(value)))
	return *value
}

// interruptTime is in units of 100 ns, in the page that the kernel shares with every
// process (KUSER_SHARED_DATA). The two high words differ while the kernel writes.
var interruptTime = (*struct{ low, high, highAgain atomic.Uint32 })(unsafe.Add(nil, 0x7ffe_0008))

// performance pairs QueryPerformanceCounter with the interrupt time. Both count the
// time that the machine sleeps.
type performance struct{ reason string }

func newOS(reason string) Source { return &performance{reason: reason} }

func (*performance) Counter() uint64         { return query(queryCounter) }
func (*performance) Frequency() uint64       { return frequency }
func (*performance) CPUClock() time.Duration { return processCPU() }

// TickCount does not ask Go's monotonic clock. From Go 1.28 on that is interpolated by
// the performance counter, and would share its faults.
func (*performance) TickCount() uint64 {
	for {
		high := interruptTime.high.Load()
		low := interruptTime.low.Load()
		if interruptTime.highAgain.Load() == high {
			return (uint64(high)<<32 | uint64(low)) * 100
		}
	}
}

// Date is as fine as the counter, where the date of time.Now is as coarse as the tick.
func (*performance) Date() time.Time {
	date := query(preciseDate)
	return time.Unix(0, (&windows.Filetime{LowDateTime: uint32(date), HighDateTime: uint32(date >> 32)}).Nanoseconds())
}

func (p *performance) Traits() Traits {
	return Traits{
		CounterBits: 64, TickBits: 64, TickUnit: time.Nanosecond, TickStep: runtimeStep(),
		Name: "QueryPerformanceCounter against the interrupt time", Reason: p.reason,
	}
}

// AllowedCores covers one processor group, as every affinity mask does.
func (*performance) AllowedCores() CoreSet {
	var process, machine uintptr
	_, _, _ = syscall.SyscallN(processMask, uintptr(windows.CurrentProcess()),
		uintptr(unsafe.Pointer(&process)), uintptr(unsafe.Pointer(&machine)))
	return CoreSet{uint64(process)}
}

var errManyGroups = errors.New("source: threads here span several processor groups, which no affinity mask could restore")

// threadsSpanGroups is true of machines with over 64 cores, from Windows 11 and
// Windows Server 2022 on.
func threadsSpanGroups() bool {
	const server2022 = 20348
	groups, _, _ := syscall.SyscallN(countGroups)
	_, _, build := windows.RtlGetNtVersionNumbers()
	return uint16(groups) > 1 && build >= server2022
}

func (*performance) Pin(core int) (CoreSet, error) {
	if threadsSpanGroups() {
		return CoreSet{}, errManyGroups
	}
	runtime.LockOSThread()
	previous, err := confineThread(Cores(core))
	if err != nil {
		runtime.UnlockOSThread()
	}
	return previous, err
}

func (*performance) Unpin(previous CoreSet) error {
	if _, err := confineThread(previous); err != nil {
		return err
	}
	runtime.UnlockOSThread()
	return nil
}

func confineThread(cores CoreSet) (CoreSet, error) {
	previous, _, errno := syscall.SyscallN(setThreadMask, uintptr(windows.CurrentThread()), uintptr(cores[0]))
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
