package timer

import (
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/source"
)

var defaultClock atomic.Pointer[Clock]

// Default returns the clock behind [Now], [Since] and [Until]: one on
// [source.OS], with the options that [Start] uses. It keeps real time even
// inside a testing/synctest bubble. To follow a bubble's time, give [NewClock] a
// [source.Standard].
func Default() *Clock {
	if clock := defaultClock.Load(); clock != nil {
		return clock
	}
	return startDefault()
}

// startDefault lets first callers race, where a sync.Once would make them wait.
func startDefault() *Clock {
	src := source.OS()
	clock, err := NewClock(src, usualOptions(src))
	if err != nil {
		panic(err) // package source has broken its word
	}
	clock.checker.traits.Reason = "Now stands in for time.Now, so it keeps to the operating system's clocks"
	if goruntime.HasClocks(src) { // the tick is package time's own clock, so the two can be lined up exactly
		clock.zero = goruntime.MonotonicAt(int64(clock.checker.sampler.lastTick))
	}
	defaultClock.CompareAndSwap(nil, clock)
	return defaultClock.Load()
}

// Now stands in for time.Now. See [Clock.Now].
func Now() time.Time {
	// Here and in Since the usual case is written out, since the calls that it
	// saves were a sixth of the cost.
	c := defaultClock.Load()
	if c == nil || !c.byRuntime {
		return Default().Now()
	}
	highest := time.Duration(c.highest.Load())
	reading := time.Duration(goruntime.Nanos() + c.tickOffset.Load())
	if !c.needsNoRecord(reading, highest) {
		reading = c.accept(reading, highest)
	}
	if date, ok := c.calendar.cached(reading); ok {
		return date.With(c.zero + reading)
	}
	return c.askDate(reading)
}

// Since stands in for time.Since.
func Since(t time.Time) time.Duration {
	c := defaultClock.Load()
	then, ok := goruntime.Monotonic(t)
	if !ok || then < 0 || c == nil || !c.byRuntime { // only a time before the process began can overflow
		return Default().Since(t)
	}
	highest := time.Duration(c.highest.Load())
	reading := time.Duration(goruntime.Nanos() + c.tickOffset.Load())
	if !c.needsNoRecord(reading, highest) {
		reading = c.accept(reading, highest)
	}
	return c.zero - then + reading
}

// Until stands in for time.Until.
func Until(t time.Time) time.Duration { return Default().Until(t) }

// needsNoRecord reports whether accept would return the reading untouched.
func (c *Clock) needsNoRecord(reading, highest time.Duration) bool {
	return uint64(reading-highest) <= uint64(Window) && int64(reading) < c.tickEnd.Load()
}
