//go:build linux && amd64

package ptrace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/world"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// A tracer serves one world, from one thread that is locked to it. If that thread
// dies, the kernel kills every program.
type tracer struct {
	job    Job
	name   string // of the first machine
	result Result

	world          *world.World
	start, taiLead time.Duration // the kernel's CLOCK_MONOTONIC at real time 0, and how far TAI leads
	alarm          *alarm
	requests       chan func() // from outside the world

	first     *machine
	machines  []*machine
	processes map[int]*process
	threads   map[int]*thread
	stops     map[int]unix.WaitStatus // that have yet to be served

	fileClock *fileClock
	timerFDs  timerFDs
	backlog   backlog
	idle      idleWatch
	crowd     crowd

	onWarning  func(p *process, message string)
	onFirstEnd func(unix.WaitStatus) // before the first process's parent hears of it

	started, anyRead, firstEnded, ending, killing bool
	killAt                                        time.Duration // in real time
}

func newTracer(name string, job Job) (t *tracer, err error) {
	if inWorld() {
		return nil, fmt.Errorf("%w: tickproof is itself being traced, by a run or another hunt; hunt from outside that", ErrUnavailable)
	}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil, fmt.Errorf("%w: /proc belongs to another namespace of processes; mount it anew, as with unshare --mount-proc", ErrUnavailable)
	}
	t = &tracer{
		job: job, name: name, requests: make(chan func(), 1), onWarning: func(*process, string) {},
		processes: map[int]*process{}, threads: map[int]*thread{}, stops: map[int]unix.WaitStatus{},
		timerFDs: timerFDs{byTag: map[timePair]*timerFD{}, cancelled: map[*timerFD]struct{}{}},
		backlog:  backlog{lines: map[*signalLine]struct{}{}},
		crowd:    crowd{likely: map[int]struct{}{}},
		killAt:   never,
	}
	t.result.Reads, t.result.Machines = map[timeline.Clock][]time.Duration{}, map[string]map[timeline.Clock][]time.Duration{}
	plan, err := t.planFor(name, scenario.Scenario{}, job.Options)
	if err == nil {
		_, err = loadVDSO()
	}
	if err == nil {
		t.first, err = t.newMachine(plan, 0)
	}
	if err == nil {
		t.fileClock, err = newFileClock()
	}
	if err == nil {
		t.alarm, err = newAlarm()
	}
	if err == nil {
		err = t.startWorld() // and again when the program begins
	}
	if err != nil {
		t.close()
		return nil, err
	}
	t.result.Stopped = plan.Followed
	return t, nil
}

func (t *tracer) close() {
	for _, m := range t.machines {
		m.close()
	}
	t.fileClock.close()
	t.alarm.close()
}

// startWorld makes this true time 0.
func (t *tracer) startWorld() error {
	origins := honestOrigins()
	w, first, err := world.New(t.name, t.job.Scenario, origins)
	if err != nil {
		return err
	}
	t.world, t.start = w, origins[timeline.Counter]
	t.taiLead = (tai.honest() - realtime.honest()).Round(time.Second)
	t.attach(t.first, first)
	return nil
}

// seize attaches to the thread that is about to execute the program.
func (t *tracer) seize(pid, tid int) error {
	const options = unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD |
		unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK
	if err := (&thread{tid: tid}).request(unix.PTRACE_SEIZE, options); err != nil {
		return forbidden(err, tid)
	}
	t.first.pid = pid
	t.addThread(tid, t.addProcess(pid, t.first))
	return nil
}

func (t *tracer) realTime() time.Duration { return time.Duration(goruntime.Nanos()) - t.start }

// advance brings the world up to now.
func (t *tracer) advance() {
	if t.started {
		t.world.Advance(t.realTime())
		t.settle()
	}
}

// settle does what must be done before any thread sees that time has moved.
func (t *tracer) settle() {
	t.world.Ring()
	t.passSteps()
	t.tellCancelled()
}

// serve returns when no process is left.
func (t *tracer) serve(ctx context.Context) error {
	defer context.AfterFunc(ctx, t.alarm.ringNow)()
	for {
		switch err := t.collectAll(t.mayBlock(ctx)); {
		case errors.Is(err, unix.ECHILD):
			return nil
		case errors.Is(err, unix.EINTR):
			t.alarm.rang()
		case err != nil:
			return fmt.Errorf("waiting for the program: %w", err)
		}
		for tid, status := range t.stops {
			delete(t.stops, tid)
			t.advance()
			t.serveStop(t.thread(tid), status)
		}
	}
}

// mayBlock does what is due. If nothing else is, it sets the alarm for when something will be.
func (t *tracer) mayBlock(ctx context.Context) bool {
	due := never
	if t.started {
		t.advance()
		now := t.realTime()
		due = min(t.keepLimits(now), t.clearBacklog(now), t.skipIdle(now))
		due = min(due, t.world.Due())
	}
	idle := len(t.stops) == 0 && due > t.realTime()
	if idle {
		t.alarm.ringAt(arith.Add(t.start, due))
	}
	// These are looked for last, since setting the alarm may have undone their ringing of it.
	select {
	case serve := <-t.requests:
		serve()
		return false
	default:
	}
	if ctx.Err() != nil && !t.ending {
		t.endAll()
		return false
	}
	return idle
}
