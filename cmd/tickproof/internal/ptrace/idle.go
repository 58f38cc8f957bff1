//go:build linux && amd64

package ptrace

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// The kernel tells nobody when a thread falls asleep, so the tracer looks: soon
// after each stop, and then less and less often.
const (
	soonestLook = 20 * time.Microsecond
	latestLook  = 2 * time.Millisecond
)

type idleWatch struct {
	pause  time.Duration // before the next look
	busy   int           // the thread that was last seen awake, and is the likeliest to be so still
	buffer [8 << 10]byte

	usedBefore time.Duration // of the processor, by the tracer's thread
}

// skipIdle skips to the next deadline if every thread is waiting, and returns when to look again.
func (t *tracer) skipIdle(now time.Duration) time.Duration {
	w := &t.idle
	if !t.job.Options.SkipIdle || t.ending || !t.world.CanSkip() || len(t.stops) > 0 {
		return never
	}
	if t.allIdle() && !t.sendBacklog() {
		t.advance()
		t.world.Skip()
		t.settle()
		for _, m := range t.machines {
			t.publish(m)
		}
		w.pause = 0
	}
	w.pause = min(max(2*w.pause, soonestLook), latestLook)
	return now + w.pause
}

// allIdle looks twice. If each thread was asleep both times and was not switched
// out in between, there was an instant at which all were, and none can wake another.
func (t *tracer) allIdle() bool {
	if th := t.threads[t.idle.busy]; th != nil {
		if _, idle := t.look(th); !idle {
			return false
		}
	}
	var switches [2]int
	for scan := range switches {
		for _, th := range t.threads {
			count, idle := t.look(th)
			if !idle {
				t.idle.busy = th.tid
				return false
			}
			switches[scan] += count
		}
	}
	unreported, _ := peek(unix.P_ALL, 0, unix.WNOHANG)
	return switches[0] == switches[1] && unreported.pid == 0 && t.world.Due() > t.realTime()
}

// look returns how often a thread has been switched out, and whether it is waiting.
func (t *tracer) look(th *thread) (switches int, idle bool) {
	if th.held {
		return 0, true
	}
	if th.statFile == nil {
		th.statFile, _ = os.Open(procPath(th.tid, fmt.Sprint("task/", th.tid, "/status")))
	}
	n, _ := unix.Pread(int(th.statFile.Fd()), t.idle.buffer[:], 0)
	status := procFile(t.idle.buffer[:max(0, n)])
	// A zombie is a first thread that waits for the others. On a suspended machine,
	// one in disk sleep has called vfork, and waits for a child that is held.
	state, _, _ := strings.Cut(status.field("State"), " ")
	idle = state == "S" || state == "Z" || state == "D" && th.machine().Asleep()
	return status.number("voluntary_ctxt_switches") + status.number("nonvoluntary_ctxt_switches"), idle
}

// noteUsage is told what the first process used, along with the children that it waited for.
func (t *tracer) noteUsage(used *unix.Rusage) {
	busy := time.Duration(used.Utime.Nano()+used.Stime.Nano()) + ownProcessorTime() - t.idle.usedBefore
	t.result.Idle = max(0, t.result.Length-busy)
}

func ownProcessorTime() time.Duration { return linuxClock{id: unix.CLOCK_THREAD_CPUTIME_ID}.honest() }
