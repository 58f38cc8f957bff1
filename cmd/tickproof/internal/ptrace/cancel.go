//go:build linux && amd64

package ptrace

import (
	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/timeline"
)

// A timerfd can ask to be told when the date is set: it becomes readable, and the
// read fails with ECANCELED. The kernel knows nothing of our steps, so an errand
// makes the timer readable, and the tracer changes the result of the read.

func (tm *timer) cancels() bool {
	return tm.isFD && tm.clock.base == unix.CLOCK_REALTIME && tm.flags&unix.TFD_TIMER_CANCEL_ON_SET != 0
}

// cancelled reports whether there is a step or a suspend to tell the program of.
func (t *tracer) cancelled(tm *timer) bool {
	now := t.clocks.now()
	return tm.cancels() && (t.clocks.slept != tm.sleptWhenTold || t.clocks.Harm(timeline.Wall, tm.told, now).Last != timeline.Never)
}

// watchReads gives the process one more filter, since stopping every read would be slow.
func (t *tracer) watchReads(th *thread, tm *timer) {
	if t.watched[tm.timerKey] {
		return
	}
	t.watched[tm.timerKey] = true
	filter := compileFilter([]rule{{call: unix.SYS_READ, when: []condition{equals(0, tm.id)}}})
	th.errands = append(th.errands, func() {
		words := []uint64{uint64(len(filter)), th.scratchAddress(2+len(filter)) + 16} // a struct sock_fprog, then its instructions
		for _, f := range filter {
			words = append(words, uint64(f.Code)|uint64(f.Jt)<<16|uint64(f.Jf)<<24|uint64(f.K)<<32)
		}
		th.call(tm.site, func() {
			if th.regs.Rax != 0 {
				t.escaped(th, "refused a filter, so its timerfd takes a step of the date for an expiry")
			}
		}, unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, filterFlags|unix.SECCOMP_FILTER_FLAG_TSYNC, th.scratch(words...))
	})
}

func (t *tracer) readTimer(th *thread) {
	key := keyOfCall(th)
	th.onReturn = func() {
		if tm := t.timers[key]; tm != nil && th.regs.Rax == 8 && t.cancelled(tm) && tm.stillSet(th) {
			tm.told, tm.sleptWhenTold = t.clocks.now(), t.clocks.slept
			th.fail(unix.ECANCELED)
		}
	}
}
