package timer

import "time"

// startAt makes now the clock's zero. A pause between reading the source and
// the date would part the clock from the standard one for good, so it tries
// again after one.
func (c *Clock) startAt(now func() time.Time) {
	var epoch time.Time
	for range 4 {
		epoch = now()
		c.guard.restart()
		if now().Sub(epoch) <= 2*time.Microsecond {
			break
		}
	}
	c.epoch.Store(&epoch)
}

// followDate moves the epoch's wall part when the system's date has jumped
// against the monotonic clock. It looks twice, because a time.Now that is
// preempted between those two clocks looks like a jump.
func (c *Clock) followDate() {
	epoch := c.epoch.Load()
	var now time.Time
	for range 2 {
		if now = time.Now(); !hasMonotonic(now) {
			return // a synctest bubble, whose date is not the system's
		}
		jump := now.Round(0).Sub(*epoch) - now.Sub(*epoch)
		if hasMonotonic(*epoch) && jump.Abs() < time.Millisecond {
			return
		}
	}
	// This keeps the epoch's monotonic reading. An epoch that was taken in a
	// bubble has none, and gains one.
	moved := now.Add(epoch.Sub(now))
	c.epoch.Store(&moved)
}

// hasMonotonic cannot use Equal, which would ignore the very part in question.
func hasMonotonic(t time.Time) bool { return t != t.Round(0) }
