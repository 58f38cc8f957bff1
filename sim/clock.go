package sim

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/internal/timepatch"
	"github.com/tickproof/tickproof/scenario"
)

// bubbleStart is the time at which every bubble begins.
var bubbleStart = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// A Clock is the clocks of one simulated machine. It is safe for concurrent use
// within its bubble, and may not be used outside.
type Clock struct {
	start  time.Time                         // the bubble's time at true time 0
	date   time.Time                         // the wall clock's
	latest atomic.Pointer[timeline.Timeline] // the reader's, for those that cannot take the lock

	t        *runT                 // in a hunt
	refusal  atomic.Pointer[error] // of Install or Do
	held     atomic.Int32          // so many goroutines, by a suspend
	released chan struct{}         // closed when a suspend is to hold nobody any more

	mu      sync.Mutex
	reader  *timeline.Reader
	queue   queue
	started int64         // so many waits
	alarm   *time.Timer   // of true time
	alarmAt time.Duration // when the first wait may be due
	usage   usage
}

// NewClock starts a machine that suffers s, whose faults count from this moment.
// It belongs to the testing/synctest bubble that it is made in, whose time is true
// time. The wall clock starts at the scenario's date, or else at the bubble's.
//
// Your code does the reading, so the reads of s play no part. Nor does what Go
// hides from a program: the counter's width and frequency, the tick and pinning.
// It is an error if s has no faults but those, or has a migrate, preempt or slow.
func NewClock(s scenario.Scenario) (*Clock, error) {
	c := &Clock{start: timepatch.TrueNow(), date: s.Machine.Date, released: make(chan struct{}), alarmAt: arith.Forever}
	if !inBubble() {
		return nil, errors.New("a simulated clock needs a bubble: make it inside synctest.Test")
	}
	if c.date.IsZero() {
		c.date = c.start
	}
	tl, err := compile(s, c.date)
	if err != nil {
		return nil, err
	}
	c.reader = tl.NewReader()
	c.latest.Store(tl)
	return c, nil
}

// inBubble goes by the bubble's times having no monotonic reading.
func inBubble() bool {
	_, outside := goruntime.Monotonic(timepatch.TrueNow())
	return !outside
}

// Now returns the machine's time. Its date and its monotonic reading move apart,
// as on a real machine.
func (c *Clock) Now() time.Time {
	now := c.enter()
	defer c.mu.Unlock()
	t := c.timeOf(c.reader.Read(timeline.Wall, now), c.reader.Read(timeline.Counter, now))
	c.usage.noteRead(now, c.reader)
	if c.latest.Swap(c.reader.Timeline) != c.reader.Timeline { // this read has set off a leap
		c.poll(now)
	}
	return t
}

// Since is shorthand for c.Now().Sub(t).
func (c *Clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// Until is shorthand for t.Sub(c.Now()).
func (c *Clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

// enter begins a call of the clock. It waits for the machine to be awake, takes
// the lock, and returns true time.
func (c *Clock) enter() time.Duration {
	now := c.hold()
	c.usage.noteCall()
	c.mu.Lock()
	c.catchUp(now)
	return now
}

// hold waits for the machine to be awake, and returns true time.
func (c *Clock) hold() time.Duration {
	now := c.trueTime()
	awake := c.latest.Load().Awake(now)
	if awake == now {
		return now
	}
	c.held.Add(1)
	defer c.held.Add(-1)
	defer timepatch.Move(timepatch.Move(timepatch.TrueTime))
	var woken <-chan time.Time
	if !c.never(awake) {
		woken = time.After(awake - now)
	}
	select {
	case <-woken:
	case <-c.released:
	}
	return c.trueTime()
}

func (c *Clock) trueTime() time.Duration { return timepatch.TrueNow().Sub(c.start) }

// never reports whether a true time is past the last that the bubble can reach.
func (c *Clock) never(t time.Duration) bool {
	return arith.Add(t, time.Duration(c.start.UnixNano())) == arith.Forever
}

// stamp returns what a timer sends at a true time. That is not a read.
func (c *Clock) stamp(t time.Duration) time.Time {
	tl := c.latest.Load()
	return c.timeOf(tl.Shows(timeline.Wall, t), tl.Shows(timeline.Counter, t))
}

func (c *Clock) timeOf(wall, counter time.Duration) time.Time {
	return goruntime.WithMonotonic(c.date.Add(wall), c.monotonic(counter))
}

// monotonic counts from the bubble's start, so that healthy machines agree whenever
// they were started.
func (c *Clock) monotonic(counter time.Duration) time.Duration {
	return arith.Add(c.start.Sub(bubbleStart), counter)
}
