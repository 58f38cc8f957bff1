//go:build linux && amd64

package ptrace

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/world"
)

// A timerFD is a timerfd that is set on a followed clock.
//
// The kernel's timer is disarmed, and its interval holds a tag, by which the tracer
// knows it under any descriptor in any process. The tracer keeps no descriptor of
// its own, since a file that stays open stays in the program's epoll sets.
type timerFD struct {
	tag    timePair
	timer  *world.Timer
	step   *world.Alarm // see cancel.go
	holder *process     // which had it as fd, when last seen
	fd     int
}

type timerFDs struct {
	byTag     map[timePair]*timerFD
	made      int64
	cancelled map[*timerFD]struct{}
	untold    []*timerFD
}

// timerFDInfo returns the clock of the timerfd under a descriptor, and the timer if it is the tracer's.
func (t *tracer) timerFDInfo(id, fd int) (clock int32, tm *timerFD, isTimerFD bool) {
	info := readProc(id, fmt.Sprint("fdinfo/", fd))
	var tag timePair
	_, err := fmt.Sscanf(info.field("it_interval"), "(%d, %d)", &tag.seconds, &tag.parts)
	return int32(info.number("clockid")), t.timerFDs.byTag[tag], err == nil
}

func (t *tracer) timerfdSettime(th *thread) {
	const knownFlags = unix.TFD_TIMER_ABSTIME | unix.TFD_TIMER_CANCEL_ON_SET
	fd, flags, previous := th.regs.fd(), uint32(th.regs.arg(1)), th.regs.arg(3)
	value, interval, valid := th.loadSetting(th.regs.arg(2), time.Nanosecond)
	id, old, isTimerFD := t.timerFDInfo(th.tid, fd)
	if !valid || !isTimerFD || flags&^knownFlags != 0 {
		return
	}
	m, absolute := th.machine(), flags&unix.TFD_TIMER_ABSTIME != 0
	c, followed := m.timerClock(id, absolute)
	cancels := flags == knownFlags && (id == unix.CLOCK_REALTIME || id == unix.CLOCK_REALTIME_ALARM)
	_, wasCancelled := t.timerFDs.cancelled[old]
	if old != nil {
		th.reportOnReturn(old.timer, previous)
		t.dropTimerFD(old)
	}
	if !followed || value == 0 && !cancels {
		return
	}

	t.timerFDs.made++
	tm := &timerFD{tag: timePair{1<<32 + t.timerFDs.made, magic >> 4}, holder: th.process, fd: fd}
	was, err := tm.disarm()
	if err != nil {
		if th.isAlive() {
			t.escaped(th.process, fmt.Sprint("keeps the real clocks for a timerfd: ", err))
		}
		return
	}
	t.timerFDs.byTag[tm.tag] = tm
	if value != 0 {
		tm.timer = m.NewTimer(c.suffers, t.deadline(m, c, value, absolute), interval, func(count uint64) { t.addTicks(tm, count) })
	}
	if previous != 0 {
		store(th, previous, was)
	}
	if cancels {
		t.awaitStep(m, tm)
	}
	if cancels && wasCancelled {
		th.answer(-int64(unix.ECANCELED)) // and yet it is set, as timerfd_create(2) says
	} else {
		th.answer(0)
	}
}

// disarm also clears the expiries that are unread, as any setting does.
func (tm *timerFD) disarm() (was unix.ItimerSpec, err error) {
	fd, err := tm.holder.borrow(tm.fd)
	if err != nil {
		return was, err
	}
	defer closeFD(fd)
	err = unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Interval: unix.Timespec{Sec: tm.tag.seconds, Nsec: tm.tag.parts}}, &was)
	return was, err
}

func (t *tracer) timerfdGettime(th *thread) {
	if _, tm, _ := t.timerFDInfo(th.tid, th.regs.fd()); tm != nil {
		th.reportOnReturn(tm.timer, th.regs.arg(1))
	}
}

// reportOnReturn replaces the kernel's account of a timer, at address, with how it stands now.
func (th *thread) reportOnReturn(timer *world.Timer, address uint64) {
	if address == 0 {
		return
	}
	left, interval := timer.Left()
	th.then(func() {
		if th.regs.result() == 0 {
			store(th, address, settingOf(left, interval, time.Nanosecond))
		}
	})
}

func (t *tracer) dropTimerFD(tm *timerFD) {
	tm.timer.Stop()
	tm.step.Stop()
	delete(t.timerFDs.byTag, tm.tag)
	t.uncancel(tm)
}

// open returns a descriptor for the timer, if its holder still has it.
func (tm *timerFD) open() (fd int, ok bool) {
	fd, err := tm.holder.borrow(tm.fd)
	if err != nil {
		return -1, false
	}
	var s unix.ItimerSpec
	if unix.TimerfdGettime(fd, &s) != nil || (timePair{s.Interval.Sec, s.Interval.Nsec}) != tm.tag {
		closeFD(fd)
		return -1, false
	}
	return fd, true
}

// addTicks makes a timerfd readable. The kernel can only set the count, so the
// tracer first takes what is unread, which the program then cannot read as well.
func (t *tracer) addTicks(tm *timerFD, count uint64) {
	const setTicks = 0x40085400 // TFD_IOC_SET_TICKS
	fd, ok := tm.open()
	if !ok {
		t.findTimerFDs()
		if fd, ok = tm.open(); !ok {
			return
		}
	}
	defer closeFD(fd)
	var unread uint64
	if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); ready > 0 {
		t.alarm.ringAt(t.start + t.realTime() + time.Millisecond) // in case the program gets there first
		_, _ = unix.Read(fd, bytesOf(&unread))
	}
	count += unread
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), setTicks, uintptr(unsafe.Pointer(&count))); errors.Is(errno, unix.ENOTTY) {
		t.escaped(tm.holder, "has a timerfd that cannot be made to expire: this kernel lacks CONFIG_CHECKPOINT_RESTORE")
	}
}

// findTimerFDs looks through every descriptor of every process, and drops the timers that none has.
func (t *tracer) findTimerFDs() {
	found := map[*timerFD]bool{}
	for pid, p := range t.processes {
		holdsCancelled := false
		for _, fd := range p.descriptors(func(target string) bool { return target == "anon_inode:[timerfd]" }) {
			if _, tm, _ := t.timerFDInfo(pid, fd); tm != nil {
				_, cancelled := t.timerFDs.cancelled[tm]
				tm.holder, tm.fd, found[tm], holdsCancelled = p, fd, true, holdsCancelled || cancelled
			}
		}
		t.watchReads(p, holdsCancelled)
	}
	for _, tm := range t.timerFDs.byTag {
		if !found[tm] {
			t.dropTimerFD(tm)
		}
	}
}
