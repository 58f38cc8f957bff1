package sim

import (
	"cmp"
	"container/heap"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/internal/timepatch"
)

// A wait ends when its machine's counter reaches a value. One stands behind every
// sleep, timer and ticker, ours or package time's. The clock's lock guards it.
type wait struct {
	clock  *Clock
	outlet outlet

	due    time.Duration // by the counter
	period time.Duration // of a ticker
	turn   int64         // of those that are due together, the first to start ends first
	index  int           // in the queue, or unqueued
	paused bool          // a ticker whose last tick nobody has taken
}

const unqueued = -1

// An outlet is how the end of a wait becomes known.
type outlet interface {
	// deliver reports whether a ticker should pause until its resume is called.
	deliver(w *wait, now time.Duration) (pause bool)
	// withdraw takes back what was delivered, and reports whether that was still there.
	withdraw() bool
}

func (c *Clock) newWait(o outlet) *wait { return &wait{clock: c, outlet: o, index: unqueued} }

// Start begins the wait anew, and reports what Stop would have.
func (w *wait) Start(d, period time.Duration) (wasPending bool) {
	c := w.clock
	now := c.enter()
	defer c.mu.Unlock()
	wasPending = w.stop()
	c.started++
	w.due, w.period, w.turn = arith.Add(c.reader.Shows(timeline.Counter, now), d), period, c.started
	w.enqueue(now)
	return wasPending
}

// Stop reports whether the wait had yet to be seen to end.
func (w *wait) Stop() (wasPending bool) {
	w.clock.mu.Lock()
	defer w.clock.mu.Unlock()
	return w.stop()
}

func (w *wait) stop() (wasPending bool) {
	queued := w.index != unqueued
	if queued {
		heap.Remove(&w.clock.queue, w.index)
	}
	w.paused = false
	return w.outlet.withdraw() || queued
}

func (w *wait) enqueue(now time.Duration) {
	heap.Push(&w.clock.queue, w)
	if w.index == 0 {
		w.clock.poll(now)
	}
}

// resume lets a paused ticker go on.
func (w *wait) resume() {
	c := w.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	if w.paused {
		now := c.trueTime()
		w.paused = false
		w.skipTo(c.reader.Shows(timeline.Counter, now))
		w.enqueue(now)
	}
}

// skipTo moves a ticker to its next tick. Those that it missed are dropped.
func (w *wait) skipTo(counter time.Duration) {
	counter = max(counter, w.due)
	w.due = arith.Add(counter, w.period-arith.Sub(counter, w.due)%w.period)
}

// poll ends the waits that are due, in order, and sets the alarm for the next.
func (c *Clock) poll(now time.Duration) {
	if c.reader.Awake(now) == now {
		c.endWaits(now)
	}
	c.alarmAt = arith.Forever
	if len(c.queue) == 0 || c.queue[0].due == arith.Forever {
		return
	}
	reached, sure := c.reader.Reaches(timeline.Counter, c.queue[0].due, now)
	if !sure { // we look again then
		c.usage.noteSearch()
	}
	c.alarmAt = c.reader.Awake(reached)
	switch {
	case c.never(c.alarmAt):
	case c.alarm == nil:
		c.alarm = timepatch.TrueAfterFunc(c.alarmAt-now, c.ring)
	default:
		c.alarm.Reset(c.alarmAt - now)
	}
}

func (c *Clock) endWaits(now time.Duration) {
	counter := min(c.reader.Shows(timeline.Counter, now), arith.Forever-1)
	for len(c.queue) > 0 && c.queue[0].due <= counter {
		w := heap.Pop(&c.queue).(*wait)
		pause := w.outlet.deliver(w, now)
		switch {
		case w.period == 0:
		case pause:
			w.paused = true
		default:
			w.skipTo(counter)
			heap.Push(&c.queue, w)
		}
	}
}

func (c *Clock) ring() {
	c.usage.noteCall()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp(c.trueTime())
}

// catchUp does the alarm's work if that is due, so that a goroutine which something
// else woke at the same instant cannot see the clock ahead of its timers.
func (c *Clock) catchUp(now time.Duration) {
	if now >= c.alarmAt {
		c.poll(now)
	}
}

func (c *Clock) hasWaits() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.queue) > 0
}

// A queue is a heap of waits, with the first to end on top.
type queue []*wait

func (q queue) Len() int { return len(q) }

func (q queue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].due, q[j].due), cmp.Compare(q[i].turn, q[j].turn)) < 0
}

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *queue) Push(x any) {
	w := x.(*wait)
	w.index = len(*q)
	*q = append(*q, w)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	w := (*q)[last]
	(*q)[last], w.index = nil, unqueued
	*q = (*q)[:last]
	return w
}
