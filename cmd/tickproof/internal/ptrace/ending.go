//go:build linux && amd64

package ptrace

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/arith"
)

// grace is how long processes have to end by themselves.
const grace = 2 * time.Second

// keepLimits returns when it is next due. The limit on true time is no entry of the
// world's queue, since a skip would then go to it.
func (t *tracer) keepLimits(now time.Duration) time.Duration {
	if t.killAt <= now {
		t.killAt = never
		t.killAll()
	}
	if t.ending || t.firstEnded {
		return t.killAt
	}
	left := min(cmp.Or(t.job.Timeout, never)-now, cmp.Or(t.job.TrueTimeout, never)-t.world.Awake())
	if left > 0 {
		return arith.Add(now, left)
	}
	t.result.TimedOut = true
	t.endAll()
	return t.killAt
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
