package timer

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/source"
)

// A Clock is a timer for many goroutines, which tells the time as package time
// does. It never reads below a reading that happened before, on any goroutine,
// and no read waits for another. [FastPath] states the one exception to that order.
type Clock struct {
	// What most reads need comes first, so that it shares a line of the cache.
	byTick    bool          // readings are the tick's alone
	byRuntime bool          // and that is the runtime's, as is the date
	monotonic bool          // its times have a monotonic reading,
	zero      time.Duration // which is this at the start
	highest   atomic.Int64

	// The last check's tickWindow. The offset changes only when the tick wraps, and
	// then a read that has the wrong one falls outside, so the two need no lock.
	tickOffset, tickEnd atomic.Int64
	calendar            calendar

	src        source.Source
	tickUnit   time.Duration
	unrecorded time.Duration // how far a reading may be above highest
	window     sharedWindow

	checking sync.Mutex // reads only try it
	checker  checker
	latest   sharedChecker // for the reads that fail to get it
}

// A checker is a guard, with the window that its last check opened.
type checker struct {
	guard
	byTick tickWindow
}

// NewClock returns a running clock on src, which must be safe for concurrent
// use. It takes the same options as [New]. If src is a [source.Dater], the clock
// tells its date. Otherwise it starts at time.Now.
func NewClock(src source.Source, opts ...Option) (*Clock, error) {
	c := new(Clock)
	g := &c.checker.guard
	if err := g.init(src, gather(opts)); err != nil {
		return nil, err
	}
	c.src, c.tickUnit, c.byTick = src, g.traits.TickUnit, g.tickSuffices()
	if c.byTick && g.traits.CostlyTick {
		c.unrecorded, c.byRuntime = Window, goruntime.HasClocks(src)
	}
	g.src = inOrder(src)
	c.calendar.init(src)
	c.start()
	c.latest.store(&c.checker)
	return c, nil
}

// start makes now the clock's zero. A pause on the way would part the clock from
// the standard one for good, so it tries again after one.
func (c *Clock) start() {
	for range 4 {
		c.checker.restart()
		c.zero, c.calendar.start = goruntime.MonotonicAt(goruntime.Nanos()), time.Now()
		trial := c.checker.guard
		if paused, _ := trial.check(); paused <= 2*time.Microsecond {
			break
		}
	}
	_, outsideBubble := goruntime.Monotonic(c.calendar.start)
	c.monotonic = outsideBubble || c.calendar.dater != nil
}

// Now returns the time. As with time.Now, its wall part follows changes of the
// date, and its monotonic reading does not.
func (c *Clock) Now() time.Time {
	reading := c.Elapsed()
	if date, ok := c.calendar.cached(reading); ok {
		return date.With(c.zero + reading)
	}
	return c.askDate(reading)
}

func (c *Clock) askDate(reading time.Duration) time.Time {
	var date time.Time
	at := reading
	if c.byRuntime { // it tells the tick too, so the two are of one instant
		sec, nsec, nanos := goruntime.Now()
		date, at = time.Unix(sec, int64(nsec)), time.Duration(nanos+c.tickOffset.Load())
	} else {
		date = c.calendar.ask(reading)
	}
	packed, fits := goruntime.Pack(date)
	if !fits || !c.monotonic {
		return date.Local()
	}
	c.calendar.keep(packed, date.UnixNano(), at)
	return packed.With(arith.Add(c.zero, reading))
}

// Since returns the time since t, and saturates as time.Since does.
func (c *Clock) Since(t time.Time) time.Duration {
	if then, ok := goruntime.Monotonic(t); ok && c.monotonic {
		return arith.Add(arith.Sub(c.zero, then), c.Elapsed())
	}
	return c.Now().Sub(t)
}

// Until returns the time until t, and saturates as time.Until does.
func (c *Clock) Until(t time.Time) time.Duration {
	if then, ok := goruntime.Monotonic(t); ok && c.monotonic {
		return arith.Sub(arith.Sub(then, c.zero), c.Elapsed())
	}
	return t.Sub(c.Now())
}

// Bound returns how far the clock may be from true time.
func (c *Clock) Bound() time.Duration { return c.checker.bound() }

// Stats tells what the clock has seen.
func (c *Clock) Stats() Stats {
	c.checking.Lock()
	defer c.checking.Unlock()
	return c.checker.report()
}

// Elapsed returns the time since [NewClock].
func (c *Clock) Elapsed() time.Duration {
	if !c.byTick {
		return c.readCounter()
	}
	// This is loaded before the tick is read, so only a step back can be below it.
	highest := time.Duration(c.highest.Load())
	var tick time.Duration
	if c.byRuntime {
		tick = time.Duration(goruntime.Nanos())
	} else {
		tick = time.Duration(c.src.TickCount()) * c.tickUnit
	}
	return c.accept(tick+time.Duration(c.tickOffset.Load()), highest)
}

// accept takes a reading of the tick alone, and the highest that came before it.
func (c *Clock) accept(reading, highest time.Duration) time.Duration {
	switch {
	case reading < highest || int64(reading) >= c.tickEnd.Load():
		return c.check()
	case reading-highest > c.unrecorded:
		return c.record(reading)
	}
	return reading
}

func (c *Clock) readCounter() time.Duration {
	if w, tick := c.window.load(); w.span > 0 {
		if offset := c.src.Counter() - w.from; offset < w.span && c.src.TickCount() == tick {
			return c.record(w.at(offset))
		}
	}
	return c.check()
}

// record keeps the order across goroutines: it returns the highest reading so far.
func (c *Clock) record(reading time.Duration) time.Duration {
	for {
		highest := c.highest.Load()
		if int64(reading) <= highest || c.highest.CompareAndSwap(highest, int64(reading)) {
			return max(reading, time.Duration(highest))
		}
	}
}

// check never waits for a goroutine that is checking too, since that one may have
// been preempted. It makes the same check on a copy, and throws the copy away.
func (c *Clock) check() time.Duration {
	if c.src == nil {
		panic("timer: this Clock was not made by timer.NewClock or timer.Default")
	}
	if !c.checking.TryLock() {
		var spare checker
		c.latest.load(&spare)
		reading, _ := c.checkWith(&spare)
		return c.record(reading)
	}
	reading, correction := c.checkAndShare()
	if correction.Kind != 0 {
		c.checker.notify(correction, reading)
	}
	return reading
}

func (c *Clock) checkAndShare() (time.Duration, Correction) {
	defer c.checking.Unlock()
	k := &c.checker
	reading, correction := c.checkWith(k)
	if c.byTick {
		if k.byTick.end > 0 {
			c.tickOffset.Store(int64(k.byTick.offset))
		}
		c.tickEnd.Store(int64(k.byTick.end))
	} else if k.hasFastPath() {
		c.window.store(k.counterWindow(reading), k.sampler.lastTick)
	}
	highest := c.record(reading)
	c.calendar.mayCache(c.monotonic && k.fastPathOpen() && highest-reading <= Window)
	c.latest.store(k)
	return highest, correction
}

// checkWith returns a reading that is yet to be recorded.
func (c *Clock) checkWith(k *checker) (time.Duration, Correction) {
	if !c.byTick {
		return k.check()
	}
	highest := time.Duration(c.highest.Load())
	inside := k.leave(k.byTick, highest)
	reading, correction := k.check()
	if !k.rule.carried() {
		reading = k.rule.tick
	}
	if k.byTick = (tickWindow{}); reading >= highest {
		k.byTick = k.tickWindow()
	}
	if inside && correction.Kind == TickBack {
		reading = max(reading, arith.Add(highest, c.unrecorded))
	}
	return reading, correction
}
