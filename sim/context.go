package sim

import (
	"context"
	"errors"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/internal/timepatch"
)

// WithTimeout is like [context.WithTimeout].
func (c *Clock) WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return c.WithDeadline(parent, c.Now().Add(d))
}

// WithDeadline is like [context.WithDeadline]. As there, the time left is worked
// out once, so a later step of the wall clock does not move it.
//
// Code that you pass the context to may compare its Deadline with [time.Now]. If that
// shows another clock, whose date is ahead of this one's, Deadline has that date too.
func (c *Clock) WithDeadline(parent context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	cause, end := context.WithCancelCause(parent)
	inner, cancel := context.WithCancel(cause)
	ctx := &deadlineContext{Context: inner, cause: cause, clock: c, deadline: deadline}
	left := c.Until(deadline)
	if left <= 0 {
		end(context.DeadlineExceeded)
	} else {
		timer := c.AfterFunc(left, func() { end(context.DeadlineExceeded) })
		context.AfterFunc(inner, func() { timer.Stop() })
	}
	if earlier, parentLeft, ok := c.deadlineOf(parent); ok && parentLeft < left {
		ctx.deadline, left = earlier, parentLeft
	}
	ctx.due = arith.Add(c.counter(), left)
	return ctx, func() { end(nil); cancel() }
}

// deadlineOf returns a context's deadline as this machine would write it, and the time until then.
func (c *Clock) deadlineOf(ctx context.Context) (deadline time.Time, left time.Duration, ok bool) {
	deadline, ok = ctx.Deadline()
	if !ok {
		return deadline, 0, false
	}
	now := c.stamp(c.trueTime())
	if own, found := ctx.Value(nearest{c}).(*deadlineContext); found && own.shown().Equal(deadline) {
		return own.deadline, own.left(), true
	}
	if c.isCurrent() {
		return deadline, deadline.Sub(now), true
	}
	left = deadline.Sub(callersTime())
	return now.Add(left), left, true
}

// counter returns what the counter shows. That is not a read.
func (c *Clock) counter() time.Duration { return c.latest.Load().Shows(timeline.Counter, c.trueTime()) }

// isCurrent reports whether package time shows the caller this clock.
func (c *Clock) isCurrent() bool { return timepatch.Current() == machine{c} }

// callersTime is time.Now, but it is not a read.
func callersTime() time.Time {
	if m := timepatch.Current(); m != nil {
		return m.Stamp(timepatch.TrueNow())
	}
	return timepatch.TrueNow()
}

// A deadlineContext has its channel from one context and its values from another.
// If they were the same, package context would tie children to that one, and they
// would end with Canceled where they should with DeadlineExceeded.
type deadlineContext struct {
	context.Context
	cause    context.Context
	clock    *Clock
	deadline time.Time
	due      time.Duration // by the counter
}

func (d *deadlineContext) Deadline() (time.Time, bool) { return d.shown(), true }

// shown returns the deadline, but never as sooner than it is by the caller's time.Now.
// Package context compares the two, and gives a child no timer if we seem to end first.
func (d *deadlineContext) shown() time.Time {
	end := callersTime().Add(d.left())
	if d.clock.isCurrent() || !d.deadline.Before(end) {
		return d.deadline
	}
	if _, anothers := goruntime.Monotonic(end); anothers {
		return end
	}
	return goruntime.WithMonotonic(end, d.clock.monotonic(d.due)) // for the clock's own Until
}

func (d *deadlineContext) left() time.Duration { return arith.Sub(d.due, d.clock.counter()) }

// nearest is the key of a clock's innermost context.
type nearest struct{ clock *Clock }

func (d *deadlineContext) Value(key any) any {
	if key == (nearest{d.clock}) {
		return d
	}
	return d.cause.Value(key)
}

func (d *deadlineContext) Err() error {
	err := d.Context.Err()
	if err != nil && errors.Is(context.Cause(d.cause), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

// AfterFunc spares each child a goroutine to watch us.
func (d *deadlineContext) AfterFunc(f func()) (stop func() bool) {
	return context.AfterFunc(d.Context, f)
}
