//go:build linux && amd64

package ptrace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// Run runs a job as a child of this process, and leaves none of its processes
// behind. Cancelling ctx ends them, and is an error. Runs may overlap.
func Run(ctx context.Context, job Job) (result Result, err error) {
	from, to, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	traced := make(chan struct{})
	go func() {
		defer close(traced)
		runtime.LockOSThread() // for good: the thread's end kills whatever it still traces
		result, err = trace(ctx, job, to)
		_ = to.Close()
		_ = from.SetReadDeadline(time.Now().Add(grace)) // in case the pipe was passed to a stranger
	}()
	_, _ = io.Copy(cmp.Or(job.Output, io.Discard), from)
	_ = from.Close()
	<-traced
	return result, cmp.Or(ctx.Err(), err)
}

func trace(ctx context.Context, job Job, output *os.File) (Result, error) {
	t, err := newTracer("", job)
	if err != nil {
		return Result{}, err
	}
	defer t.close()
	t.onFirstEnd = func(unix.WaitStatus) { t.endAll() }
	launcher, socket, err := startSelf(append([]string{launcherName}, job.Argv...), output)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = socket.Close() }()
	l := newLink(socket)
	request, err := l.receive()
	if err == nil {
		err = t.admit(l, request, ignoredAtStart())
	}
	if err != nil {
		_, _ = launcher.Process.Kill(), launcher.Wait()
		return Result{}, err
	}
	_ = launcher.Process.Release() // serve waits for it
	if err := t.serve(ctx); err != nil {
		return Result{}, err
	}
	if !t.started {
		_, err := l.receive()
		return Result{}, cmp.Or(err, errors.New("the program never began"))
	}
	return t.result, nil
}

func serveAsLauncher(socket *os.File) error {
	return overLink(socket, func(l link) error { return become(l.ask, message{}, os.Args[1:]) })
}
