//go:build linux && amd64

package ptrace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/timeline"
)

// A tracer serves one program, from one thread that is locked to it. If that
// thread dies, the kernel kills the whole program.
type tracer struct {
	job    Job
	result Result
	rules  []rule
	clocks *clocks
	alarm  alarm

	onWarning  func(message string)
	onFirstEnd func(unix.WaitStatus) // before the first process's parent hears of it
	unheard    bool                  // warnings reach nobody, so a process that escapes the faults is killed

	reads   int64
	first   int
	threads map[int]*thread
	timers  map[timerKey]*timer
	watched map[timerKey]bool // the timerfds whose reads are stopped

	started, firstEnded, ending, killing bool
	due, timeoutAt, killAt               time.Duration // in real time
}

func newTracer(job Job) (*tracer, error) {
	stopped, err := stoppedBy(job)
	if err != nil {
		return nil, err
	}
	t := &tracer{
		job: job, result: Result{Stopped: stopped, Reads: map[timeline.Clock][]time.Duration{}},
		rules:     append(rulesFor(stopped), rule{unix.SYS_READ, nil, (*tracer).readTimer}),
		onWarning: func(string) {},
		threads:   map[int]*thread{}, timers: map[timerKey]*timer{}, watched: map[timerKey]bool{},
		due: never, timeoutAt: never, killAt: never,
	}
	if t.clocks, err = startClocks(job.Scenario); err != nil { // and again when the program begins
		return nil, err
	}
	t.alarm, err = newAlarm()
	return t, err
}

func stoppedBy(job Job) ([]timeline.Clock, error) {
	touched, err := Touched(job.Scenario)
	return slices.Compact(slices.Sorted(slices.Values(append(touched, job.Watch...)))), err
}

// seize attaches to the thread that is about to execute the program.
func (t *tracer) seize(pid, tid int) error {
	const options = unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD |
		unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_SEIZE, uintptr(tid), 0, options, 0, 0); errno != 0 {
		return forbidden(errno, tid)
	}
	t.first, t.threads[tid] = pid, &thread{tid: tid}
	return nil
}

// serve returns when no process is left.
func (t *tracer) serve(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { t.alarm.ringIn(0) })()
	stops := map[int]unix.WaitStatus{}
	for {
		if t.due != never && t.due <= t.clocks.realTime() {
			t.review()
		}
		if ctx.Err() != nil && !t.ending {
			t.endAll()
		}
		// All that are stopped are served in turn: the kernel would favour the same few.
		for options := 0; ; options = unix.WNOHANG {
			more, err := t.collect(stops, options)
			if errors.Is(err, unix.ECHILD) {
				return nil
			}
			if err != nil && !errors.Is(err, unix.EINTR) {
				return fmt.Errorf("waiting for the program: %w", err)
			}
			if !more {
				break
			}
		}
		for tid, status := range stops {
			delete(stops, tid)
			t.serveStop(t.thread(tid), status)
		}
	}
}

// A childInfo is the siginfo_t that waitid fills.
type childInfo struct {
	_, _, code, _, pid, _, status int32
	_                             [100]byte
}

const ownTracees = unix.WALL | unix.WNOTHREAD

// peek reports on a thread that has stopped or ended, but leaves it to be waited for.
func peek(which, id, options int) (info childInfo, err error) {
	err = unix.Waitid(which, id, (*unix.Siginfo)(unsafe.Pointer(&info)), options|ownTracees|unix.WEXITED|unix.WNOWAIT, nil)
	return info, err
}

// collect takes one report. An end is dealt with at once, and a stop is noted.
func (t *tracer) collect(stops map[int]unix.WaitStatus, options int) (got bool, err error) {
	const exited, killed, dumped = 1, 2, 3 // CLD_EXITED and so on
	info, err := peek(unix.P_ALL, 0, options)
	tid := int(info.pid)
	if err != nil || tid == 0 {
		return false, err
	}
	switch {
	case tid != t.first:
	case info.code == exited:
		t.endFirst(unix.WaitStatus(info.status << 8))
	case info.code == killed || info.code == dumped:
		t.endFirst(unix.WaitStatus(info.status))
	}
	var status unix.WaitStatus
	if reported, _ := unix.Wait4(tid, &status, ownTracees|unix.WNOHANG, nil); reported != tid {
		return true, nil // it was killed meanwhile
	}
	if status.Stopped() {
		stops[tid] = status
		return true, nil
	}
	if tid == t.first {
		t.endFirst(status)
	}
	delete(stops, tid)
	t.forget(tid)
	return true, nil
}

func (t *tracer) endFirst(status unix.WaitStatus) {
	if !t.firstEnded {
		t.firstEnded, t.result.Status, t.result.Length = true, status.ExitStatus(), t.clocks.realTime()
		if status.Signaled() {
			t.result.Signal = cmp.Or(unix.SignalName(status.Signal()), status.Signal().String())
		}
		t.onFirstEnd(status)
	}
}

func (t *tracer) thread(tid int) *thread {
	if t.threads[tid] == nil {
		t.threads[tid] = &thread{tid: tid}
	}
	return t.threads[tid]
}

// forget is for a thread that has ended or been replaced. The one that leads a process goes last.
func (t *tracer) forget(tid int) {
	th := t.threads[tid]
	delete(t.threads, tid)
	maps.DeleteFunc(t.watched, func(key timerKey, _ bool) bool { return key.pid == tid })
	for key, tm := range t.timers {
		if key.pid == tid {
			delete(t.timers, key)
		} else if th != nil && tm.agent == th {
			tm.agent, tm.review = nil, t.remindSoonest(0)
		}
	}
}

func (t *tracer) serveStop(th *thread, status unix.WaitStatus) {
	const callStop = unix.SIGTRAP | 0x80
	if t.killing {
		_ = unix.Kill(th.tid, unix.SIGKILL)
	}
	switch event, signal := int(status>>16), status.StopSignal(); {
	case event == unix.PTRACE_EVENT_SECCOMP:
		t.serveCall(th)
		return
	case event == unix.PTRACE_EVENT_EXEC:
		th = t.serveExec(th)
	case event == unix.PTRACE_EVENT_FORK || event == unix.PTRACE_EVENT_VFORK:
		t.noteChild(th)
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP:
		th.request(unix.PTRACE_LISTEN, 0) // job control has stopped it, until a SIGCONT
		return
	case event == unix.PTRACE_EVENT_STOP && len(th.errands) > 0 && th.loan == nil:
		t.borrow(th)
	case event == 0 && signal == callStop:
		t.serveReturn(th)
	case event == 0:
		th.resume(signal)
		return
	}
	th.resume(0)
}

// noteChild makes a new process known before its parent can end. It may have ended itself.
func (t *tracer) noteChild(parent *thread) {
	if pid, err := unix.PtraceGetEventMsg(parent.tid); err == nil {
		if _, err := peek(unix.P_PID, int(pid), unix.WNOHANG); err == nil {
			t.thread(int(pid))
		}
	}
}

func (t *tracer) serveCall(th *thread) {
	th.held = false
	if t.started && th.loan == nil && th.loadRegs() {
		if th.sealed() {
			t.escaped(th, sealedWarning)
		} else if i := slices.IndexFunc(t.rules, func(r rule) bool { return r.matches(th) }); i >= 0 {
			t.rules[i].handle(t, th)
		}
	}
	if !th.held {
		th.resume(0)
	}
}

func (t *tracer) serveReturn(th *thread) {
	if th.loan != nil && th.loan.entering {
		th.loan.entering = false
		return
	}
	onReturn := th.onReturn
	if th.onReturn = nil; onReturn == nil || !th.loadRegs() {
		return
	}
	if onReturn(); th.loan != nil {
		t.runErrands(th)
	} else {
		th.storeRegs()
	}
}
