//go:build linux && amd64

package ptrace

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
)

// Exec replaces this process with the program, on a new machine that suffers the
// faults of s. The name may be empty. It returns only on failure.
//
// Within a world, the machine joins that. Otherwise a tracer is started, and stands
// aside in a session of its own, so nothing needs passing on: signals, job control,
// the terminal and the exit status are the program's own. It says what it must on
// standard error, and ends with the world's last process.
func Exec(name string, s scenario.Scenario, options Options, argv []string) error {
	if _, err := Touched(s); err != nil {
		return err
	}
	runtime.LockOSThread()
	request := message{Name: name, Scenario: s, Options: options}
	if inWorld() {
		return become(askOwnTracer, request, argv)
	}
	if os.Getpid() == 1 {
		return serveAsInit()
	}
	starter, socket, err := startSelf([]string{starterName}, os.Stderr)
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	var pid int32
	_, err = io.ReadFull(socket, bytesOf(&pid))
	_ = starter.Wait()
	if err != nil {
		return fmt.Errorf("%w: tickproof could not start its tracer", ErrUnavailable)
	}
	// Yama otherwise lets a process be traced only by its ancestors. Without Yama, this fails.
	_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(pid), 0, 0, 0)
	return become(newLink(socket).ask, request, argv)
}

// serveAsStarter keeps the tracer from being the program's child, which the program
// might wait for, and from holding open the program's files.
func serveAsStarter(socket *os.File) error {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	tracer := &exec.Cmd{Path: self, Args: []string{tracerName}, Dir: "/", Stdin: socket, Stderr: os.Stderr}
	if err := tracer.Start(); err != nil {
		return err
	}
	_, err = socket.Write(bytesOf(new(int32(tracer.Process.Pid))))
	return err
}

func serveAsTracer(socket *os.File) error {
	signal.Ignore(syscall.SIGPIPE)
	_ = os.WriteFile("/proc/self/comm", []byte("tickproof"), 0) // for ps
	return overLink(socket, func(l link) error {
		request, err := l.receive()
		if err != nil {
			return err
		}
		t, err := newTracer(request.Name, Job{Scenario: request.Scenario, Options: request.Options})
		if err != nil {
			return err
		}
		defer t.close()
		t.onWarning, t.onFirstEnd = func(_ *process, message string) { say(os.Stderr, message) }, t.takeLeave
		if t.name != "" {
			if err := t.listen(); err != nil {
				return err
			}
		}
		if err := t.admit(l, request, 0); err != nil {
			return err
		}
		if err := t.serve(context.Background()); err != nil {
			say(os.Stderr, err.Error())
		}
		return nil
	})
}

func say(to io.Writer, message string) { _, _ = fmt.Fprintln(to, "tickproof:", text.Safe(message)) }

// takeLeave has the last word, when the first process ends. To whoever started it,
// that process is tickproof, so if it is killed the rest go too.
func (t *tracer) takeLeave(status unix.WaitStatus) {
	if !t.started {
		return
	}
	left := len(t.processes)
	switch {
	case status.Signal() == unix.SIGKILL:
		t.killAll()
	case status.Signal() == unix.SIGINT:
		t.killAfterGrace() // Ctrl-C has reached them all
	case status.Signaled():
		t.endAll()
	case left > 0:
		say(os.Stderr, fmt.Sprintf("the program has left processes running (%d), which stay under the faults", left))
	}
	for _, name := range faultlist.Names(t.job.Scenario.Faults) {
		if t.result.Machines[name] == nil {
			say(os.Stderr, "some faults are on "+name+", but no machine has had that name")
		}
	}
	switch s := t.job.Scenario; {
	case t.result.Faulted:
	case len(s.Faults) == 0 && (len(t.result.Machines) > 0 || t.job.Options.SkipIdle): // none was asked for
	case left > 0 && status.Exited():
		say(os.Stderr, "no fault has been in force at any read of a clock so far")
	default:
		say(os.Stderr, "no fault was in force at any read of a clock: "+t.whyNoFault())
	}
	t.letGoOfStderr()
}

// letGoOfStderr is for a pipe, whose reader would otherwise wait for a daemon to end.
// A warning then goes to the standard error of the process that it is about.
func (t *tracer) letGoOfStderr() {
	if info, err := os.Stderr.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return
	}
	_ = unix.Dup2(unix.Stdin, unix.Stderr) // which is /dev/null
	t.onWarning = func(p *process, message string) {
		if theirs, err := os.OpenFile(procPath(p.pid, "fd/2"), os.O_WRONLY|os.O_APPEND|unix.O_NONBLOCK|unix.O_NOCTTY, 0); err == nil {
			say(theirs, message)
			_ = theirs.Close()
		}
	}
}

func (t *tracer) whyNoFault() string {
	s, first := t.job.Scenario, never
	for _, f := range s.Faults {
		from, _ := f.Span()
		first = min(first, from)
	}
	switch ended := t.world.Now(); {
	case len(s.Faults) == 0 && len(t.result.Stopped) == 0:
		return "the scenario has none"
	case first > ended && first != never:
		return fmt.Sprintf("the program ended after %s, and the first fault comes at %s", text.Rounded(ended), text.Duration(first))
	case !t.anyRead:
		return "the program read no clock that the scenario touches"
	}
	return "the program's reads of the touched clocks all missed the faults"
}
