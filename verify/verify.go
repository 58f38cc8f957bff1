// Package verify runs a timer through a scenario or a trace, and judges its
// readings against true time.
//
// The judge sees only true time, the readings, and what the faults did. It
// shares no logic with any timer. Each [Property] is promised under certain
// conditions, and a [Verdict] tells "held" apart from "not promised here". The
// same scenario gives the same verdict on every platform, in constant memory.
//
// [Subject.Hunt] draws scenarios until one breaks a timer, and makes it small.
// [Hunt] and [Shrink] do that for any function from a scenario to an error. From
// a Go test, start with package verifytest for a timer, and with package sim for
// code that uses one.
package verify

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/inject"
	"github.com/tickproof/tickproof/internal/judge"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

// A Timer is the thing under test. It may also have any of these methods:
//
//	Bound() time.Duration // the error bound that it declares
//	Corrections() int64   // how many it has reported; smooth allows none
//	Stats() timer.Stats   // the same, for a timer of package timer
//	Err() error           // why it could not be read; ends the run with no verdict
//	Close() error         // called when the run is over
type Timer interface {
	Elapsed() time.Duration
	Reset()
}

// A Subject is a kind of timer, and what it is held to.
type Subject struct {
	Name    string
	Summary string // one line; optional
	// New starts a timer on a source, which is for one goroutine. It is also a
	// [source.Pinner] and, in a scenario, a [source.Dater] and a [source.Sleeper].
	// New and Reset may spin or sleep to calibrate. A hunt calls New from several
	// goroutines at once.
	New func(source.Source) (Timer, error)

	Properties []Property    // default all
	Bound      time.Duration // default the timer's own, or else 2 x TickStep + 5 µs
	Resolution time.Duration // readings are multiples of this; every limit allows for it
	Wrap       time.Duration // readings wrap at this by design; default never
	Window     time.Duration // the timer has a fast path with this window, and its exception
}

// ErrNoVerdict marks an error that is about the harness or its input, where a
// [Violation] is about the timer. It stops a hunt without being a finding.
var ErrNoVerdict = errors.New("no verdict")

// ErrNotJudged is the [ErrNoVerdict] of a run that showed nothing either way. A
// hunt goes on past it, and has no verdict only if every run was so.
var ErrNotJudged = fmt.Errorf("%w: nothing was judged", ErrNoVerdict)

// Check runs the subject through s, and returns the first [*Violation] or an
// [ErrNoVerdict]. If none of the subject's properties applied, that is an
// [ErrNotJudged].
func (sub Subject) Check(s scenario.Scenario) error {
	verdict, err := Run(sub, s, nil)
	return cmp.Or(err, verdict.conclusion())
}

// Run takes a new timer through a scenario. If observe is not nil, it sees
// every reading. Any error is an [ErrNoVerdict], which includes a timer that
// reads no simulated clock, and a run with no reads.
func Run(sub Subject, s scenario.Scenario, observe func(Reading)) (Verdict, error) {
	verdict, _, err := simulate(sub, s, observe)
	return verdict, err
}

// simulate is Run, and tells which clocks were read.
func simulate(sub Subject, s scenario.Scenario, observe func(Reading)) (Verdict, clockSet, error) {
	if err := s.Validate(); err != nil {
		return Verdict{}, 0, fmt.Errorf("%w: %w", ErrNoVerdict, err)
	}
	// Going by real time makes a run less repeatable, so it is done only for a
	// timer that has been seen to sleep.
	r, steps := newSimulation(sub, s, observe)
	verdict, err := r.do(steps)
	if r.sleptUnheeded() {
		r, steps = newSimulation(sub, s, observe)
		r.probe.start.followSleep = true
		verdict, err = r.do(steps)
	}
	return verdict, r.probe.asked, err
}

// newSimulation returns a run on the machine of a valid scenario, and its steps.
func newSimulation(sub Subject, s scenario.Scenario, observe func(Reading)) (*run, func() error) {
	fake, _ := source.NewFake(s.Machine)
	tl, _ := faultlist.Compile(inject.Machine(fake, fake.Now), s.Faults...)
	faulty := inject.Simulate(fake, tl)
	r := newRun(sub, faulty.Source, faulty.Now, judge.Simulation(tl, s.Machine), observe)
	r.probe.start = &start{fake: fake}

	return r, func() error {
		if err := r.start(simulatedProbe{&r.probe, faulty, tl.Uncounted}, faulty.BeginAt(0)); err != nil || r.sleptUnheeded() {
			return err
		}
		for step := range s.Steps(fake.Now) { // it lags only behind still reads, which make none late
			if step.Reset {
				r.probe.still = nil
				r.reset(faulty.BeginAt(step.At))
			} else {
				step.At, r.probe.still = faulty.BeginStill(step.At)
				r.read(step.At)
			}
			if r.err != nil {
				break
			}
		}
		if fake.Now() == arith.Forever {
			return errors.New("true time has run past 292 years")
		}
		return nil
	}
}
