package timeline

import (
	"container/list"
	"iter"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// manyRepeats is the number of repeating jumps from which a cursor pays.
const manyRepeats = 16

// A cursor gives the same answers as [jumps], which looks at every jump that is
// repeating. A cursor looks only at those that come between the time asked about
// and the latest time that it has been asked about.
type cursor struct {
	at     time.Duration
	total  uint64 // of the jumps by then
	coming agenda[*followed]
	recent list.List // of *followed, the latest first
}

type followed struct {
	*jump
	count uint64        // of its instants by the cursor's time
	since time.Duration // it has had none after this
	place *list.Element
}

// newCursor returns nil if js is quick enough by itself.
func newCursor(js *jumps, waiting []waitingJump) *cursor {
	repeats := 0
	for j := range js.during(Never, arith.Forever) {
		repeats += int(min(j.Every, 1))
	}
	for _, j := range waiting {
		repeats += int(min(j.Every, 1))
	}
	if repeats < manyRepeats {
		return nil
	}
	c := &cursor{}
	for j := range js.during(Never, arith.Forever) {
		c.add(*j)
	}
	return c
}

func (c *cursor) add(j jump) { c.coming.add(j.From, &followed{jump: &j}) }

func (c *cursor) advance(t time.Duration) {
	c.at = max(c.at, t)
	for f, ok := c.coming.take(c.at); ok; f, ok = c.coming.take(c.at) {
		count, _, next := f.shown(c.at)
		c.total += (count - f.count) * f.by
		f.count, f.since = count, c.at
		c.coming.add(next, f)
		if f.place == nil {
			f.place = c.recent.PushFront(f)
		}
		c.recent.MoveToFront(f.place)
	}
}

// after yields the jumps that may have come between t and the cursor's time.
func (c *cursor) after(t time.Duration) iter.Seq[*followed] {
	return func(yield func(*followed) bool) {
		for place := c.recent.Front(); place != nil; place = place.Next() {
			if f, _ := place.Value.(*followed); f.since <= t || !yield(f) {
				return
			}
		}
	}
}

func (c *cursor) sum(t time.Duration) (sum uint64, next time.Duration) {
	c.advance(t)
	sum, next = c.total, c.coming.next()
	for f := range c.after(t) {
		count, _, due := f.shown(t)
		sum, next = sum-(f.count-count)*f.by, min(next, due)
	}
	return sum, next
}

func (c *cursor) between(spec *Spec, from, to time.Duration) Jumps {
	c.advance(to)
	sum := Jumps{Last: Never}
	for f := range c.after(from) {
		sum.add(spec, f.jump, from, to)
	}
	return sum
}

// Jumped is [Timeline.Jumped], and quicker for a time near those last asked about.
func (r *Reader) Jumped(c Clock, t time.Duration) (sum uint64, next time.Duration) {
	sum, next = r.sum(c, t)
	return r.clocks[c].start + sum, next
}

// Piece is [Timeline.Piece], and likewise quicker.
func (r *Reader) Piece(c Clock, t time.Duration) Piece {
	jumped, next := r.sum(c, t)
	return r.clocks[c].piece(t, jumped, next)
}

// Harm is [Timeline.Harm], and likewise quicker.
func (r *Reader) Harm(c Clock, from, to time.Duration) Harm {
	cursor := r.cursors[c]
	if cursor == nil {
		return r.Timeline.Harm(c, from, to)
	}
	_, next := cursor.sum(to)
	return r.harm(c, from, to, cursor.between(r.Spec(c), from, to), next)
}

func (r *Reader) sum(c Clock, t time.Duration) (sum uint64, next time.Duration) {
	if cursor := r.cursors[c]; cursor != nil {
		return cursor.sum(t)
	}
	return r.clocks[c].jumps.sum(t)
}
