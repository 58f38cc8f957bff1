package goruntime

import "time"

// Clocks gives a source that embeds it the runtime's tick and date. A timer that
// finds it there calls the runtime directly: caches go cold between sparse reads,
// and a call through an interface touches two more pages.
type Clocks struct{}

// TickCount returns Nanos.
func (Clocks) TickCount() uint64 { return uint64(Nanos()) }

// Date returns the system's date, with no monotonic reading.
func (Clocks) Date() time.Time {
	sec, nsec, _ := Now()
	return time.Unix(sec, int64(nsec))
}

func (Clocks) isRuntimes() {}

// HasClocks reports whether src embeds Clocks. One that wraps such a source in an
// interface does not, as it may change what they show.
func HasClocks(src interface{ TickCount() uint64 }) bool {
	_, ok := src.(interface{ isRuntimes() })
	return ok
}

// OneClock is embedded in a source whose counter and tick are both Go's monotonic
// clock, so that one read serves for both.
type OneClock struct{}

func (OneClock) isOneClock() {}

// IsOneClock reports whether src embeds OneClock. One that wraps such a source in an
// interface does not, as it may part the two.
func IsOneClock(src interface{ TickCount() uint64 }) bool {
	_, ok := src.(interface{ isOneClock() })
	return ok
}
