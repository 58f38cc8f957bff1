package timeline

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// Reads pick out the first few reads at or after each of some times.
type Reads struct {
	Times
	Count int // how many in a row
	Call  int // only the nth call in each; 0 for all
}

// A mark adds an amount to the reads that it picks out: units to a clock's
// value, or nanoseconds between two calls.
type mark struct {
	Reads
	by uint64
}

// A Reader follows one timer or program through the faults that are placed by
// read. It is for one goroutine at a time, whose true time never goes back.
type Reader struct {
	// The timeline is replaced when a leap that waited for a read takes its place.
	*Timeline

	glitches []marker // by clock
	pauses   marker
	reads    []int64       // by clock
	quiet    time.Duration // no read before this is marked or counted
	faulted  bool
}

// NewReader returns a reader that has yet to read.
func (tl *Timeline) NewReader() *Reader {
	r := &Reader{Timeline: tl, pauses: marker{unstarted: tl.pauses}, reads: make([]int64, len(tl.clocks))}
	for i := range tl.clocks {
		r.glitches = append(r.glitches, marker{unstarted: tl.clocks[i].glitches})
	}
	return r
}

// Read is a program's read of one clock: what [Timeline.Shows], with any glitch.
func (r *Reader) Read(c Clock, now time.Duration) time.Duration {
	r.begin(c, now)
	shown := arith.Add(r.Shows(c, now), r.Spec(c).Duration(r.Glitch(c, 1)))
	r.faulted = r.faulted || shown != now
	return shown
}

// Faulted reports whether any Read has differed from true time.
func (r *Reader) Faulted() bool { return r.faulted }

// Begin starts a timer's read, which counts as one of every clock and may make
// any number of calls. It reports whether the read is glitched or preempted, or
// has changed the timeline.
func (r *Reader) Begin(now time.Duration) (special bool) {
	return now >= r.quiet && r.beginAll(now)
}

// Quiet returns the time before which Begin has nothing to do.
func (r *Reader) Quiet() time.Duration { return r.quiet }

func (r *Reader) beginAll(now time.Duration) (special bool) {
	before := r.Timeline
	r.pauses.begin(now)
	r.quiet, special = r.pauses.due, r.pauses.active
	for c := range r.glitches {
		r.begin(Clock(c), now)
		r.quiet, special = min(r.quiet, r.glitches[c].due), special || r.glitches[c].active
		if len(r.clocks[c].waiting) > 0 {
			r.quiet = 0
		}
	}
	return special || r.Timeline != before
}

func (r *Reader) begin(c Clock, now time.Duration) {
	r.glitches[c].begin(now)
	r.reads[c]++
	if waiting := r.clocks[c].waiting; len(waiting) > 0 && waiting[0].read == r.reads[c] {
		r.place(c, r.reads[c], now)
	}
}

// place starts the leaps that waited for this read, in a copy of the timeline.
func (r *Reader) place(c Clock, read int64, now time.Duration) {
	tl := *r.Timeline
	tl.clocks = slices.Clone(tl.clocks)
	k := &tl.clocks[c]
	list := slices.Clone(k.jumps.items)
	for ; len(k.waiting) > 0 && k.waiting[0].read == read; k.waiting = k.waiting[1:] {
		j := k.waiting[0].jump
		j.Span, j.prompt = Span{arith.Add(j.From, now), arith.Add(j.To, now)}, true
		list = append(list, j)
	}
	k.jumps, r.Timeline = newJumps(list), &tl
}

// Glitch returns the units added to the nth call of a clock in the present read.
func (r *Reader) Glitch(c Clock, call int) (units uint64) {
	for _, m := range r.glitches[c].started {
		if m.hits(call) {
			units += m.by
		}
	}
	return units
}

// Glitches returns what is added to every call of a clock in the present read,
// and how much less or more than that a single call can be off.
func (r *Reader) Glitches(c Clock) (units uint64, less, more time.Duration) {
	for _, m := range r.glitches[c].started {
		switch size := r.Spec(c).Duration(m.by); {
		case !m.active:
		case m.Call == 0:
			units += m.by
		case arith.Step(0, m.by, r.Spec(c).Mask()) < 0:
			less = arith.Sub(less, min(size, -1)) // a count may be under a nanosecond
		case m.by&r.Spec(c).Mask() != 0:
			more = arith.Add(more, max(size, 1))
		}
	}
	return units, less, more
}

// Pause returns the time that passes after so many calls of the present read.
func (r *Reader) Pause(calls int) (length time.Duration) {
	for _, m := range r.pauses.started {
		if m.hits(calls) {
			length = arith.Add(length, time.Duration(m.by))
		}
	}
	return length
}

// A marker keeps track of some marks, from one read to the next.
type marker struct {
	unstarted []mark // by start
	started   []startedMark
	active    bool          // some mark has picked out the present read
	due       time.Duration // reads before this change nothing
}

type startedMark struct {
	*mark
	fired  uint64
	left   int
	next   time.Duration
	active bool
}

func (m *startedMark) hits(call int) bool { return m.active && (m.Call == 0 || m.Call == call) }

func (k *marker) begin(now time.Duration) {
	if now < k.due {
		return
	}
	for ; len(k.unstarted) > 0 && k.unstarted[0].From <= now; k.unstarted = k.unstarted[1:] {
		k.started = append(k.started, startedMark{mark: &k.unstarted[0]})
	}
	if k.active, k.due = false, arith.Forever; len(k.unstarted) > 0 {
		k.due = k.unstarted[0].From
	}
	for i := range k.started {
		m := &k.started[i]
		if now >= m.next {
			var count uint64
			if count, _, m.next = m.upTo(now); count > m.fired {
				m.fired, m.left = count, m.Count
			}
		}
		if m.active, k.due = m.left > 0, min(k.due, m.next); m.active {
			m.left--
			k.active, k.due = true, 0
		}
	}
	k.started = slices.DeleteFunc(k.started, func(m startedMark) bool { return !m.active && m.next == arith.Forever })
}
