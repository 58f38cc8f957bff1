package sim

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/timepatch"
)

// patched is whether the test was built by tickproof test.
var patched = timepatch.Applied()

// Install makes package time follow this clock, in this bubble only, until the
// bubble ends. That takes in Now, Since, Until, Sleep, and the timers and tickers
// that are made from now on, and so contexts. Code inside a [Clock.Do] keeps that
// machine. It is an error unless the test was built by tickproof test.
func (c *Clock) Install() error {
	if err := c.usePatch(); err != nil {
		return err
	}
	if !timepatch.Install(machine{c}) {
		return c.refuse("this bubble has a clock installed already")
	}
	return nil
}

// Do calls f on this machine: package time follows this clock in f, and in every
// goroutine and timer that f starts, even after Do has returned. Any number of
// machines can share a bubble. While this one is suspended, a goroutine of its own
// that is woken, as by a message from a peer, is held until the machine wakes.
//
// It is an error, and f is not called, unless the test was built by tickproof test.
func (c *Clock) Do(f func()) error {
	if err := c.usePatch(); err != nil {
		return err
	}
	outer := timepatch.Move(machine{c})
	defer func() {
		timepatch.Move(outer)
		if outer != nil {
			outer.Hold()
		}
	}()
	c.hold()
	f()
	return nil
}

func (c *Clock) usePatch() error {
	if !patched {
		return c.refuse("package time cannot follow a simulated clock in this build: " +
			"run the test with `tickproof test` in place of `go test`, using the same release of tickproof as the test does")
	}
	if !inBubble() {
		return c.refuse("package time can follow a clock only inside the bubble that it was made in")
	}
	timepatch.Witness()
	return nil
}

// refuse keeps the first reason, so that a hunt learns of it even if the property does not look.
func (c *Clock) refuse(reason string) error {
	err := errors.New(reason)
	c.refusal.CompareAndSwap(nil, &err)
	return err
}

// A machine is a Clock as package time sees it.
type machine struct{ *Clock }

func (m machine) Hold() { m.hold() }

func (m machine) Stamp(trueTime time.Time) time.Time { return m.stamp(trueTime.Sub(m.start)) }

func (m machine) AfterFunc(f func()) timepatch.Timer { return m.newWait(newCall(f)) }

func (m machine) NewTimer() (<-chan time.Time, timepatch.Timer) {
	g := &gate{}
	w := m.newWait(g)
	g.timer = timepatch.Gate(func() time.Time {
		tick := g.tick.Load()
		if tick.repeats {
			go w.resume()
		}
		return tick.stamp
	})
	return g.timer.C, w
}

// A gate delivers through a channel of the runtime's own timers. So it behaves as
// they do, and a ticker costs nothing while nobody listens.
type gate struct {
	timer *time.Timer
	tick  atomic.Pointer[tick]
}

type tick struct {
	stamp   time.Time
	repeats bool
}

func (g *gate) deliver(w *wait, now time.Duration) (pause bool) {
	g.tick.Store(&tick{w.clock.stamp(now), w.period > 0})
	g.timer.Reset(0)
	return true
}

func (g *gate) withdraw() bool { return g.timer.Stop() }
