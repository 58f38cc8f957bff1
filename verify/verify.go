// Package verify runs a timer through a scenario or a trace, and judges its
// readings against true time.
//
// The checker sees only true time, the readings, and what the faults did. It
// shares no logic with any timer. Each [Property] is promised under certain
// conditions, and a [Verdict] tells "held" apart from "not promised here". The
// same scenario gives the same verdict on every platform, in constant memory.
//
// [Hunt] draws scenarios until one fails, and [Shrink] makes it small; both work
// on any function from a scenario to an error. A [World] gives simulated clocks
// to code that takes a func() time.Time. From a Go test, start with package
// verifytest.
package verify

import (
	"errors"
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/harm"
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
	// New starts a timer on a source, which is also a [source.Pinner] and is for
	// one goroutine. A hunt calls New from several at once.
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

// Check runs the subject through s, and returns the first [*Violation] or an
// [ErrNoVerdict]. It is the function to give to [Hunt].
func (sub Subject) Check(s scenario.Scenario) error {
	verdict, err := Run(sub, s, nil)
	if err != nil {
		return err
	}
	return verdict.Err()
}

// Run takes a new timer through a scenario. If observe is not nil, it sees
// every reading. Any error is an [ErrNoVerdict].
func Run(sub Subject, s scenario.Scenario, observe func(Reading)) (Verdict, error) {
	if err := s.Validate(); err != nil {
		return Verdict{}, fmt.Errorf("%w: %w", ErrNoVerdict, err)
	}
	fake, faulty, _ := s.Build()
	witness := harm.WitnessOf(faulty)
	witness.Unshare()
	r := newRun(sub, faulty, fake.Now, observe)
	r.conditions = newSimulation(witness, &r.probe, &r.terms)

	return r.do(func() error {
		faulty.BeginRead()
		if err := r.start(fake.Now()); err != nil {
			return err
		}
		for step := range s.Steps(fake.Now) {
			fake.Advance(step.At - fake.Now())
			faulty.BeginRead()
			if step.Reset {
				r.reset(fake.Now())
			} else {
				r.read(fake.Now())
			}
			if r.err != nil {
				break
			}
		}
		if fake.Now() == arith.Forever {
			return errors.New("true time has run past 292 years")
		}
		return nil
	})
}
