//go:build linux && amd64

package ptrace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The test binary is also the traced program. A probe panics if what it sees is wrong.
var probes = map[string]func(args []string){
	"read": probeReads, "wait": probeWaits, "repeat": probeRepeats, "cancel": probeCancel, "left": probeTimeLeft,
	"unread": probeUnread, "epoll": probeEpoll,
	"bad": probeBadCalls, "family": probeFamily, "spin": probeSpinners,
	"sleeps": probeSleeps, "handled": probeHandled, "alarms": probeAlarms, "transfers": probeTransfers, "day": probeDay, "busy": probeBusy,
	"files": probeFiles, "aging": probeAging, "shared": probeSharedTimerfd, "overrun": probeOverrun, "closed": probeClosedTimerfd,
	"steady": probeSteady, "uring": probeIOURing, "nagle": probeSmallWrites, "connect": probeConnect, "kill": probeKillsAtOnce,
}

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "probe" {
		probes[os.Args[2]](os.Args[3:])
		syscall.Exit(0) // the race detector would linger
	}
	os.Exit(m.Run())
}

func expect(ok bool, format string, args ...any) {
	if !ok {
		panic(fmt.Sprintf(format, args...))
	}
}

func must[T any](v T, err error) T {
	expect(err == nil, "%v", err)
	return v
}

// sys makes a call, again if one of Go's own signals interrupts it.
//
//go:uintptrescapes
func sys(number uintptr, args ...uintptr) (uintptr, error) {
	var a [6]uintptr
	copy(a[:], args)
	for {
		if result, _, errno := unix.Syscall6(number, a[0], a[1], a[2], a[3], a[4], a[5]); errno != unix.EINTR {
			return result, errorOf(errno)
		}
	}
}

func show(id int32) time.Duration {
	var ts unix.Timespec
	expect(unix.ClockGettime(id, &ts) == nil, "clock %d cannot be read", id)
	return time.Duration(ts.Nano())
}

func at(d time.Duration) *unix.Timespec { return new(unix.NsecToTimespec(int64(d))) }

func clockAndTime(args []string) (int32, time.Duration) {
	return int32(must(strconv.Atoi(args[0]))), must(time.ParseDuration(args[1]))
}

// probeReads prints each way of reading a clock, in seconds.
func probeReads([]string) {
	for _, c := range linuxClocks {
		if c.id != unix.CLOCK_REALTIME_ALARM && c.id != unix.CLOCK_BOOTTIME_ALARM { // which need hardware
			fmt.Println(c.suffers, c.id, int64(show(c.id)/time.Second))
		}
	}
	var tv unix.Timeval
	var stored int64
	must(sys(unix.SYS_GETTIMEOFDAY, uintptr(unsafe.Pointer(&tv))))
	returned := must(sys(unix.SYS_TIME, uintptr(unsafe.Pointer(&stored))))
	for i, seconds := range []int64{tv.Sec, stored, int64(returned), time.Now().Unix()} {
		fmt.Println(realtime.suffers, -1-i, seconds)
	}
	var info unix.Sysinfo_t
	must(0, unix.Sysinfo(&info))
	fmt.Println(boottime.suffers, boottime.id, info.Uptime)
}

// A probeTimer is a timerfd or a POSIX timer, for the thread that made it.
type probeTimer struct {
	id, setCall, getCall uintptr
	expiries             func(limit time.Duration) (uint64, error) // waits for some
}

func newTimerfd(clock int32) probeTimer { return timerfdOf(must(unix.TimerfdCreate(int(clock), 0))) }

func timerfdOf(fd int) probeTimer {
	return probeTimer{uintptr(fd), unix.SYS_TIMERFD_SETTIME, unix.SYS_TIMERFD_GETTIME, func(limit time.Duration) (uint64, error) {
		ready := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
		if limit != never && must(sys(unix.SYS_POLL, uintptr(unsafe.Pointer(&ready)), 1, uintptr(limit.Milliseconds()))) == 0 {
			return 0, nil
		}
		var count uint64
		_, err := sys(unix.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(&count)), 8)
		return count, err
	}}
}

func newPOSIXTimer(clock int32) probeTimer {
	const signal = 40
	runtime.LockOSThread()
	set := unix.Sigset_t{Val: [16]uint64{1 << (signal - 1)}}
	must(0, unix.PthreadSigmask(unix.SIG_BLOCK, &set, nil))
	event := [16]int32{2: signal, 3: 4, 4: int32(unix.Gettid())}
	var id int32
	must(sys(unix.SYS_TIMER_CREATE, uintptr(clock), uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&id))))
	return probeTimer{uintptr(id), unix.SYS_TIMER_SETTIME, unix.SYS_TIMER_GETTIME, func(limit time.Duration) (uint64, error) {
		var info [128]byte
		_, err := sys(unix.SYS_RT_SIGTIMEDWAIT, uintptr(unsafe.Pointer(&set)), uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(at(limit))), 8)
		if errors.Is(err, unix.EAGAIN) {
			return 0, nil
		}
		return 1 + uint64(binary.NativeEndian.Uint32(info[20:])), err
	}}
}

var probeTimers = map[string]func(int32) probeTimer{"timerfd": newTimerfd, "POSIX timer": newPOSIXTimer}

func (p probeTimer) set(flags uintptr, first, interval time.Duration) (old unix.ItimerSpec, err error) {
	setting := unix.ItimerSpec{Interval: *at(interval), Value: *at(first)}
	_, err = sys(p.setCall, p.id, flags, uintptr(unsafe.Pointer(&setting)), uintptr(unsafe.Pointer(&old)))
	return old, err
}

// waysToWait each return nil or ETIMEDOUT once the deadline has come.
func waysToWait(clock int32) map[string]func(*unix.Timespec) error {
	ways := map[string]func(*unix.Timespec) error{"clock_nanosleep": func(deadline *unix.Timespec) error {
		_, err := sys(unix.SYS_CLOCK_NANOSLEEP, uintptr(clock), unix.TIMER_ABSTIME, uintptr(unsafe.Pointer(deadline)))
		return err
	}}
	for name, create := range probeTimers {
		if clock != unix.CLOCK_TAI || name != "timerfd" {
			ways[name] = func(deadline *unix.Timespec) error {
				timer := create(clock)
				must(timer.set(unix.TIMER_ABSTIME, time.Duration(deadline.Nano()), 0))
				_, err := timer.expiries(never)
				return err
			}
		}
	}
	if clock != unix.CLOCK_REALTIME && clock != unix.CLOCK_MONOTONIC {
		return ways
	}
	const private, anyBit, size32 = 128, 0xffffffff, 2
	futex := func(operation uintptr, value int) func(*unix.Timespec) error {
		return func(deadline *unix.Timespec) error {
			word, other := uint32(value), uint32(0)
			_, err := sys(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&word)), operation|private, 0, uintptr(unsafe.Pointer(deadline)), uintptr(unsafe.Pointer(&other)), anyBit)
			return err
		}
	}
	owner := make(chan int)
	go func() {
		runtime.LockOSThread()
		owner <- unix.Gettid()
		select {}
	}()
	ownerTid, flag := <-owner, uintptr(0)
	if clock == unix.CLOCK_REALTIME {
		flag, ways["FUTEX_LOCK_PI"] = futexClockRealtime, futex(futexLockPI, ownerTid)
		ways["mq_timedreceive"] = func(deadline *unix.Timespec) error {
			name, attributes := must(unix.BytePtrFromString(fmt.Sprint("tickproof-test-", os.Getpid()))), [8]int64{1: 1, 2: 1}
			queue, err := sys(unix.SYS_MQ_OPEN, uintptr(unsafe.Pointer(name)), unix.O_CREAT|unix.O_EXCL|unix.O_RDWR, 0o600, uintptr(unsafe.Pointer(&attributes)))
			if err == nil {
				must(sys(unix.SYS_MQ_UNLINK, uintptr(unsafe.Pointer(name))))
				_, err = sys(unix.SYS_MQ_TIMEDRECEIVE, queue, uintptr(unsafe.Pointer(name)), 1, 0, uintptr(unsafe.Pointer(deadline)))
			}
			return err
		}
	}
	ways["FUTEX_WAIT_BITSET"], ways["FUTEX_WAIT_REQUEUE_PI"] = futex(futexWaitBitset|flag, 0), futex(futexWaitRequeuePI|flag, 0)
	ways["FUTEX_LOCK_PI2"] = futex(futexLockPI2|flag, ownerTid)
	ways["futex_wait"] = func(deadline *unix.Timespec) error {
		_, err := sys(unix.SYS_FUTEX_WAIT, uintptr(unsafe.Pointer(new(uint32))), 0, anyBit, size32|private, uintptr(unsafe.Pointer(deadline)), uintptr(clock))
		return err
	}
	ways["futex_waitv"] = func(deadline *unix.Timespec) error {
		waiter := struct {
			value    uint64
			word     *uint32
			flags, _ uint32
		}{word: new(uint32), flags: size32 | private}
		_, err := sys(unix.SYS_FUTEX_WAITV, uintptr(unsafe.Pointer(&waiter)), 1, 0, uintptr(unsafe.Pointer(deadline)), uintptr(clock))
		return err
	}
	return ways
}

// probeWaits waits for a deadline in every way at once. Given a third argument, it
// also reads the clock until then, which sets off a leap that is placed by read.
func probeWaits(args []string) {
	clock, deadline := clockAndTime(args)
	var waits sync.WaitGroup
	for name, wait := range waysToWait(clock) {
		waits.Go(func() {
			ts := at(deadline)
			err := wait(ts)
			if errors.Is(err, unix.ENOSYS) { // an older kernel
				return
			}
			expect(err == nil || errors.Is(err, unix.ETIMEDOUT), "%s: %v", name, err)
			expect(show(clock) >= deadline, "%s ended %v early", name, deadline-show(clock))
			expect(*ts == *at(deadline), "%s: the deadline was overwritten", name)
		})
	}
	if len(args) > 2 {
		for time.Sleep(100 * time.Millisecond); show(clock) < deadline; {
			continue
		}
	}
	waits.Wait()
}

// probeRepeats has timers repeat through a jump, of more than a minute.
func probeRepeats(args []string) {
	const interval = 10 * time.Millisecond
	clock, origin := clockAndTime(args)
	var timers sync.WaitGroup
	for name, create := range probeTimers {
		timers.Go(func() {
			runtime.LockOSThread()
			timer, first := create(clock), origin+interval
			must(timer.set(unix.TIMER_ABSTIME, first, interval))
			due := func() uint64 { return uint64((show(clock)-first)/interval) + 1 }
			var count uint64
			for (show(clock) - origin).Abs() < time.Minute {
				count += must(timer.expiries(interval))
			}
			if show(clock) < origin {
				time.Sleep(5 * interval)
				must(timer.expiries(0))
				expect(must(timer.expiries(10*interval)) == 0, "%s goes on, though its next deadline is an hour away", name)
				return
			}
			for wanted := due(); count < wanted; {
				count += must(timer.expiries(never))
			}
			expect(count <= due(), "%s expired %d times, not %d", name, count, due())
		})
	}
	timers.Wait()
}

// probeUnread leaves a timerfd's expiries unread until the clock has stepped back.
func probeUnread([]string) {
	timer, start := newTimerfd(unix.CLOCK_REALTIME), show(unix.CLOCK_REALTIME)
	must(timer.set(unix.TIMER_ABSTIME, start, 10*time.Millisecond))
	for time.Sleep(100 * time.Millisecond); show(unix.CLOCK_REALTIME) >= start; {
		continue
	}
	time.Sleep(20 * time.Millisecond)
	count := must(timer.expiries(0))
	expect(count >= 10, "only %d expiries are left", count)
}

// probeEpoll is in a call that any stop would end, while its timer meets steps.
func probeEpoll([]string) {
	runtime.LockOSThread()
	must(0, unix.PthreadSigmask(unix.SIG_BLOCK, &unix.Sigset_t{Val: [16]uint64{^uint64(0)}}, nil))
	timer, poller := newTimerfd(unix.CLOCK_REALTIME), must(unix.EpollCreate1(0))
	must(0, unix.EpollCtl(poller, unix.EPOLL_CTL_ADD, int(timer.id), &unix.EpollEvent{Events: unix.EPOLLIN}))
	must(timer.set(unix.TIMER_ABSTIME, show(unix.CLOCK_REALTIME)+150*time.Minute, time.Minute))
	must(unix.EpollWait(poller, make([]unix.EpollEvent, 1), -1))
}

// probeCancel waits to hear of a step, and then for a deadline an hour after the origin.
func probeCancel(args []string) {
	clock, origin := clockAndTime(args)
	timer := newTimerfd(clock)
	must(timer.set(unix.TFD_TIMER_ABSTIME|unix.TFD_TIMER_CANCEL_ON_SET, origin+time.Hour, 0))
	var reader sync.WaitGroup
	reader.Go(func() {
		_, err := timer.expiries(never)
		expect(errors.Is(err, unix.ECANCELED), "the read gave %v", err)
	})
	for time.Sleep(50 * time.Millisecond); show(clock) >= origin; {
		continue
	}
	reader.Wait()
	expect(must(timer.expiries(50*time.Millisecond)) == 0, "it was told twice")
	must(timer.set(unix.TFD_TIMER_ABSTIME|unix.TFD_TIMER_CANCEL_ON_SET, show(clock)+time.Millisecond, 0))
	expect(must(timer.expiries(never)) == 1, "a plain expiry was lost")
}

// probeTimeLeft asks after a timer that is set an hour ahead.
func probeTimeLeft([]string) {
	for name, create := range probeTimers {
		timer := create(unix.CLOCK_REALTIME)
		must(timer.set(unix.TIMER_ABSTIME, show(unix.CLOCK_REALTIME)+time.Hour, 0))
		var left, none unix.ItimerSpec
		must(sys(timer.getCall, timer.id, uintptr(unsafe.Pointer(&left))))
		for _, s := range []unix.ItimerSpec{left, must(timer.set(0, 0, 0))} {
			expect(s.Value.Sec > 3000 && s.Value.Sec < 3600, "%s has %d s left", name, s.Value.Sec)
		}
		must(sys(timer.getCall, timer.id, uintptr(unsafe.Pointer(&left))))
		expect(left == none, "%s is still set", name)
	}
}

func probeBadCalls([]string) {
	_, err := sys(unix.SYS_CLOCK_GETTIME, unix.CLOCK_REALTIME, 8)
	expect(errors.Is(err, unix.EFAULT), "a bad pointer gave %v", err)
	for name, wait := range waysToWait(unix.CLOCK_REALTIME) {
		if probeTimers[name] == nil {
			err := wait(&unix.Timespec{Sec: 1, Nsec: 1e9})
			expect(errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOSYS), "%s gave %v for a bad deadline", name, err)
		}
	}
	timer := newTimerfd(unix.CLOCK_REALTIME)
	setting := unix.ItimerSpec{Value: unix.Timespec{Sec: 1<<63 - 1}}
	must(0, unix.TimerfdSettime(int(timer.id), unix.TFD_TIMER_ABSTIME, &setting, nil))
	expect(must(timer.expiries(20*time.Millisecond)) == 0, "the end of time has come")
}

// probeFamily prints the year in a child made by vfork, and after an exec by a second thread.
func probeFamily(args []string) {
	if len(args) > 0 {
		fmt.Println(args[0], time.Now().UTC().Year())
		return
	}
	fmt.Print(string(must(exec.Command(os.Args[0], "probe", "family", "child").Output())))
	for range 2 { // one may land on the first thread
		go func() {
			if runtime.LockOSThread(); unix.Gettid() != os.Getpid() {
				panic(syscall.Exec(os.Args[0], []string{os.Args[0], "probe", "family", "exec"}, nil))
			}
			select {}
		}()
	}
	time.Sleep(time.Hour)
}

// probeSpinners ends only if each of many threads gets its turn.
func probeSpinners([]string) {
	const threads = 8
	var turns sync.WaitGroup
	turns.Add(threads)
	for range threads {
		go func() {
			for reads := 0; ; reads++ {
				if show(unix.CLOCK_REALTIME); reads == 100 {
					turns.Done()
				}
			}
		}()
	}
	turns.Wait()
}
