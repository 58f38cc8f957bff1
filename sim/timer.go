package sim

import (
	"time"

	"github.com/tickproof/tickproof/internal/timepatch"
)

// Sleep waits until d has passed by this machine's counter, as do all its waits.
func (c *Clock) Sleep(d time.Duration) { <-c.After(d) }

// After is like [time.After].
func (c *Clock) After(d time.Duration) <-chan time.Time {
	ch := make(channel, 1)
	c.newWait(ch).Start(d, 0)
	return ch
}

// A Timer is like [time.Timer]. As there, no stale value can be received once
// Stop or Reset has returned.
type Timer struct {
	C    <-chan time.Time
	wait *wait
}

// NewTimer is like [time.NewTimer].
func (c *Clock) NewTimer(d time.Duration) *Timer {
	ch := make(channel, 1)
	t := &Timer{ch, c.newWait(ch)}
	t.Reset(d)
	return t
}

// AfterFunc is like [time.AfterFunc].
func (c *Clock) AfterFunc(d time.Duration, f func()) *Timer {
	t := &Timer{wait: c.newWait(newCall(f))}
	t.Reset(d)
	return t
}

// Stop keeps the timer from firing, and reports whether it had yet to.
func (t *Timer) Stop() bool { return t.wait.Stop() }

// Reset makes the timer fire after d, and reports what Stop would have.
func (t *Timer) Reset(d time.Duration) bool { return t.wait.Start(d, 0) }

// A Ticker is like [time.Ticker], but it runs until it is stopped, even if no one
// listens. So it keeps its bubble from ever being found deadlocked.
type Ticker struct {
	C    <-chan time.Time
	wait *wait
}

// NewTicker is like [time.NewTicker].
func (c *Clock) NewTicker(d time.Duration) *Ticker {
	ch := make(channel, 1)
	t := &Ticker{ch, c.newWait(ch)}
	t.Reset(d)
	return t
}

// Stop turns the ticker off.
func (t *Ticker) Stop() { t.wait.Stop() }

// Reset starts the ticker again with the period d. It panics unless d is above 0.
func (t *Ticker) Reset(d time.Duration) {
	if d <= 0 {
		panic("sim: a ticker's period must be above 0")
	}
	t.wait.Start(d, d)
}

// A channel is an outlet with room for one time.
type channel chan time.Time

func (ch channel) deliver(w *wait, now time.Duration) (pause bool) {
	select {
	case ch <- w.clock.stamp(now):
	default:
	}
	return false
}

func (ch channel) withdraw() bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

// A call is an outlet that starts a goroutine, on the machine of the one that made it.
type call struct {
	f    func()
	host timepatch.Host
}

func newCall(f func()) call { return call{f, timepatch.Own()} }

func (c call) deliver(*wait, time.Duration) (pause bool) {
	go c.run()
	return false
}

func (c call) run() {
	timepatch.Move(c.host)
	if c.host != nil {
		c.host.Hold()
	}
	c.f()
}

func (call) withdraw() bool { return false }
