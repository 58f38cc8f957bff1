//go:build linux && amd64

package ptrace

import (
	"errors"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/source"
)

// probeSharedTimerfd uses timerfds through descriptors other than those that set them.
func probeSharedTimerfd([]string) {
	through := func(timer probeTimer) probeTimer {
		other := timerfdOf(must(unix.Dup(int(timer.id))))
		must(0, unix.Close(int(timer.id)))
		return other
	}
	start := show(unix.CLOCK_REALTIME)
	cancels, ticks := newTimerfd(unix.CLOCK_REALTIME), newTimerfd(unix.CLOCK_REALTIME)
	must(cancels.set(unix.TFD_TIMER_ABSTIME|unix.TFD_TIMER_CANCEL_ON_SET, start+1000*time.Hour, 0))
	must(ticks.set(unix.TFD_TIMER_ABSTIME, start, time.Millisecond))
	cancels, ticks = through(cancels), through(ticks)
	for range 3 {
		must(ticks.expiries(never))
	}
	old := must(ticks.set(0, 0, 0))
	expect(old.Interval == *at(time.Millisecond), "the timer's interval was %v", old.Interval)

	for show(unix.CLOCK_REALTIME) < start+time.Hour {
		continue
	}
	_, err := unix.Readv(int(cancels.id), [][]byte{make([]byte, 8)})
	expect(errors.Is(err, unix.ECANCELED), "the read gave %v", err)
	expect(must(ticks.expiries(20*time.Millisecond)) == 0, "a disarmed timer has expired")
}

func TestATimerfdIsTheSameUnderAnyDescriptor(t *testing.T) {
	probe(t, under(t, source.Machine{}, "leap clock=wall read=500 by=1h"), "shared")
}

// probeClosedTimerfd closes a timer that is in an epoll set, which takes it out.
func probeClosedTimerfd([]string) {
	timer, poller := newTimerfd(unix.CLOCK_MONOTONIC), must(unix.EpollCreate1(0))
	must(0, unix.EpollCtl(poller, unix.EPOLL_CTL_ADD, int(timer.id), &unix.EpollEvent{Events: unix.EPOLLIN}))
	must(timer.set(0, time.Minute, 0))
	must(0, unix.Close(int(timer.id)))
	next := newTimerfd(unix.CLOCK_MONOTONIC) // under the same number
	events := must(sys(unix.SYS_EPOLL_WAIT, uintptr(poller), uintptr(unsafe.Pointer(new(unix.EpollEvent))), 1, 120_000))
	expect(events == 0 && must(next.expiries(0)) == 0, "a closed timer has expired")
}

func TestAClosedTimerfdIsGone(t *testing.T) {
	probeJob(t, Job{Options: Options{SkipIdle: true}}, "closed")
}

// probeOverrun leaves the signals of two timers, which share one number, blocked through a step back.
func probeOverrun([]string) {
	first, second := newPOSIXTimer(unix.CLOCK_REALTIME), newPOSIXTimer(unix.CLOCK_REALTIME)
	start := show(unix.CLOCK_REALTIME)
	must(first.set(unix.TIMER_ABSTIME, start+time.Minute, time.Minute))
	must(second.set(unix.TIMER_ABSTIME, start+90*time.Second, 0))
	time.Sleep(20 * time.Minute)
	counts := [3]uint64{must(first.expiries(0)), must(first.expiries(time.Second)), must(first.expiries(time.Second))}
	expect(counts == [3]uint64{10, 1, 0}, "the signals told of %v expiries", counts)
	overrun := must(sys(unix.SYS_TIMER_GETOVERRUN, first.id))
	expect(overrun == 9, "timer_getoverrun gave %d", overrun)
}

func TestABlockedSignalIsKeptWithItsOverrun(t *testing.T) {
	probeJob(t, Job{Scenario: under(t, source.Machine{}, "leap clock=wall at=10m30s by=-1h"), Options: Options{SkipIdle: true}}, "overrun")
}
