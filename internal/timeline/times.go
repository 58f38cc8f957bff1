package timeline

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A Span is the true times from From, up to but not including To.
type Span struct{ From, To time.Duration }

func (s Span) span() Span { return s }

func (s Span) has(t time.Duration) bool { return s.From <= t && t < s.To }

// Times are the instants at which something happens: once at From, or once in
// each period of Every within the span.
type Times struct {
	Span
	Every time.Duration
	Seed  int64 // if not zero, each comes at a random instant of its period
}

// Once returns a single instant.
func Once(at time.Duration) Times { return Times{Span: Span{at, at}} }

// endedAt leaves out the instants after end, and reports whether any may be left.
func (ts Times) endedAt(end time.Duration) (_ Times, left bool) {
	ts.To = min(ts.To, arith.Add(end, 1))
	return ts, ts.From <= end
}

// upTo returns how many instants there have been up to t, the last of them, and
// the next. It takes no longer for years of them than for one.
func (ts Times) upTo(t time.Duration) (count uint64, last, next time.Duration) {
	switch {
	case t < ts.From:
		return 0, Never, ts.From
	case ts.Every == 0:
		return 1, ts.From, arith.Forever
	}
	t = min(t, ts.To-1)
	count, last = uint64((t-ts.From)/ts.Every), Never
	if ts.nth(count) <= t {
		count++
	}
	if count > 0 {
		last = ts.nth(count - 1)
	}
	next = ts.nth(count)
	if next >= ts.To {
		next = arith.Forever
	}
	return count, last, next
}

// shownBy is upTo, but an instant at 0 shows only just after. Otherwise a jump
// there would come before the timer's zero, and do nothing.
func (ts Times) shownBy(t time.Duration) (count uint64, last, next time.Duration) {
	if t == 0 && ts.From == 0 {
		return 0, Never, 1
	}
	return ts.upTo(t)
}

func (ts Times) nth(n uint64) time.Duration {
	start := arith.Add(ts.From, arith.Times(n, ts.Every))
	if ts.Seed == 0 {
		return start
	}
	return arith.Add(start, time.Duration(arith.Mix(uint64(ts.Seed), n)%uint64(ts.Every)))
}

// stretches are a span that comes once, or again at a longer period until the end.
type stretches struct {
	first Span
	every time.Duration
	end   time.Duration // after the first's start; it may cut one short
}

func (s stretches) span() Span {
	if s.every == 0 {
		return s.first
	}
	return Span{s.first.From, s.end}
}

func (s stretches) length() time.Duration { return s.first.To - s.first.From }

// around returns the last stretch to begin by t, or else the first.
func (s stretches) around(t time.Duration) Span {
	if s.every == 0 || t < s.first.From {
		return s.first
	}
	t = min(t, s.end-1)
	from := t - (t-s.first.From)%s.every
	return Span{from, min(arith.Add(from, s.length()), s.end)}
}

// startAfter returns when the first stretch after t begins.
func (s stretches) startAfter(t time.Duration) time.Duration {
	switch {
	case t < s.first.From:
		return s.first.From
	case s.every == 0:
		return arith.Forever
	}
	if next := arith.Add(s.around(t).From, s.every); next < s.end {
		return next
	}
	return arith.Forever
}

// total returns how much of the time up to t they take, if they repeat.
func (s stretches) total(t time.Duration) time.Duration {
	if t < s.first.From {
		return 0
	}
	since := min(t, s.end) - s.first.From
	return since/s.every*s.length() + min(since%s.every, s.length())
}

// coexists reports whether each starts before the other has ended for good.
func (s stretches) coexists(other stretches) bool {
	return s.first.From < other.end && other.first.From < s.end
}

// meets reports whether two that repeat ever overlap or touch. Their starts
// differ by every multiple of the periods' greatest common divisor.
func (s stretches) meets(other stretches) bool {
	divisor := s.every
	for rest := other.every; rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	apart := (other.first.From - s.first.From) % divisor
	if apart < 0 {
		apart += divisor
	}
	return apart <= s.length() || divisor-apart <= other.length()
}
