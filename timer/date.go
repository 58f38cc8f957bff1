package timer

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/source"
)

// A calendar gives a Clock's readings their dates.
type calendar struct {
	// On the fast path the date is asked for once in each dateSpan, and in between
	// moved along by the reading.
	cachedAt   atomic.Int64  // a reading; it changes whenever the others do
	cachedFor  atomic.Uint64 // dateSpan, or the rest of the date's second
	cachedDate atomic.Uint64 // a goruntime.Date

	// A dater's date is moved along 0.1% too slowly, so that it never has to step
	// back to one that NTP is slowing down.
	lagMask uint64

	caching    atomic.Bool
	keeping    sync.Mutex // reads only try it
	lastOffset int64      // of the date from the reading

	dater source.Dater

	// Without a dater, the date is start + reading + jumped.
	start  time.Time
	jumped atomic.Int64
}

const dateSpan = 5 * time.Millisecond // at 1 ms, asking added a quarter to calls 100 µs apart

func (c *calendar) init(src source.Source) {
	c.dater, _ = src.(source.Dater)
	if c.dater != nil {
		c.lagMask = math.MaxUint64
	}
	c.forget()
}

func (c *calendar) cached(reading time.Duration) (goruntime.Date, bool) {
	at := c.cachedAt.Load()
	age := uint64(int64(reading) - at)
	date := goruntime.Date(c.cachedDate.Load() + age - age>>10&c.lagMask)
	return date, age < c.cachedFor.Load() && c.cachedAt.Load() == at
}

// mayCache is false when the reading may be held still, and the date must not be.
func (c *calendar) mayCache(may bool) {
	c.caching.Store(may)
	if !may {
		c.forget()
	}
}

func (c *calendar) forget() { c.cachedAt.Store(-int64(dateSpan)) }

func (c *calendar) ask(reading time.Duration) time.Time {
	if c.dater != nil {
		return c.dater.Date()
	}
	return c.start.Add(reading).Add(c.systemJumps())
}

// keep caches a date, unless the goroutine may have been preempted between it and
// the reading. It was not if they lie as far apart as they did last time.
func (c *calendar) keep(date goruntime.Date, unixNanos int64, reading time.Duration) {
	if !c.caching.Load() || !c.keeping.TryLock() {
		return
	}
	offset := unixNanos - int64(reading)
	if time.Duration(offset-c.lastOffset).Abs() <= time.Microsecond {
		c.forget()
		c.cachedDate.Store(uint64(date))
		c.cachedFor.Store(uint64(min(dateSpan, date.RestOfSecond())))
		c.cachedAt.Store(int64(reading))
	}
	c.lastOffset = offset
	c.keeping.Unlock()
}

// systemJumps returns how far the system's date has jumped against its monotonic
// clock since the start. It looks twice, because a time.Now that is preempted
// between those two clocks looks like a jump.
func (c *calendar) systemJumps() time.Duration {
	known := time.Duration(c.jumped.Load())
	var jumped time.Duration
	for range 2 {
		now := time.Now()
		jumped = now.Round(0).Sub(c.start) - now.Sub(c.start)
		if _, outsideBubble := goruntime.Monotonic(now); !outsideBubble || (jumped-known).Abs() < time.Millisecond {
			return known
		}
	}
	c.jumped.Store(int64(jumped))
	return jumped
}
