//go:build linux && amd64

package ptrace

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/timeline"
)

// rules lists every system call that is stopped, and what is done with it.
func (p plan) rules() []rule {
	rules := slices.Concat(p.waitRules(), []rule{{unix.SYS_PRCTL, []condition{equals(0, magic)}, (*tracer).serveRequest}})
	if len(p.Followed) == 0 {
		return rules
	}
	for _, c := range clocksOf(p.Followed) {
		rules = append(rules, rule{unix.SYS_CLOCK_GETTIME, []condition{equals(0, c.id)}, func(t *tracer, th *thread) { t.clockGettime(th, c) }})
	}
	add := func(handle func(*tracer, *thread), calls ...uint64) {
		for _, call := range calls {
			rules = append(rules, rule{call: call, handle: handle})
		}
	}
	// These calls do not name their timer's clock.
	add((*tracer).timerfdSettime, unix.SYS_TIMERFD_SETTIME)
	add((*tracer).timerfdGettime, unix.SYS_TIMERFD_GETTIME)
	add((*tracer).timerCreate, unix.SYS_TIMER_CREATE)
	add((*tracer).timerSettime, unix.SYS_TIMER_SETTIME)
	add((*tracer).timerGettime, unix.SYS_TIMER_GETTIME)
	add((*tracer).timerGetoverrun, unix.SYS_TIMER_GETOVERRUN)
	add((*tracer).timerDelete, unix.SYS_TIMER_DELETE)
	add((*tracer).watchSigwait, unix.SYS_RT_SIGTIMEDWAIT)
	if !p.Options.RealIOURing {
		add((*tracer).refuseIOURing, unix.SYS_IO_URING_SETUP)
	}
	if p.has(timeline.Counter) {
		add((*tracer).alarmCall, unix.SYS_ALARM)
		realTimer := []condition{equals(0, int32(unix.ItimerReal))}
		rules = append(rules, rule{unix.SYS_SETITIMER, realTimer, (*tracer).setitimer}, rule{unix.SYS_GETITIMER, realTimer, (*tracer).getitimer})
	}
	if p.has(timeline.Boot) {
		add((*tracer).sysinfo, unix.SYS_SYSINFO)
	}
	if p.has(timeline.Wall) {
		add((*tracer).gettimeofday, unix.SYS_GETTIMEOFDAY)
		add((*tracer).timeCall, unix.SYS_TIME)
	}
	if p.Options.SkipIdle {
		rules = append(rules, pendingWorkRules...)
	}
	if p.translatesFiles() {
		rules = append(rules, fileRules...)
	}
	return rules
}

func (p plan) has(c timeline.Clock) bool { return slices.Contains(p.Followed, c) }

func (p plan) translatesFiles() bool { return p.has(timeline.Wall) && !p.Options.RealFileTimes }

// refuseIOURing answers as a kernel does whose io_uring is switched off. Its waits
// are in memory that the program shares with the kernel, where no filter sees them.
func (t *tracer) refuseIOURing(th *thread) {
	t.warn(th.process, "was refused io_uring, whose waits would keep the real clocks; to allow it, add --keep-real io_uring")
	th.answer(-int64(unix.EPERM))
}
