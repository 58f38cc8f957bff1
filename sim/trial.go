package sim

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickproof/tickproof/internal/timepatch"
	"github.com/tickproof/tickproof/scenario"
)

// A trial is one run of a property, in a bubble of its own.
type trial struct {
	scenario  scenario.Scenario
	mostCalls int64
	patience  time.Duration // real time
	keepReads bool
}

// An outcome is what came of a trial.
type outcome struct {
	failure error
	ending  ending

	setAside   error  // why the run neither passed nor failed
	goroutines string // where they waited, if that is why

	took    time.Duration // real time
	length  time.Duration // true time
	calls   int64
	reads   []time.Duration
	faulted bool
}

// An ending tells one kind of failure from another.
type ending int

const (
	returned ending = iota
	reported        // on the run's T
	crashed
	deadlocked
	cutOff
)

var (
	errJammed     = errors.New("time cannot pass in a bubble while a goroutine waits for a mutex whose holder is asleep")
	errNeverWakes = errors.New("the property waits for a machine that never wakes")
	errSkipped    = errors.New("the property skipped itself")

	errTestFailed = errors.New("the test was failed from within the property, so nothing could be shrunk; use the clock's T in its place, or return an error")
	errHung       = errors.New("the property hangs in real time, as when it waits for the network, or for something that never comes while a ticker runs")
	errGoexit     = errors.New("the property ended its goroutine without returning")
)

// run returns an error if no trial of this property can give a verdict.
func (tr trial) run(t *testing.T, property func(*Clock) error) (outcome, error) {
	failedBefore, start := t.Failed(), time.Now()
	r := &bubbleRun{trial: tr, property: property}
	// synctest.Test panics if goroutines are left behind. That is no failure: a fault
	// may just have kept them waiting, and some libraries have no way to stop theirs.
	ended := isolate(func() { synctest.Test(t, r.inside) })
	o, err := r.watch(ended)
	r.over.Store(true)
	if t.Failed() && !failedBefore {
		err = errTestFailed
	}
	o.took = time.Since(start)
	return o, err
}

// A bubbleRun is a trial under way.
type bubbleRun struct {
	trial
	property func(*Clock) error

	begun    atomic.Pointer[beginning]
	result   atomic.Pointer[result]
	released atomic.Bool
	over     atomic.Bool // nobody waits for it any more
}

// A beginning is what the watcher outside needs to know of the bubble.
type beginning struct {
	clock *Clock
	name  string
	door  func(func()) // only under tickproof test
}

type result struct {
	outcome
	err error
}

// A bubble's time ends in the year 2262. It jumps this far only if nothing else can happen.
const horizon = 260 * 365 * 24 * time.Hour

// inside is the bubble's first goroutine.
func (r *bubbleRun) inside(t *testing.T) {
	timepatch.Move(timepatch.TrueTime) // package testing reads the time here too
	c, err := NewClock(r.scenario)
	if err != nil {
		r.result.Store(&result{err: err})
		return
	}
	c.usage.mostCalls, c.usage.keepReads, c.t = r.mostCalls, r.keepReads, newRunT(t)
	b := &beginning{clock: c, name: bubbleName()}
	if patched {
		b.door = timepatch.Door()
	}
	r.begun.Store(b)

	o := b.step(func() error { return r.property(c) })
	length := c.trueTime()
	c.t.cancel()
	for f := c.t.nextCleanup(); f != nil; f = c.t.nextCleanup() {
		if o.failure != nil { // in case the cleanup jams on a mutex that the failure has left locked
			r.result.Store(r.conclude(c, o))
		}
		tidied := b.step(func() error { f(); return nil })
		if o.failure == nil && o.setAside == nil {
			o = tidied
		}
	}
	o.length = length
	r.result.Store(r.conclude(c, o))
	r.release(c) // a goroutine that is left held might have a mutex that later runs need
	if r.over.Load() {
		select {} // package testing must not hear from us, since the test may have ended
	}
}

// step runs the property or a cleanup, until it ends or never can.
func (b *beginning) step(f func() error) (o outcome) {
	c := b.clock
	var failure error
	ended := isolate(func() {
		timepatch.Move(nil)
		failure = f()
	})
	select {
	case crash := <-ended:
		if crash != nil {
			return outcome{failure: crash, ending: crashed}
		}
		return outcome{failure: failure}
	case <-time.After(max(horizon-c.trueTime(), 24*time.Hour)):
	}
	waiting := describe(goroutinesOf(b.name))
	if now := c.trueTime(); c.latest.Load().Awake(now) != now {
		return outcome{setAside: errNeverWakes, goroutines: waiting}
	}
	return deadlock(waiting)
}

func deadlock(goroutines string) outcome {
	return outcome{failure: errors.New("deadlock: these goroutines wait for ever\n" + goroutines), ending: deadlocked, goroutines: goroutines}
}

// conclude prefers the cause of a failure to what followed from it.
func (r *bubbleRun) conclude(c *Clock, o outcome) *result {
	if errors.Is(o.failure, errGoexit) && (c.t.Failed() || c.t.Skipped()) {
		o.failure = nil
	}
	switch {
	case c.usage.overran():
		o.ending, o.setAside = cutOff, nil
		o.failure = fmt.Errorf("the property was cut off after %d calls of the clock: it polls or spins without end, or nearly", r.mostCalls)
		if o.goroutines != "" {
			o.failure = fmt.Errorf("%w\n%s", o.failure, o.goroutines)
		}
	case c.t.Failed():
		o.ending, o.setAside = reported, nil
		o.failure = cmp.Or(errors.Join(c.t.logged(), o.failure), errors.New("the property failed its T"))
	case o.failure != nil:
		o.failure = errors.Join(c.t.logged(), o.failure)
	case c.t.Skipped():
		o.setAside = errSkipped
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	o.calls, o.reads, o.faulted = c.usage.calls.Load(), c.usage.reads, c.usage.faulted
	if refusal := c.refusal.Load(); refusal != nil {
		return &result{o, *refusal}
	}
	return &result{outcome: o}
}

func (r *bubbleRun) release(c *Clock) {
	if !r.released.Swap(true) {
		close(c.released)
	}
}

// isolate calls f in a goroutine of its own, which a panic or a Goexit may end.
func isolate(f func()) <-chan error {
	ended := make(chan error, 1)
	go func() {
		err := errGoexit
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
			}
			ended <- err
		}()
		f()
		err = nil
	}()
	return ended
}
