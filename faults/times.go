package faults

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/harm"
)

// A span is the true times from from, up to but not including to.
type span struct{ from, to time.Duration }

func lasting(at, length time.Duration) (from, to time.Duration) {
	if length == 0 {
		return at, arith.Forever
	}
	return at, arith.Add(at, length)
}

func repeating(at, every, length time.Duration) (from, to time.Duration) {
	if every == 0 {
		return at, at
	}
	return lasting(at, length)
}

func (s span) has(t time.Duration) bool { return s.from <= t && t < s.to }

// edges returns the span's last start or end up to t, and its next after t.
func (s span) edges(t time.Duration) (last, next time.Duration) {
	switch {
	case t < s.from:
		return harm.Never, s.from
	case t < s.to:
		return s.from, s.to
	}
	return s.to, arith.Forever
}

// times are the instants at which something happens, once or again and again.
type times struct {
	span
	every time.Duration
	seed  int64
}

// upTo returns how many instants there have been up to t, the last of them, and
// the next. It takes no longer for years of them than for one.
func (ts times) upTo(t time.Duration) (count uint64, last, next time.Duration) {
	switch {
	case t < ts.from:
		return 0, harm.Never, ts.from
	case ts.every == 0:
		return 1, ts.from, arith.Forever
	}
	t = min(t, ts.to-1)
	count, last = uint64((t-ts.from)/ts.every), harm.Never
	if ts.nth(count) <= t {
		count++
	}
	if count > 0 {
		last = ts.nth(count - 1)
	}
	if next = ts.nth(count); next >= ts.to {
		next = arith.Forever
	}
	return count, last, next
}

// shownBy is upTo, but an instant at 0 shows only just after. Otherwise a jump
// there would come before the timer's zero, and do nothing.
func (ts times) shownBy(t time.Duration) (count uint64, last, next time.Duration) {
	if t == 0 && ts.from == 0 {
		return 0, harm.Never, 1
	}
	return ts.upTo(t)
}

func (ts times) nth(n uint64) time.Duration {
	start := arith.Add(ts.from, arith.Times(n, ts.every))
	if ts.seed == 0 {
		return start
	}
	return arith.Add(start, time.Duration(arith.Mix(uint64(ts.seed), n)%uint64(ts.every)))
}

// A trigger marks the first few scheduled reads at or after each of its times.
type trigger struct {
	times
	reads, call int

	due      time.Duration
	fired    uint64
	left     int
	active   bool
	activeTo time.Duration // the latest true time in a read that it marked
}

func (tr *trigger) beginRead(now time.Duration) {
	if now >= tr.due {
		var count uint64
		if count, _, tr.due = tr.upTo(now); count > tr.fired {
			tr.fired, tr.left = count, tr.reads
		}
	}
	if tr.active {
		tr.activeTo = max(tr.activeTo, now-1)
	}
	if tr.active = tr.left > 0; tr.active {
		tr.left--
		tr.activeTo = now
	}
}

// hits reports whether the trigger applies to the nth call of the present read.
func (tr *trigger) hits(n int) bool { return tr.active && (tr.call == 0 || tr.call == n) }
