//go:build linux && amd64

package ptrace

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/inherited"
)

// serveAsInit is for a container's first process, which adopts every orphan. The
// tracer would be the child of a program that may wait for all its children. So this
// process stays to reap them, runs the same command as its child, and ends as that does.
func serveAsInit() error {
	signals := make(chan os.Signal, 64)
	signal.Notify(signals)
	(ignoredAtStart() &^ setOf(unix.SIGCHLD)).ignore()
	streams := []uintptr{0, 1, 2}
	for _, fd := range inherited.ClosedStreams {
		streams[fd] = ^uintptr(0)
	}
	group, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	child, err := syscall.ForkExec(self, os.Args, &syscall.ProcAttr{
		Env: os.Environ(), Files: streams,
		// In this process's group it would get each Ctrl-C twice.
		Sys: &syscall.SysProcAttr{Setpgid: true, Foreground: err == nil && group == unix.Getpgrp()},
	})
	if err != nil {
		return err
	}
	go func() {
		for s := range signals {
			if number, _ := s.(unix.Signal); number != unix.SIGCHLD && number != unix.SIGURG { // the second is Go's own
				_ = unix.Kill(child, number)
			}
		}
	}()
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, unix.EINTR):
			return err
		case pid == child && status.Signaled():
			os.Exit(128 + int(status.Signal())) // no signal of its own can end this process
		case pid == child:
			os.Exit(status.ExitStatus())
		}
	}
}
