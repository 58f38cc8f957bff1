//go:build linux && amd64

package ptrace

import (
	"cmp"
	"fmt"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/goruntime"
)

// An alarm wakes the tracer's thread from its wait for the program. Nothing but a
// signal can, and no other thread may make ptrace requests in its place.
type alarm struct {
	id int32
	at time.Duration // when it is set to ring, by CLOCK_MONOTONIC; 0 if that is not known
}

// alarmSignal is a real-time signal, which Go handles by doing nothing.
const alarmSignal = 63

// interruptWaits clears the SA_RESTART that Go puts on every handler.
var interruptWaits = sync.OnceValue(func() error {
	const saRestart = 0x10000000
	var action sigaction
	if err := action.get(alarmSignal); err != nil {
		return err
	}
	action.flags &^= saRestart
	return action.set(alarmSignal)
})

// newAlarm returns an alarm for the calling thread.
func newAlarm() (*alarm, error) {
	event := struct {
		_                   uint64
		signal, notify, tid int32
		_                   [44]byte
	}{signal: alarmSignal, notify: sigevThreadID, tid: int32(unix.Gettid())}
	a := &alarm{}
	_, _, errno := unix.RawSyscall(unix.SYS_TIMER_CREATE, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&a.id)))
	unblock := unix.Sigset_t{Val: [16]uint64{1 << (alarmSignal - 1)}}
	if err := cmp.Or(errorOf(errno), interruptWaits(), unix.PthreadSigmask(unix.SIG_UNBLOCK, &unblock, nil)); err != nil {
		return nil, fmt.Errorf("cannot make the tracer's timer: %w", err)
	}
	return a, nil
}

// ringAt makes it ring by a time. It may ring earlier, since that saves most calls.
func (a *alarm) ringAt(at time.Duration) {
	if a.at == 0 || at < a.at || a.at <= time.Duration(goruntime.Nanos()) {
		a.at = at
		a.set(at)
	}
}

// ringNow is for any goroutine.
func (a *alarm) ringNow() { a.set(time.Duration(goruntime.Nanos())) }

// rang is for a wait that was interrupted, perhaps by ringNow.
func (a *alarm) rang() { a.at = 0 }

// set has it go on ringing until it is set again, since a signal that comes just
// before a wait does not end it.
func (a *alarm) set(at time.Duration) {
	s := settingOf(max(1, at), 200*time.Microsecond, time.Nanosecond)
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMER_SETTIME, uintptr(a.id), unix.TIMER_ABSTIME, uintptr(unsafe.Pointer(&s)), 0, 0, 0)
}

func (a *alarm) close() {
	if a != nil {
		_, _, _ = unix.RawSyscall(unix.SYS_TIMER_DELETE, uintptr(a.id), 0, 0)
	}
}
