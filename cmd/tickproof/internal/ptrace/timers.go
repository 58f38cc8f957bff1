//go:build linux && amd64

package ptrace

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

// A timerKey names a timerfd or a POSIX timer.
type timerKey struct {
	pid  int
	id   int32
	isFD bool
}

// A timer has been set to a deadline on a faulted clock. The kernel runs it, on
// real time. One that expires once is seldom touched again; one that repeats is
// set anew, by an errand, whenever its clock jumps or changes pace.
type timer struct {
	timerKey
	clock          linuxClock
	flags          uint64
	armed          bool
	next, interval time.Duration // on the faulty clock

	expires, period, review time.Duration // in real time

	setter *thread
	site   uint64  // where it was set from
	agent  *thread // that has been sent to set it anew

	told, sleptWhenTold time.Duration // the program knows of the steps up to this true time
}

func keyOfCall(th *thread) timerKey {
	posix := slices.Contains([]uint64{unix.SYS_TIMER_SETTIME, unix.SYS_TIMER_GETTIME, unix.SYS_TIMER_DELETE}, th.regs.Orig_rax)
	return timerKey{th.pid(), int32(*th.arg(0)), !posix}
}

// info returns what the kernel says of the timer.
func (key timerKey) info(th *thread) string {
	if key.isFD {
		return th.proc(fmt.Sprint("fdinfo/", key.id))
	}
	_, info, _ := strings.Cut("\n"+strings.ReplaceAll(th.proc("timers"), "ClockID", "clockid"), fmt.Sprintf("\nID: %d\n", key.id))
	return info
}

// stillSet sees through a timerfd that was closed, and whose number may be in use again.
func (tm *timer) stillSet(th *thread) bool {
	flags, _ := number(tm.info(th), "settime flags")
	return !tm.isFD || uint64(flags) == tm.flags
}

// setTimer serves timerfd_settime and timer_settime, whose arguments are alike.
func (t *tracer) setTimer(th *thread) {
	key := keyOfCall(th)
	old := t.timers[key]
	if old != nil && old.agent != nil && old.agent.loan != nil {
		old.agent.loan.held = append(old.agent.loan.held, th) // or the errand would undo this call
		th.held = true
		return
	}
	delete(t.timers, key)
	reportOld := t.reporter(th, old, *th.arg(3))
	tm := t.newTimer(th, key)
	if tm == nil {
		if old != nil {
			th.onReturn = reportOld
		}
		return
	}
	planned, cancelled := t.clocks.Timeline, tm.cancels() && old != nil && t.cancelled(old) && old.stillSet(th)
	th.substitute(2, t.plan(tm, 0), func() {
		if th.regs.Rax != 0 {
			return
		}
		if t.timers[key] = tm; t.clocks.Timeline != planned {
			tm.review = 0
		}
		t.remind(tm.review)
		if reportOld(); cancelled {
			th.fail(unix.ECANCELED) // and yet it is set, as timerfd_create(2) says
		}
		if tm.cancels() {
			t.watchReads(th, tm)
		}
	})
}

// newTimer returns nil for a setting that the kernel can be left to follow, or to refuse.
func (t *tracer) newTimer(th *thread, key timerKey) *timer {
	flags := uint64(uint32(*th.arg(1)))
	if flags&unix.TIMER_ABSTIME == 0 {
		return nil
	}
	interval, valid := th.readTime(*th.arg(2))
	next, valid2 := th.readTime(*th.arg(2) + 16)
	id, known := number(key.info(th), "clockid")
	if _, err := os.Stat(th.procPath("timers")); !known && !key.isFD && err != nil {
		t.escaped(th, "has POSIX timers, whose clocks this kernel does not tell; they go by the real ones")
	}
	i := slices.IndexFunc(linuxClocks, func(c linuxClock) bool { return int(c.id) == id && slices.Contains(t.result.Stopped, c.suffers) })
	if !valid || !valid2 || !known || i < 0 {
		return nil
	}
	return &timer{
		timerKey: key, clock: linuxClocks[i], flags: flags, armed: next != 0, next: next, interval: interval, expires: never,
		setter: th, site: th.callSite(), told: t.clocks.now(), sleptWhenTold: t.clocks.slept,
	}
}

func (t *tracer) getTimer(th *thread) {
	if tm := t.timers[keyOfCall(th)]; tm != nil {
		th.onReturn = t.reporter(th, tm, *th.arg(1))
	}
}

func (t *tracer) deleteTimer(th *thread) { delete(t.timers, keyOfCall(th)) }

// reporter returns a function that puts the kernel's account of a timer, at
// address, back in terms of the faulty clock.
func (t *tracer) reporter(th *thread, tm *timer, address uint64) func() {
	if tm == nil || address == 0 || !tm.stillSet(th) {
		return func() {}
	}
	return func() {
		now := t.clocks.now()
		if tm.catchUp(now - t.clocks.slept); th.regs.Rax == 0 && tm.armed {
			th.write(address, itimerspec(tm.interval, max(1, t.clocks.left(tm.clock, tm.next, now)))...)
		}
	}
}

// catchUp follows what the kernel has done by a real time.
func (tm *timer) catchUp(realTime time.Duration) {
	switch {
	case !tm.armed || realTime < tm.expires:
	case tm.interval == 0:
		tm.armed = false
	default:
		expiries := 1 + uint64((realTime-tm.expires)/tm.period)
		tm.next = arith.Add(tm.next, arith.Times(expiries, tm.interval))
		tm.expires = arith.Add(tm.expires, arith.Times(expiries, tm.period))
	}
}

// plan works out a timer's real times, and returns its setting for the kernel. If
// it is overdue, the setting also makes the kernel count the unread expiries again.
func (t *tracer) plan(tm *timer, unread uint64) (setting []uint64) {
	t.noteKernelRead(tm.clock)
	k := t.clocks
	now := k.now()
	realTime := now - k.slept
	tm.catchUp(realTime)
	tm.expires, tm.period, tm.review = never, 0, never
	if tm.armed {
		tm.expires, tm.review = k.expiry(tm.clock, tm.next, now)
	}
	repeats := tm.armed && tm.interval > 0
	if repeats || tm.cancels() {
		tm.review = min(tm.review, k.nextChange(tm.clock, now))
	}
	if !tm.armed {
		return itimerspec(tm.interval, 0)
	}
	if !repeats {
		return itimerspec(0, max(1, k.forKernel(tm.clock, tm.expires)))
	}
	_, speed := k.Paced(tm.clock.suffers, now)
	tm.period = max(1, realLength(tm.interval, speed))
	var recount time.Duration
	if left := k.left(tm.clock, tm.next, now); left <= 0 && speed > 0 {
		tm.expires, recount = realTime-realLength(-left, speed), arith.Times(unread, tm.period)
	}
	first := arith.Sub(k.forKernel(tm.clock, tm.expires), recount)
	if first <= 0 { // before the real clock began; keep the beat
		first = first%tm.period + tm.period
	}
	return itimerspec(tm.period, first)
}

// realLength returns how long a clock of some speed takes to show d.
func realLength(d time.Duration, speed timeline.Speed) time.Duration {
	return time.Duration(min(arith.MulDiv(uint64(d), uint64(timeline.TrueSpeed), uint64(speed)), uint64(never)))
}

func itimerspec(interval, value time.Duration) []uint64 {
	return append(timespec(interval), timespec(value)...)
}

// sendAgent has some thread of a timer's process set it anew.
func (t *tracer) sendAgent(tm *timer) {
	tm.review = never
	if tm.catchUp(t.clocks.realTime()); tm.agent != nil || !tm.armed && !tm.cancels() {
		return
	}
	able := func(th *thread) bool {
		return t.threads[th.tid] == th && th.pid() == tm.pid && !strings.HasPrefix(field(th.proc("status"), "State"), "Z")
	}
	for _, th := range append([]*thread{tm.setter}, slices.Collect(maps.Values(t.threads))...) {
		if able(th) {
			tm.agent = th
			th.send(func() { t.setAnew(th, tm) })
			return
		}
	}
}

// setAnew is an errand.
func (t *tracer) setAnew(th *thread, tm *timer) {
	const setTicks = 0x40085400 // TFD_IOC_SET_TICKS
	if t.timers[tm.timerKey] != tm || !tm.stillSet(th) {
		tm.agent = nil
		return
	}
	id, planned := uint64(tm.id), t.clocks.Timeline
	done := func() {
		if tm.agent = nil; t.clocks.Timeline != planned {
			tm.review = 0
		}
		tm.review = t.remindSoonest(tm.review)
	}
	if !tm.isFD {
		th.call(tm.site, done, unix.SYS_TIMER_SETTIME, id, tm.flags, th.scratch(t.plan(tm, 0)...), 0)
		return
	}
	// Setting a timerfd wipes its count of unread expiries, which asking for its time brings up to date.
	th.call(tm.site, func() {
		unread, _ := number(tm.info(th), "ticks")
		if t.cancelled(tm) {
			unread = max(unread, 1) // to wake the reader
		}
		setting := t.plan(tm, uint64(unread))
		restore := func() { th.call(tm.site, done, unix.SYS_IOCTL, id, setTicks, th.scratch(uint64(unread))) }
		if unread == 0 || tm.expires <= t.clocks.realTime() {
			restore = done
		}
		th.call(tm.site, restore, unix.SYS_TIMERFD_SETTIME, id, tm.flags, th.scratch(setting...), 0)
	}, unix.SYS_TIMERFD_GETTIME, id, th.scratchAddress(4))
}
