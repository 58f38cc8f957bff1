package ptrace

import (
	"errors"
	"io"
	"time"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/world"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// Errors of a program that never began.
var (
	ErrUnavailable   = errors.New("programs cannot be traced here")
	ErrNotFound      = errors.New("command not found")
	ErrNotExecutable = errors.New("cannot be executed")
)

// Options say what follows the clocks, and whether time is skipped.
type Options struct {
	RealFileTimes, RealIOURing bool
	SkipIdle                   bool
}

// A Job is one run of a program, with no terminal and no input.
type Job struct {
	Argv     []string
	Scenario scenario.Scenario
	Options  Options
	Watch    []timeline.Clock // whose reads go into the result, even if no fault touches them
	Output   io.Writer        // takes both of the program's streams

	Timeout     time.Duration // of real time; 0 for none
	TrueTimeout time.Duration // as TrueLength counts; 0 for none
}

// A Result is what became of a [Job].
type Result struct {
	Status   int    // with which the first process exited, or else
	Signal   string // the name of the signal that ended it
	TimedOut bool

	Length     time.Duration // of real time
	TrueLength time.Duration // with the time that was skipped, but not the suspends that passed at once
	Idle       time.Duration // what is left of Length after the processor time of the program and its tracer

	Stopped  []timeline.Clock                              // that the first machine's program did not get from the kernel: the touched and the watched
	Reads    map[timeline.Clock][]time.Duration            // the true times at which the watched ones were read, on machines with no name
	Machines map[string]map[timeline.Clock][]time.Duration // the same for each named machine that started
	Faulted  bool                                          // a program met a fault: in a read, a wait or a file's time

	SawNewFile bool // a program was shown the times of a file that has changed during the run

	Warnings []string
	Escaped  bool // some process kept the real clocks; a warning names it
}

// Touched returns the clocks that s can part from the real ones, or why a program
// cannot be run under it here. The error for a fault is a [*faults.Error].
func Touched(s scenario.Scenario) ([]timeline.Clock, error) {
	if errPlatform != nil {
		return nil, errPlatform
	}
	return world.Touched(s)
}
