package verify

import "cmp"

// recovers is smooth, over each stretch that a timer has had time to settle for.
type recovers struct {
	intervals intervals
	judged    bool
}

func (c *recovers) begin(*Reading) { c.intervals = intervals{} }

func (c *recovers) check(r *Reading, t *terms) string {
	if t.unrecovered != "" || r.Call < t.recoveredAt {
		c.intervals.started = false
		return ""
	}
	if t.excused {
		return ""
	}
	c.judged = c.judged || c.intervals.started
	return c.intervals.check(r, t, t.recoveredWithin)
}

func (c *recovers) waived(t *terms) string {
	if c.judged {
		return ""
	}
	return cmp.Or(t.unrecovered, "the run ended before the timer had to have recovered")
}
