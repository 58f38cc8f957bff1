package timer

import (
	"time"

	"github.com/tickproof/tickproof/source"
)

// ClockAsTimer lets the harness drive a Clock. Reset starts another.
type ClockAsTimer struct {
	*Clock
	src     source.Source
	options options
}

func NewClockAsTimer(src source.Source, opts ...Option) *ClockAsTimer {
	c := &ClockAsTimer{src: src, options: gather(opts)}
	c.Reset()
	return c
}

func (c *ClockAsTimer) Reset() {
	epoch := time.Now()
	c.Clock, _ = newClock(c.src, c.options, func() time.Time { return epoch })
}

func (c *ClockAsTimer) Elapsed() time.Duration { return c.read() }
