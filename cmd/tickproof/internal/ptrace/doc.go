// Package ptrace runs any Linux program under a scenario's faults. [Exec] is for
// tickproof run, and replaces this process with the program. [Run] is for a hunt,
// and runs the program as a child.
//
// # Reads
//
// A program reads its clocks through the vDSO, a library of the kernel's that
// makes no system call. At each exec the tracer hides that library (exec.go), and
// the program falls back on system calls. A seccomp filter, which is a rule that
// the kernel applies to each call, stops just those that concern a faulted clock
// (filter.go). The tracer answers them (calls.go) through ptrace, the interface
// that debuggers use (thread.go). Its main loop is in tracer.go.
//
// Real time is what has really passed since the program began. True time, in which
// faults are placed, adds the scenario's suspends, which take no real time (clocks.go).
//
// # Waits
//
// The kernel still does all the waiting. A deadline on a faulted clock is
// exchanged for the real instant at which that clock will reach it (calls.go,
// timers.go). Where that instant is not known yet, or changes, the wait is
// "reviewed": interrupted, and begun again (review.go). Only a process can set its
// own timers, so the tracer may borrow a thread for such an "errand" (errand.go).
//
// # Processes
//
// This executable is started again, under other names, in three roles (launch.go).
// The launcher becomes the program of a Run. The tracer of an Exec has a process to
// itself, and the starter starts it, so that it is not the program's child
// (detached.go). An init function takes up the role, so any binary that imports
// the package can serve.
package ptrace

import (
	"errors"
	"io"
	"time"

	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// Errors of a program that never began.
var (
	ErrUnavailable   = errors.New("programs cannot be traced here")
	ErrNotFound      = errors.New("command not found")
	ErrNotExecutable = errors.New("cannot be executed")
)

// A Job is one run of a program, with no terminal and no input.
type Job struct {
	Argv     []string
	Scenario scenario.Scenario
	Watch    []timeline.Clock // whose reads go into the result, even if no fault touches them
	Output   io.Writer        // takes both of the program's streams
	Timeout  time.Duration    // of real time; 0 for none
}

// A Result is what became of a [Job].
type Result struct {
	Status   int    // with which the first process exited, or else
	Signal   string // the name of the signal that ended it
	TimedOut bool
	Length   time.Duration // of real time

	Stopped []timeline.Clock                   // whose reads went through the tracer: the touched and the watched
	Reads   map[timeline.Clock][]time.Duration // the true times at which the watched ones were read
	Faulted bool                               // a fault was in force at some read, or at the end of some wait

	Warnings []string
	Escaped  bool // some process kept the real clocks; a warning names it
}
