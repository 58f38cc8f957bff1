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
	by    uint64
	ended bool // by [Builder.End]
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

func (k *marker) nextStart() time.Duration {
	if len(k.unstarted) == 0 {
		return arith.Forever
	}
	return k.unstarted[0].From
}

func (k *marker) begin(now time.Duration) {
	if now < k.due {
		return
	}
	for ; len(k.unstarted) > 0 && k.unstarted[0].From <= now; k.unstarted = k.unstarted[1:] {
		k.started = append(k.started, startedMark{mark: &k.unstarted[0]})
	}
	k.active, k.due = false, k.nextStart()
	for i := range k.started {
		m := &k.started[i]
		if now >= m.next {
			count, _, next := m.upTo(now)
			m.next = next
			if count > m.fired {
				m.fired, m.left = count, m.Count
			}
		}
		m.active, k.due = m.left > 0, min(k.due, m.next)
		if m.active {
			m.left--
			k.active, k.due = true, 0
		}
	}
	k.started = slices.DeleteFunc(k.started, func(m startedMark) bool { return !m.active && m.next == arith.Forever })
}

// quietUntil returns the time before which no later read is picked out.
func (k *marker) quietUntil() time.Duration {
	until := k.nextStart()
	for _, m := range k.started {
		if m.left > 0 {
			return 0
		}
		until = min(until, m.next)
	}
	return until
}

// carry returns a marker for new marks, which has got as far with each of the
// old ones among them as k has.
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
	for _, m := range k.started {
		if begun[*m.mark] == 0 {
			next.started = append(next.started, m)
		}
	}
	return next
}
