//go:build linux && amd64

package ptrace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
)

// Exec replaces this process with the program, under the faults of s. It returns
// only on failure.
//
// The tracer stands aside, in a session of its own, so nothing needs passing on:
// signals, job control, the terminal and the exit status are the program's own.
// It says what it must on standard error, and ends with the program's last process.
func Exec(s scenario.Scenario, argv []string) error {
	if _, err := Touched(s); err != nil {
		return err
	}
	runtime.LockOSThread()
	starter, l, err := startSelf([]string{starterName}, os.Stderr)
	if err != nil {
		return err
	}
	defer l.close()
	tracer, err := l.receive()
	if _ = starter.Wait(); err != nil {
		return err
	}
	// Yama otherwise lets a process be traced only by its ancestors. Without Yama, this fails.
	_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(tracer.Pid), 0, 0, 0)
	s.Machine.Frequency, s.Machine.TickPeriod = 1e9, 1 // or the tracer would refuse a jump that is too small for the default machine
	return become(l, s.Marshal(), argv)
}

// serveAsStarter keeps the tracer from being the program's child, which the program
// might wait for, and from holding open the program's files.
func serveAsStarter(l link) error {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > linkFD {
			unix.CloseOnExec(fd)
		}
	}
	tracer := &exec.Cmd{Path: self, Args: []string{tracerName}, Dir: "/", Stderr: os.Stderr, ExtraFiles: []*os.File{l.File}}
	if err := tracer.Start(); err != nil {
		return err
	}
	return l.send(message{Pid: tracer.Process.Pid})
}

func serveAsTracer(l link) error {
	signal.Ignore(syscall.SIGPIPE)
	_ = os.WriteFile("/proc/self/comm", []byte("tickproof"), 0) // for ps
	request, err := l.receive()
	if err != nil {
		return err
	}
	s, err := scenario.Parse(bytes.NewReader(request.Scenario), "the scenario")
	if err != nil {
		return err
	}
	t, err := newTracer(Job{Scenario: s})
	if err != nil {
		return err
	}
	t.onWarning, t.onFirstEnd = say, t.takeLeave
	if err := t.admit(l, request); err != nil {
		return err
	}
	if err := t.serve(context.Background()); err != nil {
		say(err.Error())
	}
	return nil
}

func say(message string) { fmt.Fprintln(os.Stderr, "tickproof:", text.Safe(message)) }

// takeLeave has the last word, when the first process ends. To whoever started it,
// that process is tickproof, so if it is killed the rest go too.
func (t *tracer) takeLeave(status unix.WaitStatus) {
	if !t.started {
		return
	}
	left := len(t.processes())
	switch {
	case status.Signal() == unix.SIGKILL:
		t.killAll()
	case status.Signal() == unix.SIGINT:
		t.killAfterGrace() // Ctrl-C has reached them all
	case status.Signaled():
		t.endAll()
	case left > 0:
		say(fmt.Sprintf("the program has left processes running (%d), which stay under the faults", left))
	}
	switch {
	case t.result.Faulted:
	case left > 0 && status.Exited():
		say("no fault has been in force at any read of a clock so far")
	default:
		say("no fault was in force at any read of a clock: " + t.whyNoFault())
	}
	// Whoever reads standard error would otherwise wait for a daemon to end.
	if null, err := os.Open(os.DevNull); err == nil {
		t.unheard = unix.Dup2(int(null.Fd()), unix.Stderr) == nil
	}
}

func (t *tracer) whyNoFault() string {
	first := never
	for _, f := range t.job.Scenario.Faults {
		from, _ := f.Span()
		first = min(first, from)
	}
	switch ended := t.clocks.now(); {
	case len(t.result.Stopped) == 0:
		return "the scenario has none"
	case first > ended && first != never:
		return fmt.Sprintf("the program ended after %s, and the first fault comes at %s", text.Rounded(ended), text.Duration(first))
	case t.reads == 0:
		return "the program read no clock that the scenario touches"
	}
	return fmt.Sprintf("the program's reads of the touched clocks (%d) all missed the faults", t.reads)
}
