//go:build linux && amd64

package ptrace

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"
)

// grace is how long processes have to end by themselves.
const grace = 2 * time.Second

func (t *tracer) setLimits() {
	t.timeoutAt = cmp.Or(t.job.Timeout, never)
	if t.job.TrueTimeout > 0 {
		t.world.After(t.job.TrueTimeout, t.timeOut)
	}
}

// keepLimits returns when it is next due.
func (t *tracer) keepLimits(now time.Duration) time.Duration {
	if t.timeoutAt <= now {
		t.timeoutAt = never
		t.timeOut()
	}
	if t.killAt <= now {
		t.killAt = never
		t.killAll()
	}
	return min(t.timeoutAt, t.killAt)
}

func (t *tracer) timeOut() {
	if !t.firstEnded {
		t.result.TimedOut = true
		t.endAll()
	}
}

func (t *tracer) endFirst(status unix.WaitStatus) {
	t.advance()
	t.firstEnded, t.result.Status = true, status.ExitStatus()
	t.result.Length, t.result.TrueLength = t.realTime(), t.world.Awake()
	if status.Signaled() {
		t.result.Signal = cmp.Or(unix.SignalName(status.Signal()), status.Signal().String())
	}
	for _, m := range t.machines {
		t.result.Faulted = t.result.Faulted || m.Faulted()
	}
	t.onFirstEnd(status)
}

// takeDown is for a later machine whose first process a signal has ended. To
// whoever started it, that process is the machine.
func (t *tracer) takeDown(m *machine, signal unix.Signal) {
	if signal != unix.SIGKILL {
		signal = unix.SIGTERM
	}
	for pid, p := range t.processes {
		if p.machine == m {
			_ = unix.Kill(pid, signal)
		}
	}
}

// endAll asks every process to end, and kills those that do not.
func (t *tracer) endAll() {
	if t.ending {
		return
	}
	for pid := range t.processes {
		_ = unix.Kill(pid, unix.SIGTERM)
	}
	t.killAfterGrace()
}

func (t *tracer) killAfterGrace() {
	t.ending, t.killAt = true, t.realTime()+grace
	for _, m := range t.machines {
		t.wake(m)
	}
}

// killAll also dooms any process that is still to be reported.
func (t *tracer) killAll() {
	t.ending, t.killing = true, true
	for pid := range t.processes {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}
