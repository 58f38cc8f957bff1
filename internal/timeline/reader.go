package timeline

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A Reader follows one timer or program through the faults that are placed by
// read. It is for one goroutine at a time, whose true time never goes back.
type Reader struct {
	// The timeline is replaced when a leap that waited for a read takes its place.
	*Timeline

	tallies [Boot]tally      // by the clock whose faults are suffered
	cursors [Raw + 1]*cursor // by clock; mostly nil
	pauses  marker
	quiet   time.Duration // no read before this is marked or counted
	faulted bool
}

// A tally follows the reads of all the clocks that suffer one clock's faults.
type tally struct {
	reads    int64
	glitches marker
	placed   []placing // in order
}

// A placing is a read that some leaps waited for.
type placing struct {
	read int64
	at   time.Duration
}

// NewReader returns a reader that has yet to read.
func (tl *Timeline) NewReader() *Reader {
	r := &Reader{Timeline: tl, pauses: marker{unstarted: tl.pauses}}
	for c := range r.tallies {
		r.tallies[c].glitches.unstarted = tl.clocks[c].glitches
	}
	r.startCursors()
	return r
}

func (r *Reader) startCursors() {
	for c := range r.clocks {
		r.cursors[c] = newCursor(&r.clocks[c].jumps, r.clocks[c].waiting)
	}
}

// Switch goes on under another timeline of the same machine, whose faults are
// the old ones, some perhaps ended, and any more. Reads go on being counted,
// leaps stay where they were placed, and no glitch comes twice.
func (r *Reader) Switch(tl *Timeline) {
	old := r.Timeline
	r.Timeline, r.quiet = tl, 0
	r.startCursors()
	r.pauses = r.pauses.carry(old.pauses, tl.pauses)
	for c := range Boot {
		t := &r.tallies[c]
		t.glitches = t.glitches.carry(old.clocks[c].glitches, tl.clocks[c].glitches)
		for _, p := range t.placed {
			r.place(c, p)
		}
		r.edit(c, func(k *clock, _ *cursor) {
			k.waiting = slices.DeleteFunc(slices.Clone(k.waiting), func(j waitingJump) bool {
				return j.read <= t.reads || j.end != arith.Forever
			})
		})
	}
}

func (r *Reader) tally(c Clock) *tally { return &r.tallies[r.clocks[c].Suffers] }

// Reads returns how many reads of a clock have been counted. All the clocks that
// suffer the counter's faults share one count.
func (r *Reader) Reads(c Clock) int64 { return r.tally(c).reads }

// QuietUntil returns the true time before which a read of a clock is just what
// [Timeline.Shows], and need not go through Read. It is 0 while a leap waits for
// a read or a glitch is under way.
func (r *Reader) QuietUntil(c Clock) time.Duration {
	if len(r.clocks[c].waiting) > 0 {
		return 0
	}
	return r.tally(c).glitches.quietUntil()
}

// Read is a program's read of one clock: what [Timeline.Shows], with any glitch.
func (r *Reader) Read(c Clock, now time.Duration) time.Duration {
	r.begin(c, now)
	jumped, _ := r.sum(c, now)
	shown := arith.Add(r.shows(c, now, jumped), r.Spec(c).Duration(r.Glitch(c, 1)))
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
	r.quiet, special = r.pauses.due, r.pauses.active()
	for c := range Boot {
		r.begin(c, now)
		glitches := &r.tallies[c].glitches
		r.quiet, special = min(r.quiet, glitches.due), special || glitches.active()
		if len(r.clocks[c].waiting) > 0 {
			r.quiet = 0
		}
	}
	return special || r.Timeline != before
}

func (r *Reader) begin(c Clock, now time.Duration) {
	t := r.tally(c)
	t.glitches.begin(now)
	t.reads++
	if waiting := r.clocks[c].waiting; len(waiting) > 0 && waiting[0].read == t.reads {
		p := placing{t.reads, now}
		t.placed = append(t.placed, p)
		r.place(c, p)
	}
}

// place starts the leaps that waited for a read.
func (r *Reader) place(c Clock, p placing) {
	r.edit(c, func(k *clock, cursor *cursor) {
		var list []jump
		for ; len(k.waiting) > 0 && k.waiting[0].read <= p.read; k.waiting = k.waiting[1:] {
			j := k.waiting[0]
			j.Span, j.prompt = Span{arith.Add(j.From, p.at), arith.Add(j.To, p.at)}, true
			list = appendJump(list, j.jump, j.end)
		}
		if len(list) > 0 {
			k.jumps = k.jumps.with(list)
		}
		if cursor != nil {
			for _, j := range list {
				cursor.add(j)
			}
		}
	})
}

// edit changes each clock that suffers what c does, in a copy of the timeline.
func (r *Reader) edit(c Clock, change func(*clock, *cursor)) {
	tl := *r.Timeline
	tl.clocks = slices.Clone(tl.clocks)
	for i := range tl.clocks {
		if k := &tl.clocks[i]; k.Suffers == tl.clocks[c].Suffers {
			change(k, r.cursors[i])
		}
	}
	r.Timeline = &tl
}

// Glitch returns the units added to the nth call of a clock in the present read.
func (r *Reader) Glitch(c Clock, call int) (units uint64) {
	for _, m := range r.tally(c).glitches.picking {
		if m.hits(call) {
			units += m.by
		}
	}
	return units
}

// Glitches returns what is added to every call of a clock in the present read,
// and how much less or more than that a single call can be off.
func (r *Reader) Glitches(c Clock) (units uint64, less, more time.Duration) {
	for _, m := range r.tally(c).glitches.picking {
		switch size := r.Spec(c).Duration(m.by); {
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
	for _, m := range r.pauses.picking {
		if m.hits(calls) {
			length = arith.Add(length, time.Duration(m.by))
		}
	}
	return length
}
