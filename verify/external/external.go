// Package external checks a timer that lives in another process, and so may be
// written in any language. The timer asks for the simulated clocks over its
// standard input and output. The file docs/protocol.md has the protocol, and
// include/tickproof.h speaks it for C and C++.
//
// Each run has a process of its own, so that nothing carries over from one
// scenario to the next. A process that cannot start, hangs, exits or breaks the
// protocol ends its run with an error, and no verdict.
//
// When a run ends, however it ends, its process is gone. On Unix and Windows so
// are all that it started, except one that has left its Unix process group.
package external

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

const defaultTimeout = 5 * time.Second

// Options say how the timer's processes are run.
type Options struct {
	// Timeout is how much real time any one answer may take. The default is 5 s.
	Timeout time.Duration
	// Stderr receives the processes' standard error, one write at a time. With
	// or without it, an error shows the last few lines.
	Stderr io.Writer
}

// Subject runs the command argv once for its handshake, and returns the timer
// that it declares. Cancelling ctx ends every run of the subject.
//
// The timer is held to the bound of its handshake, which depends on each
// machine's tick, unless the caller sets the subject's Bound. If it declares a
// width, its readings may wrap: set Wrap to 0 to count that as a failure.
func Subject(ctx context.Context, argv []string, opts Options) (verify.Subject, error) {
	if len(argv) == 0 || argv[0] == "" {
		return verify.Subject{}, errors.New("the timer's command is empty")
	}
	if opts.Timeout < 0 {
		return verify.Subject{}, errors.New("the timeout may not be negative")
	}
	argv = slices.Clone(argv)
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	if opts.Stderr != nil {
		opts.Stderr = &lockedWriter{w: opts.Stderr}
	}

	c, declared, err := dial(ctx, argv, opts)
	if err != nil {
		return verify.Subject{}, err
	}
	c.close()

	return verify.Subject{
		Name:       nameOf(argv),
		Summary:    text.Safe(strings.Join(argv, " ")),
		Resolution: declared.resolution,
		Wrap:       declared.wrap(),
		New: func(src source.Source) (verify.Timer, error) {
			return startTimer(ctx, argv, opts, declared, src)
		},
	}, nil
}

func nameOf(argv []string) string {
	return text.Safe(strings.TrimSuffix(filepath.Base(argv[0]), ".exe"))
}
