package judge

import "cmp"

// recovers is smooth, over each stretch that a timer has had time to settle for.
type recovers struct {
	intervals intervals
	judged    bool
}

func (c *recovers) begin(*Reading) { c.endStretch() }

func (c *recovers) endStretch() { c.intervals.started = false }

func (c *recovers) check(r *Reading, t *Terms) string {
	if t.fooled {
		return ""
	}
	c.judged = c.judged || c.intervals.started
	return c.intervals.check(r, t, t.recoveredWithin)
}

func (c *recovers) waived(t *Terms) string {
	if c.judged {
		return ""
	}
	return cmp.Or(t.Unrecovered, "the run ended before the timer had to have recovered")
}
