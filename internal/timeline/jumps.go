package timeline

import (
	"iter"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

type jump struct {
	Times
	by     uint64        // in the clock's units, wrapping
	size   time.Duration // what that looks like
	prompt bool          // it shows at its instant, even at 0
}

func (j *jump) shown(t time.Duration) (count uint64, last, next time.Duration) {
	if j.prompt {
		return j.upTo(t)
	}
	return j.shownBy(t)
}

func (j *jump) total() uint64 {
	count, _, _ := j.upTo(arith.Forever)
	return count
}

// A waitingJump has times that count from the nth read of its clock.
type waitingJump struct {
	jump
	read int64
	end  time.Duration
}

// appendJump adds what j does up to and including end.
func appendJump(list []jump, j jump, end time.Duration) []jump {
	times, left := j.endedAt(end)
	if !left {
		return list
	}
	j.Times = times
	return append(list, j)
}

// jumps are in layers, each over twice the size of the last, so that a few more
// can be added without changing or copying the rest.
type jumps struct {
	index[jump]
	totals []uint64 // of all that the first so many will ever do
	older  *jumps
}

func newJumps(list []jump) jumps {
	js := jumps{index: newIndex(list), totals: make([]uint64, len(list))}
	var total uint64
	for i := range list {
		total += list[i].total() * list[i].by
		js.totals[i] = total
	}
	return js
}

// with returns js and some more.
func (js jumps) with(list []jump) jumps {
	older := &js
	for older != nil && len(older.items) <= 2*len(list) {
		list, older = slices.Concat(older.items, list), older.older
	}
	layer := newJumps(list)
	layer.older = older
	return layer
}

// nextStart returns when the first jump that has not begun by t does.
func (js *jumps) nextStart(t time.Duration) time.Duration {
	next := arith.Forever
	for layer := js; layer != nil; layer = layer.older {
		next = min(next, layer.index.nextStart(t))
	}
	return next
}

// during yields the jumps that start by to, and end at from or later.
func (js *jumps) during(from, to time.Duration) iter.Seq[*jump] {
	return func(yield func(*jump) bool) {
		for layer := js; layer != nil; layer = layer.older {
			for j := range layer.index.during(from, to) {
				if !yield(j) {
					return
				}
			}
		}
	}
}

// sum returns the jumps up to t, and when the next is. It takes all that have
// begun as finished, then takes off what is still to come of them.
func (js *jumps) sum(t time.Duration) (sum uint64, next time.Duration) {
	for layer := js; layer != nil; layer = layer.older {
		if begun := layer.begun(t); begun > 0 {
			sum += layer.totals[begun-1]
		}
	}
	next = js.nextStart(t)
	for j := range js.during(t, t) {
		count, _, due := j.shown(t)
		sum, next = sum-(j.total()-count)*j.by, min(next, due)
	}
	return sum, next
}

// Jumps sum up a clock's jumps over a stretch of true time.
type Jumps struct {
	Gained, Lost time.Duration // the sums of those forward, and of those back
	Last         time.Duration // when the latest was, or Never
}

func (js *jumps) between(spec *Spec, from, to time.Duration) Jumps {
	sum := Jumps{Last: Never}
	for j := range js.during(from, to) {
		sum.add(spec, j, from, to)
	}
	return sum
}

// add takes in what j does after from, up to and including to.
func (sum *Jumps) add(spec *Spec, j *jump, from, to time.Duration) {
	before, _, _ := j.shown(from)
	count, last, _ := j.shown(to)
	if count == before {
		return
	}
	sum.Last = max(sum.Last, last)
	way, units := arith.Times(count-before, j.size.Abs()), time.Duration(arith.Step(0, j.by, spec.Mask()))
	if spec.Frequency != 0 { // size is rounded, even to 0, and that adds up
		way = max(way, spec.length(uint64(arith.Times(count-before, units.Abs()))))
	}
	if j.size < 0 || j.size == 0 && units < 0 {
		sum.Lost = arith.Add(sum.Lost, way)
	} else {
		sum.Gained = arith.Add(sum.Gained, way)
	}
}
