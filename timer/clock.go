package timer

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/source"
)

// A Clock is a timer for many goroutines, which tells the time as package time
// does. It never reads below a reading that happened before, on any goroutine.
//
// On the fast path it writes no shared memory, so it cannot compare one read with
// the last, and two faults pass until a check sees them. A counter that steps
// back within the window, as when cores disagree, takes the reading back by at
// most [Window]. One that stalls within it freezes the reading, for 1,024 reads
// on average. A [Timer] has neither weakness.
type Clock struct {
	fast    bool
	counter source.Orderer
	epoch   atomic.Pointer[time.Time] // when the reading was zero
	shared  sharedWindow

	_ [128]byte // keeps what checks write out of the cache lines that every read needs

	mu     sync.Mutex
	window window // the one last shared
	last   time.Duration
	guard  guard
}

// NewClock returns a clock on src that starts at time.Now. It takes the same
// options as [New], and src must be safe for concurrent use.
func NewClock(src source.Source, opts ...Option) (*Clock, error) {
	return newClock(src, gather(opts), time.Now)
}

func newClock(src source.Source, o options, now func() time.Time) (*Clock, error) {
	c := new(Clock)
	if err := c.guard.init(src, o); err != nil {
		return nil, err
	}
	ordered := inOrder(src)
	c.counter, c.guard.src = ordered.Orderer, ordered
	c.fast = c.guard.hasFastPath()
	c.startAt(now)
	return c, nil
}

// Now returns the time, with a monotonic reading. When the system's date jumps by
// a millisecond or more, as in a suspend or a change of date, the wall part does too.
func (c *Clock) Now() time.Time {
	reading := c.read()
	return c.epoch.Load().Add(reading)
}

// Since returns the time since t, and saturates as time.Since does.
func (c *Clock) Since(t time.Time) time.Duration {
	reading := c.read()
	epoch := c.epoch.Load()
	if before := epoch.Sub(t); before != math.MinInt64 && before+reading >= before {
		return before + reading // the same as below where nothing saturates, but cheaper
	}
	return epoch.Add(reading).Sub(t)
}

// Until returns the time until t, and saturates as time.Until does.
func (c *Clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

// Bound returns how far the clock may be from true time.
func (c *Clock) Bound() time.Duration { return c.guard.bound() }

// Stats tells what the clock has seen.
func (c *Clock) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.guard.report()
}

func (c *Clock) read() time.Duration {
	if !c.fast {
		c.mu.Lock()
		return c.checkAndUnlock()
	}
	// The counter goes first, so that the rest is done while it is on its way.
	count := c.counter.OrderedCounter()
	w, version := c.shared.load()
	offset := count - w.from
	if offset == 0 || offset >= w.span {
		return c.renew(version)
	}
	// Counting reads would be a write, so checks are forced at random.
	if goruntime.Random()%clockReadsPerCheck == 0 && c.mu.TryLock() {
		return c.checkAndUnlock()
	}
	return w.at(offset)
}

// renew makes a check, unless another goroutine has opened a window meanwhile.
func (c *Clock) renew(version uint64) time.Duration {
	c.mu.Lock()
	if c.shared.version.Load() != version && c.window.span > 0 {
		if offset := c.counter.OrderedCounter() - c.window.from; offset < c.window.span {
			defer c.mu.Unlock()
			return c.window.at(offset)
		}
	}
	return c.checkAndUnlock()
}

func (c *Clock) checkAndUnlock() time.Duration {
	reading, correction := func() (time.Duration, Correction) {
		defer c.mu.Unlock()
		return c.check()
	}()
	c.guard.notify(correction, reading)
	return reading
}

// check keeps the order across goroutines by never letting windows overlap.
// Any reading in a window may have been handed out, so what follows it starts
// at its end; and a check that finds the window sound leaves it as it is.
func (c *Clock) check() (time.Duration, Correction) {
	reading, correction := c.guard.check()
	w := &c.window
	if offset := c.guard.rule.counter - w.from; offset < w.span && (correction.Kind == 0 || correction.Kind == TickBack) {
		return w.at(offset), correction
	}
	c.last = max(c.last, w.at(w.span), reading)
	c.followDate()

	// An epoch from a synctest bubble waits for the very next call from outside.
	wasOpen, provisional := w.span > 0, !hasMonotonic(*c.epoch.Load())
	if reading < c.last || provisional || !c.guard.openWindow(w, reading) {
		*w = window{}
	}
	if wasOpen || w.span > 0 {
		c.shared.store(w)
	}
	return c.last, correction
}
