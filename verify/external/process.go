package external

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// grace is how long a process may take to exit once its input has ended.
const grace = 500 * time.Millisecond

// A process is a running command, together with all that it starts.
type process struct {
	stdin, stdout *os.File
	stderr        tail

	cmd    *exec.Cmd
	kill   context.CancelFunc
	killed bool          // it outstayed its grace
	gone   chan struct{} // closed when it has been reaped
}

// startProcess runs argv until it exits, is stopped, or ctx is cancelled.
func startProcess(ctx context.Context, argv []string, stderr io.Writer) (*process, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(argv[0], argv[1:]...), stderr: tail{also: stderr}, gone: make(chan struct{})}
	killGroup, err := p.start()
	if err != nil {
		p.closePipes()
		return nil, err
	}

	ctx, p.kill = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() {
		_ = p.cmd.Process.Kill()
		p.closePipes()
	})
	go func() {
		defer close(p.gone)
		_ = p.cmd.Wait() // ProcessState has the outcome
		killGroup()
	}()
	return p, nil
}

// start makes its own pipes, since Wait would close those of package exec while
// the process's last words are still in them.
func (p *process) start() (killGroup func(), err error) {
	var theirIn, theirOut *os.File
	if theirIn, p.stdin, err = os.Pipe(); err != nil {
		return nil, err
	}
	defer release(theirIn)
	if p.stdout, theirOut, err = os.Pipe(); err != nil {
		return nil, err
	}
	defer release(theirOut)

	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = theirIn, theirOut, &p.stderr
	p.cmd.WaitDelay = grace / 5 // its children may hold standard error open
	return startGroup(p.cmd)
}

// stop ends the process, by force if need be, and returns how it ended.
func (p *process) stop() string {
	release(p.stdin)
	select {
	case <-p.gone:
	case <-time.After(grace):
		p.killed = true
	}
	p.kill()
	<-p.gone
	if p.killed {
		return "closed its standard output"
	}
	return fmt.Sprintf("ended (%v)", p.cmd.ProcessState)
}

func (p *process) closePipes() {
	release(p.stdin)
	release(p.stdout)
}

// release closes a pipe that may be nil, or closed already.
func release(pipe *os.File) { _ = pipe.Close() }
