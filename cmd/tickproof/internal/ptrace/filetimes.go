//go:build linux && amd64

package ptrace

import (
	"fmt"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

var fileRules = []rule{
	statRule(unix.SYS_STAT, 1), statRule(unix.SYS_FSTAT, 1), statRule(unix.SYS_LSTAT, 1), statRule(unix.SYS_NEWFSTATAT, 2),
	{call: unix.SYS_STATX, handle: (*tracer).statx},
	utimeRule(unix.SYS_UTIME, 1, time.Second), utimeRule(unix.SYS_UTIMES, 1, time.Microsecond),
	utimeRule(unix.SYS_FUTIMESAT, 2, time.Microsecond), utimeRule(unix.SYS_UTIMENSAT, 2, time.Nanosecond),
}

func statRule(call uint64, buffer int) rule {
	return rule{call: call, handle: func(t *tracer, th *thread) {
		th.then(func() {
			var file unix.Stat_t
			if th.regs.result() == 0 && load(th, th.regs.arg(buffer), &file) &&
				t.translate(th.machine(), file.Mode, asPair(&file.Atim), asPair(&file.Ctim), asPair(&file.Mtim)) {
				store(th, th.regs.arg(buffer), file)
			}
		})
	}}
}

func (t *tracer) statx(th *thread) {
	th.then(func() {
		var file unix.Statx_t
		if th.regs.result() == 0 && load(th, th.regs.arg(4), &file) &&
			t.translate(th.machine(), uint32(file.Mode), asPair(&file.Atime), asPair(&file.Ctime), asPair(&file.Mtime), asPair(&file.Btime)) {
			store(th, th.regs.arg(4), file)
		}
	})
}

// asPair relies on statx's nanoseconds having zeros after them.
func asPair[T unix.Timespec | unix.StatxTimestamp](stamp *T) *timePair {
	return (*timePair)(unsafe.Pointer(stamp))
}

// translate reports whether it has changed any of a file's times. One that has not
// changed since before the run has only been read, even if it is dated in the future.
func (t *tracer) translate(m *machine, mode uint32, access, change *timePair, others ...*timePair) (changed bool) {
	times := []*timePair{access}
	if at, _ := change.duration(time.Nanosecond); at == 0 || at >= t.fileClock.since { // statx may leave it out
		times = append(append(times, change), others...)
		t.result.SawNewFile = t.result.SawNewFile || at != 0 && mode&unix.S_IFMT == unix.S_IFREG
	}
	for _, pair := range times {
		stamp, valid := pair.duration(time.Nanosecond)
		if shown := m.FileTime(stamp, t.fileClock.since); valid && shown != stamp {
			*pair, changed = pairOf(shown, time.Nanosecond), true
		}
	}
	return changed
}

// utimeRule is for a call that sets a file's two times, each to so fine a part of a second.
func utimeRule(call uint64, arg int, part time.Duration) rule {
	return rule{call, []condition{notZero(arg)}, func(t *tracer, th *thread) {
		var times [2]timePair
		if part == time.Second {
			var seconds [2]int64
			load(th, th.regs.arg(arg), &seconds)
			times[0].seconds, times[1].seconds = seconds[0], seconds[1]
		} else {
			load(th, th.regs.arg(arg), &times)
		}
		m, stored := th.machine(), times
		for i, pair := range times {
			switch given, valid := pair.duration(part); {
			case !valid || given == never: // as UTIME_NOW is not
			case part == time.Nanosecond:
				stored[i] = pairOf(m.DiskTime(given, t.fileClock.since), part)
			default: // too coarse for the real time to read back as this one
				t.world.Keep(given, t.fileClock.since)
			}
		}
		if address := th.regs.spareStack(uint64(unsafe.Sizeof(stored))); stored != times && store(th, address, stored) {
			th.substitute(arg, address)
		}
	}}
}

// A fileClock is the clock by which the kernel stamps files. It may be a tick behind
// the date, so a file that is written just after a step could be stamped before it.
type fileClock struct {
	fd    int           // of a file with which to read it
	since time.Duration // the real date from which stamps belong to the run
}

func newFileClock() (*fileClock, error) {
	fd, err := unix.MemfdCreate("tickproof", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("cannot make the tracer's file: %w", err)
	}
	return &fileClock{fd, realtime.honest()}, nil
}

func (c *fileClock) close() {
	if c != nil {
		closeFD(c.fd)
	}
}

// pass returns once no file can be stamped before a real date. From Linux 6.13 that
// is at once: a file that was just looked at gets a fine stamp, and none gets an earlier one.
func (c *fileClock) pass(date time.Duration) {
	const longestTick = 10 * time.Millisecond
	for tries := 0; realtime.honest() < date+2*longestTick && tries < 1000; tries++ {
		var file unix.Stat_t
		if unix.Fchmod(c.fd, 0o600) != nil || unix.Fstat(c.fd, &file) != nil || time.Duration(file.Ctim.Nano()) >= date {
			return
		}
		if tries >= 2 {
			_ = unix.Nanosleep(&unix.Timespec{Nsec: 200_000}, nil)
		}
	}
}

// passSteps holds every thread until the kernel's stamps are past the last step or skip.
func (t *tracer) passSteps() {
	const least = time.Millisecond // which is lost in the kernel's own coarseness
	for _, m := range t.machines {
		if stepped := m.Stepped(); m.translatesFiles() && (stepped-m.stepped).Abs() >= least {
			m.stepped = stepped
			t.fileClock.pass(realtime.honest())
		}
	}
}
