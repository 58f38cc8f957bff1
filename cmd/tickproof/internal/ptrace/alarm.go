//go:build linux && amd64

package ptrace

import (
	"cmp"
	"fmt"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An alarm wakes the tracer's thread from its wait for the program. Nothing but a
// signal can, and no other thread may make ptrace requests in its place.
type alarm struct{ id int32 }

// alarmSignal is a real-time signal, which Go handles by doing nothing.
const alarmSignal = 63

// interruptWaits clears the SA_RESTART that Go puts on every handler.
var interruptWaits = sync.OnceValue(func() error {
	const saRestart = 0x10000000
	var action struct{ handler, flags, restorer, mask uint64 }
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, alarmSignal, 0, uintptr(unsafe.Pointer(&action)), 8, 0, 0)
	if action.flags &^= saRestart; errno == 0 {
		_, _, errno = unix.RawSyscall6(unix.SYS_RT_SIGACTION, alarmSignal, uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
	}
	return errorOf(errno)
})

// newAlarm returns an alarm for the calling thread.
func newAlarm() (alarm, error) {
	const sigevThreadID = 4
	event := struct {
		_                   uint64
		signal, notify, tid int32
		_                   [44]byte
	}{signal: alarmSignal, notify: sigevThreadID, tid: int32(unix.Gettid())}
	var a alarm
	_, _, errno := unix.RawSyscall(unix.SYS_TIMER_CREATE, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&a.id)))
	unblock := unix.Sigset_t{Val: [16]uint64{1 << (alarmSignal - 1)}}
	if err := cmp.Or(errorOf(errno), interruptWaits(), unix.PthreadSigmask(unix.SIG_UNBLOCK, &unblock, nil)); err != nil {
		return a, fmt.Errorf("cannot make the tracer's timer: %w", err)
	}
	return a, nil
}

// ringIn goes on ringing until it is called again, since a signal that comes just
// before a wait does not end it.
func (a alarm) ringIn(d time.Duration) {
	setting := itimerspec(time.Millisecond, max(1, d))
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMER_SETTIME, uintptr(a.id), 0, uintptr(unsafe.Pointer(&setting[0])), 0, 0, 0)
}

func (a alarm) close() { _, _, _ = unix.RawSyscall(unix.SYS_TIMER_DELETE, uintptr(a.id), 0, 0) }

func errorOf(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
