//go:build linux && amd64

package ptrace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/timeline"
)

// The names under which this executable starts itself.
const (
	launcherName = "tickproof-launcher" // becomes the program of a Run
	starterName  = "tickproof-starter"  // starts the tracer of an Exec, and leaves it with no parent
	tracerName   = "tickproof-tracer"

	self   = "/proc/self/exe"
	linkFD = 3
)

func init() {
	roles := map[string]func(link) error{launcherName: serveAsLauncher, starterName: serveAsStarter, tracerName: serveAsTracer}
	if len(os.Args) == 0 || roles[os.Args[0]] == nil {
		return
	}
	unix.CloseOnExec(linkFD)
	l := newLink(linkFD)
	if err := roles[os.Args[0]](l); err != nil {
		l.fail(err)
		os.Exit(1)
	}
	os.Exit(0)
}

// A link joins the tracer to the process that will become the program.
type link struct {
	*os.File
	in *json.Decoder
}

// A message goes either way over a link.
type message struct {
	Pid, Tid int
	Scenario []byte
	Stopped  []timeline.Clock
	Error    string
}

func newLink(fd int) link {
	file := os.NewFile(uintptr(fd), "link")
	return link{file, json.NewDecoder(file)}
}

// startSelf starts this executable in a session of its own, with a link to it.
func startSelf(argv []string, output *os.File) (*exec.Cmd, link, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, link{}, err
	}
	ours, theirs := newLink(ends[0]), newLink(ends[1])
	defer theirs.close()
	cmd := &exec.Cmd{
		Path: self, Args: argv, Stdout: output, Stderr: output,
		ExtraFiles: []*os.File{theirs.File}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		ours.close()
		return nil, link{}, fmt.Errorf("%w: tickproof cannot start itself, as under an emulator or with no /proc: %w", ErrUnavailable, err)
	}
	return cmd, ours, nil
}

func (l link) close() { _ = l.Close() }

func (l link) send(m message) error { return json.NewEncoder(l).Encode(m) }

func (l link) fail(err error) { _ = l.send(message{Error: err.Error()}) }

func (l link) receive() (m message, err error) {
	if err := l.in.Decode(&m); err != nil {
		return m, fmt.Errorf("a process of tickproof's has gone: %w", err)
	}
	if m.Error == "" {
		return m, nil
	}
	for _, known := range []error{ErrUnavailable, ErrNotFound, ErrNotExecutable} {
		if before, after, found := strings.Cut(m.Error, known.Error()); found {
			return m, fmt.Errorf("%s%w%s", before, known, after)
		}
	}
	return m, errors.New(m.Error)
}

// admit is the tracer's answer to the request that become sends.
func (t *tracer) admit(l link, request message) error {
	if err := t.seize(request.Pid, request.Tid); err != nil {
		return err
	}
	return l.send(message{Stopped: t.result.Stopped})
}

// become has the calling thread traced, and executes the program. It returns only on failure.
func become(l link, scenarioFile []byte, argv []string) error {
	path, err := exec.LookPath(argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return notRun(argv[0], err)
	}
	if err := l.send(message{Pid: os.Getpid(), Tid: unix.Gettid(), Scenario: scenarioFile}); err != nil {
		return err
	}
	reply, err := l.receive()
	if err != nil {
		return err
	}
	if err := confine(compileFilter(rulesFor(reply.Stopped))); err != nil {
		return err
	}
	if err = syscall.Exec(path, argv, os.Environ()); errors.Is(err, unix.ENOEXEC) && isText(path) {
		err = syscall.Exec("/bin/sh", append([]string{"sh", path}, argv[1:]...), os.Environ())
	}
	return notRun(argv[0], err)
}

// isText picks out a script with no #! line, which shells run all the same.
func isText(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && !strings.Contains(string(data), "\x00")
}

func notRun(name string, err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", name, ErrNotFound)
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		err = errno
	}
	return fmt.Errorf("%s %w: %w", name, ErrNotExecutable, err)
}

// confine installs the filter. It also gives up the right to set the machine's
// clock, which a program run by root might otherwise set from the faulty one.
func confine(filter []unix.SockFilter) error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	err := cmp.Or(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), unix.Capget(&header, &sets[0]))
	if low := &sets[0]; err == nil && low.Permitted&(1<<unix.CAP_SYS_TIME) != 0 {
		low.Effective &^= 1 << unix.CAP_SYS_TIME
		low.Permitted &^= 1 << unix.CAP_SYS_TIME
		err = unix.Capset(&header, &sets[0])
	}
	if err == nil {
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		_, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, filterFlags, uintptr(unsafe.Pointer(&program)))
		err = errorOf(errno)
	}
	if err != nil {
		return fmt.Errorf("%w: a seccomp filter was refused (%w); that takes Linux 5.0 or later, and no emulator", ErrUnavailable, err)
	}
	return nil
}

// forbidden explains why a thread could not be traced.
func forbidden(errno unix.Errno, tid int) error {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	tracerPid, _ := number((&thread{tid: tid}).proc("status"), "TracerPid")
	advice := "in a container, allow it, as with docker run --cap-add SYS_PTRACE"
	switch level := strings.TrimSpace(string(scope)); {
	case tracerPid != 0:
		advice = "tickproof is itself being traced, by a debugger or another tickproof; run it outside that"
	case level == "2" || level == "3":
		advice = "the setting kernel.yama.ptrace_scope is " + level + "; have it lowered to 1"
	case errno == unix.ENOSYS:
		advice = "emulators lack it; use an amd64 machine or a whole virtual machine"
	}
	return fmt.Errorf("%w: ptrace was refused (%w); %s", ErrUnavailable, errno, advice)
}
