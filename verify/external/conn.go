package external

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/text"
)

const (
	maxLine = 1024 // bytes, with its ending

	printElsewhere = "print anything else to standard error"
	flushEachLine  = "end each line with a newline, and flush standard output"
)

var errTimeout = errors.New("timed out")

// A conn exchanges lines with a process, and words whatever goes wrong.
type conn struct {
	name    string
	process *process
	in      *bufio.Reader
	out     *bufio.Writer

	// Not every platform's pipes have deadlines, so a timeout cancels ctx,
	// which closes them.
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timeout  time.Duration
	watchdog *time.Timer

	pending  string // the command that awaits its answer; "" for the handshake
	received int    // lines since that command
	line     string // the last of them
}

// dial starts a process, and reads its handshake.
func dial(ctx context.Context, argv []string, opts Options) (*conn, handshake, error) {
	c := &conn{name: nameOf(argv), timeout: opts.Timeout}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	p, err := startProcess(c.ctx, argv, opts.Stderr)
	if err != nil {
		c.cancel(nil)
		return nil, handshake{}, fmt.Errorf("cannot start the timer: %w", err)
	}
	c.process, c.in, c.out = p, bufio.NewReaderSize(eager(p.stdout), maxLine), bufio.NewWriter(p.stdin)
	c.watchdog = time.AfterFunc(c.timeout, func() { c.cancel(errTimeout) })

	line, err := c.receive()
	if err != nil {
		return nil, handshake{}, err
	}
	c.answered()
	declared, err := parseHandshake(strings.TrimPrefix(line, "\uFEFF"))
	if err != nil {
		return nil, handshake{}, c.reject(err)
	}
	return c, declared, nil
}

// command sends a line that must be answered within the timeout.
func (c *conn) command(line string) {
	c.pending, c.received = line, 0
	c.watchdog.Reset(c.timeout)
	c.send(line)
}

func (c *conn) answered() { c.watchdog.Stop() }

// send ignores errors. A process that has stopped listening may have said why
// first, and receive finds either that or its end.
func (c *conn) send(line string) {
	_, _ = c.out.WriteString(line)
	_ = c.out.WriteByte('\n')
	_ = c.out.Flush()
}

// receive returns the next line. After an error, the process is gone.
func (c *conn) receive() (string, error) {
	line, err := c.in.ReadSlice('\n')
	if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
		return "", c.lost(string(line))
	}
	c.line = strings.TrimRight(string(line), " \r\n")
	c.received++
	if err != nil {
		return "", c.reject(fmt.Errorf("a line may not be longer than %d bytes", maxLine))
	}
	return c.line, nil
}

// reject ends the process for the last line that it sent.
func (c *conn) reject(why error) error {
	c.close()
	return c.explain(fmt.Errorf("sent %s: %w", text.Quote(c.line), why))
}

// lost ends a process from which no more can be read, and says why that is.
func (c *conn) lost(unfinished string) error {
	cause := context.Cause(c.ctx)
	ending := c.close()
	awaited := "its handshake"
	if c.pending != "" {
		awaited = fmt.Sprintf("its answer to %q", c.pending)
	}
	if cause == nil {
		return c.explain(fmt.Errorf("%s before %s", ending, awaited))
	}
	if !errors.Is(cause, errTimeout) {
		return fmt.Errorf("timer %s was stopped: %w", c.name, cause)
	}

	late := fmt.Sprintf("did not send %s within %s", awaited, text.Duration(c.timeout))
	if c.received > 0 {
		late += fmt.Sprintf("; request %d, %s, was its last", c.received, text.Quote(c.line))
	}
	if unfinished != "" {
		late += fmt.Sprintf("; it left %s unfinished", text.Quote(unfinished))
	}
	return c.explain(fmt.Errorf("%s; %s", late, flushEachLine))
}

func (c *conn) explain(err error) error {
	return fmt.Errorf("timer %s %w%s", c.name, err, c.process.stderr.show())
}

// close may be called again. It returns how the process ended.
func (c *conn) close() string {
	c.watchdog.Stop()
	defer c.cancel(nil)
	return c.process.stop()
}
