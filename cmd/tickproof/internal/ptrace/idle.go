//go:build linux && amd64

package ptrace

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel tells nobody when a thread falls asleep, so the tracer looks: without
// a pause just after a stop, and then less and less often.
const (
	eagerLooks = 50 * time.Microsecond
	latestLook = 2 * time.Millisecond
)

type idleWatch struct {
	since  time.Duration // the real time of the last stop or skip
	busy   int           // the thread that was last seen awake, and is the likeliest to be so still
	buffer [8 << 10]byte

	terminals  bool          // a program has made a pseudo-terminal
	usedBefore time.Duration // of the processor, by the tracer's thread
}

// skipIdle skips to the next deadline if every thread is waiting, and returns when to look again.
func (t *tracer) skipIdle(now time.Duration) time.Duration {
	if !t.job.Options.SkipIdle || t.ending || !t.world.CanSkip() || len(t.stops) > 0 {
		return never
	}
	if t.allIdle() && !t.sendBacklog() {
		t.world.Skip(t.realTime())
		t.settle()
		for _, m := range t.machines {
			t.publish(m)
		}
		t.idle.since = t.realTime()
	}
	if busyFor := now - t.idle.since; busyFor > eagerLooks {
		return now + min(busyFor, latestLook)
	}
	return now
}

// allIdle looks twice. If each thread was blocked at the first look, and by the second
// had not run, there was an instant at which all were blocked, and none can wake another.
func (t *tracer) allIdle() bool {
	if th := t.threads[t.idle.busy]; th != nil && !th.held && (th.isDue() || t.isRunnable(th)) {
		return false
	}
	var switches [2]int
	for look := range switches {
		if look == 1 && !t.kernelIsIdle() {
			return false
		}
		for _, th := range t.threads {
			if th.held {
				continue
			}
			count, asleep := t.stateOf(th)
			if !asleep || look == 0 && t.isRunnable(th) {
				t.idle.busy = th.tid
				return false
			}
			switches[look] += count
		}
	}
	unreported, _ := peek(unix.P_ALL, 0, unix.WNOHANG)
	return switches[0] == switches[1] && unreported.pid == 0
}

// isDue reports whether the thread's wait is over, so that its stop is on the way.
func (th *thread) isDue() bool { return th.wait != nil && th.wait.over && th.onReturn != nil }

// stateOf returns how often a thread has been switched out, and whether it says that it is asleep.
func (t *tracer) stateOf(th *thread) (switches int, asleep bool) {
	status := t.reread(th, &th.statusFile, "status")
	// A zombie is a first thread that waits for the others. On a suspended machine,
	// one in disk sleep has called vfork, and waits for a child that is held.
	state, _, _ := strings.Cut(status.field("State"), " ")
	asleep = state == "S" || state == "Z" || state == "D" && th.machine().Asleep()
	return status.number("voluntary_ctxt_switches") + status.number("nonvoluntary_ctxt_switches"), asleep
}

// isRunnable sees through a thread that was preempted just after it said that it is
// asleep. The kernel tells what call a thread is in only once it is off the run queue.
func (t *tracer) isRunnable(th *thread) bool {
	return t.reread(th, &th.syscallFile, "syscall") == "running\n"
}

// reread keeps the file open. What it returns is good until it is called again.
func (t *tracer) reread(th *thread, file **os.File, name string) procFile {
	if *file == nil {
		*file, _ = os.Open(procPath(th.tid, fmt.Sprint("task/", th.tid, "/", name)))
	}
	n, _ := unix.Pread(int((*file).Fd()), t.idle.buffer[:], 0)
	return procFile(unsafe.String(&t.idle.buffer[0], max(0, n)))
}

// noteUsage is told what the first process used, along with the children that it waited for.
func (t *tracer) noteUsage(used *unix.Rusage) {
	busy := time.Duration(used.Utime.Nano()+used.Stime.Nano()) + ownProcessorTime() - t.idle.usedBefore
	t.result.Idle = max(0, t.result.Length-busy)
}

func ownProcessorTime() time.Duration { return linuxClock{id: unix.CLOCK_THREAD_CPUTIME_ID}.honest() }
