//go:build linux && amd64

package ptrace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/inherited"
)

// The names under which this executable starts itself.
const (
	launcherName = "tickproof-launcher" // becomes the program of a Run
	starterName  = "tickproof-starter"  // starts the tracer of an Exec, and leaves it with no parent
	tracerName   = "tickproof-tracer"

	self = "/proc/self/exe"
)

// A role has its link as standard input, which leaves every other descriptor to the program.
func init() {
	roles := map[string]func(*os.File) error{launcherName: serveAsLauncher, starterName: serveAsStarter, tracerName: serveAsTracer}
	if len(os.Args) == 0 || roles[os.Args[0]] == nil {
		return
	}
	fd, err := unix.FcntlInt(uintptr(unix.Stdin), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		os.Exit(1)
	}
	closeFD(unix.Stdin)
	_, _ = unix.Open(os.DevNull, unix.O_RDONLY, 0)
	if roles[os.Args[0]](os.NewFile(uintptr(fd), "link")) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// overLink makes a role that tells the other end why it has failed.
func overLink(socket *os.File, serve func(link) error) error {
	l := newLink(socket)
	err := serve(l)
	if err != nil {
		_ = l.send(failure(err))
	}
	return err
}

// startSelf starts this executable in a session of its own, and returns a socket to it.
func startSelf(argv []string, output *os.File) (*exec.Cmd, *os.File, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "link"), os.NewFile(uintptr(ends[1]), "link")
	defer func() { _ = theirs.Close() }()
	cmd := &exec.Cmd{Path: self, Args: argv, Stdin: theirs, Stdout: output, Stderr: output, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	if err := cmd.Start(); err != nil {
		_ = ours.Close()
		return nil, nil, fmt.Errorf("%w: tickproof cannot start itself, as under an emulator or with no /proc: %w", ErrUnavailable, err)
	}
	return cmd, ours, nil
}

// admit is the tracer's answer to the request that become sends.
func (t *tracer) admit(l link, request message, ignored signalSet) error {
	if err := t.seize(request.Pid, request.Tid); err != nil {
		return err
	}
	return l.send(message{Plan: t.first.plan, Ignored: ignored})
}

// become asks a tracer to take the calling thread, and executes the program. It
// returns only on failure.
func become(ask func(message) (message, error), request message, argv []string) error {
	path, err := exec.LookPath(argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return notRun(argv[0], err)
	}
	request.Pid, request.Tid = os.Getpid(), unix.Gettid()
	reply, err := ask(request)
	if err != nil {
		return err
	}
	if err := confine(compileFilter(reply.Plan.rules())); err != nil {
		return err
	}
	(ignoredAtStart() | reply.Ignored).ignore()
	for _, fd := range inherited.ClosedStreams {
		unix.CloseOnExec(fd)
	}
	err = syscall.Exec(path, argv, os.Environ())
	if errors.Is(err, unix.ENOEXEC) && isText(path) {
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
func forbidden(errno error, tid int) error {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	tracerPid := readProc(tid, "status").number("TracerPid")
	advice := "in a container, allow it, as with docker run --cap-add SYS_PTRACE"
	switch level := strings.TrimSpace(string(scope)); {
	case tracerPid != 0:
		advice = "tickproof is itself being traced, as by a debugger; run it outside that"
	case level == "2" || level == "3":
		advice = "the setting kernel.yama.ptrace_scope is " + level + "; have it lowered to 1"
	case errors.Is(errno, unix.ENOSYS):
		advice = "emulators lack it; use an amd64 machine or a whole virtual machine"
	}
	return fmt.Errorf("%w: ptrace was refused (%w); %s", ErrUnavailable, errno, advice)
}
