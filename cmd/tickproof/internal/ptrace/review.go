//go:build linux && amd64

package ptrace

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

// remind has review called at a real time.
func (t *tracer) remind(at time.Duration) {
	if at < t.due {
		t.due = at
		t.alarm.ringIn(at - t.clocks.realTime())
	}
}

// remindSoonest is remind for what may come again and again, and returns the time
// that it chose. That leaves the program time to run in between.
func (t *tracer) remindSoonest(at time.Duration) time.Duration {
	at = max(at, t.clocks.realTime()+time.Millisecond)
	t.remind(at)
	return at
}

// review does what is due.
func (t *tracer) review() {
	realTime := t.clocks.realTime()
	t.due = never
	t.alarm.ringIn(never)
	isDue := func(at *time.Duration) bool {
		if *at > realTime {
			t.remind(*at)
			return false
		}
		*at = never
		return true
	}
	for _, th := range t.threads {
		if th.wait != nil && isDue(&th.wait.review) {
			th.interrupt()
		}
	}
	for _, tm := range t.timers {
		if isDue(&tm.review) {
			t.sendAgent(tm)
		}
	}
	if isDue(&t.timeoutAt) && !t.firstEnded {
		t.result.TimedOut = true
		t.endAll()
	}
	if isDue(&t.killAt) {
		t.killAll()
	}
}

// reviewAll works out every deadline on a clock again, now that a read has placed a leap.
func (t *tracer) reviewAll(c timeline.Clock) {
	for _, th := range t.threads {
		if th.wait != nil && th.wait.clock == c {
			th.wait.review = 0
		}
	}
	for _, tm := range t.timers {
		if tm.clock.suffers == c {
			tm.review = 0
		}
	}
	t.review()
}

// grace is how long processes have to end by themselves.
const grace = 2 * time.Second

// endAll asks every process to end, and kills those that do not.
func (t *tracer) endAll() {
	if t.ending {
		return
	}
	for _, pid := range t.processes() {
		_ = unix.Kill(pid, unix.SIGTERM)
	}
	t.killAfterGrace()
}

func (t *tracer) killAfterGrace() {
	t.ending, t.killAt = true, arith.Add(t.clocks.realTime(), grace)
	t.remind(t.killAt)
}

// killAll also dooms any process that is still to be reported.
func (t *tracer) killAll() {
	t.ending, t.killing = true, true
	for tid := range t.threads {
		_ = unix.Kill(tid, unix.SIGKILL)
	}
}

// processes leaves out the first, once it has ended.
func (t *tracer) processes() (pids []int) {
	for tid := range t.threads {
		if leads := unix.Tgkill(tid, tid, 0) == nil; leads && (tid != t.first || !t.firstEnded) {
			pids = append(pids, tid)
		}
	}
	return pids
}
