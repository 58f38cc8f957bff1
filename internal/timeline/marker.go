package timeline

import (
	"slices"
	"time"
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
	by    uint64
	ended bool // by [Builder.End]
}

// A marker keeps track of some marks, from one read to the next.
type marker struct {
	unstarted []mark // by start
	coming    agenda[*startedMark]
	picking   []*startedMark // the present read
	due       time.Duration  // reads before this change nothing
}

type startedMark struct {
	*mark
	fired uint64
	left  int // of the reads that it picks out, the present one included
}

func (m *mark) hits(call int) bool { return m.Call == 0 || m.Call == call }

func (k *marker) active() bool { return len(k.picking) > 0 }

// nextStart returns when a mark may next begin to pick out reads.
func (k *marker) nextStart() time.Duration {
	if len(k.unstarted) == 0 {
		return k.coming.next()
	}
	return min(k.coming.next(), k.unstarted[0].From)
}

func (k *marker) begin(now time.Duration) {
	if now < k.due {
		return
	}
	for _, m := range k.picking {
		m.left--
	}
	k.picking = slices.DeleteFunc(k.picking, func(m *startedMark) bool { return m.left == 0 })
	for ; len(k.unstarted) > 0 && k.unstarted[0].From <= now; k.unstarted = k.unstarted[1:] {
		k.coming.add(0, &startedMark{mark: &k.unstarted[0]})
	}
	for m, ok := k.coming.take(now); ok; m, ok = k.coming.take(now) {
		count, _, next := m.upTo(now)
		k.coming.add(next, m)
		if count == m.fired {
			continue
		}
		if m.left == 0 {
			k.picking = append(k.picking, m)
		}
		m.fired, m.left = count, m.Count
	}
	k.due = k.nextStart()
	if k.active() {
		k.due = 0
	}
}

// quietUntil returns the time before which no later read is picked out.
func (k *marker) quietUntil() time.Duration {
	if slices.ContainsFunc(k.picking, func(m *startedMark) bool { return m.left > 1 }) {
		return 0
	}
	return k.nextStart()
}

// carry returns a marker for new marks, which has got as far with each of the
// old ones among them as k has. It uses k up.
func (k *marker) carry(old, marks []mark) (next marker) {
	begun := map[mark]int{}
	for _, m := range old {
		begun[m]++
	}
	for _, m := range k.unstarted {
		begun[m]--
	}
	for _, m := range marks {
		switch {
		case begun[m] > 0:
			begun[m]--
		case !m.ended:
			next.unstarted = append(next.unstarted, m)
		}
	}
	gone := func(m *startedMark) bool { return begun[*m.mark] > 0 }
	next.picking = slices.DeleteFunc(k.picking, gone)
	for _, e := range k.coming.entries {
		if !gone(e.thing) {
			next.coming.add(e.due, e.thing)
		}
	}
	return next
}
