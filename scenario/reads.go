package scenario

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/text"
)

// Reads say when the timer is read. The steady reads are described by all the
// fields but the last two. If only At is given, there are none.
type Reads struct {
	Every  time.Duration `toml:"every"`  // default 1 ms
	For    time.Duration `toml:"for"`    // default 20 s, or 15 s past the last fault's start if that is later
	Jitter time.Duration `toml:"jitter"` // each comes up to this much early; less than Every
	Seed   int64         `toml:"seed"`   // for the jitter
	Burst  int           `toml:"burst"`  // after each so many,
	Idle   time.Duration `toml:"idle"`   // a pause this long

	At     []time.Duration `toml:"at"`     // single reads, in order
	Resets []time.Duration `toml:"resets"` // when the timer is reset, in order
}

// A Step is one thing that is done to the timer.
type Step struct {
	At    time.Duration
	Reset bool // and not a read
}

// Steps yields what is done to the timer, in order. The scenario must be valid.
// Reads take time: a steady read whose moment has passed by then, according to
// now, is left out. With a nil now, none is.
func (s Scenario) Steps(now func() time.Duration) iter.Seq[Step] {
	r := s.reads()
	return func(yield func(Step) bool) {
		listed, count, next := r.listed(), r.count(), 0
		for n := 0; n < count; n++ {
			at := r.nth(n)
			if now != nil && at < now() {
				n = r.lastMissed(n, count, now())
				continue
			}
			for ; next < len(listed) && listed[next].At <= at; next++ {
				if !yield(listed[next]) {
					return
				}
			}
			if !yield(Step{At: at}) {
				return
			}
		}
		slices.Values(listed[next:])(yield)
	}
}

// lastMissed returns the last of the steady reads, from the nth on, that is before now.
func (r *Reads) lastMissed(n, count int, now time.Duration) int {
	return n + sort.Search(count-n, func(i int) bool { return r.nth(n+i) >= now }) - 1
}

// reads returns the scenario's reads with their defaults filled in.
func (s Scenario) reads() Reads {
	r := s.Reads
	if len(r.At) > 0 && r.Every == 0 && r.For == 0 && r.Jitter == 0 && r.Burst == 0 {
		return r
	}
	if r.For == 0 {
		r.For = 20 * time.Second
		for _, f := range s.Faults {
			from, _ := f.Span()
			r.For = max(r.For, arith.Add(from, 15*time.Second))
		}
	}
	if r.Every == 0 {
		if r.Every = time.Millisecond; s.Reads.For == 0 && r.count() > MaxReads {
			r.Every = time.Minute // a fault that is weeks away
		}
	}
	return r
}

func (r Reads) validate() error {
	wrong := func(key, reason string) error { return &mistake{"reads", key, reason} }
	switch {
	case r.Every < 0:
		return wrong("every", "may not be negative")
	case r.For < r.Every:
		return wrong("for", fmt.Sprintf("is %s, which ends before the first read at %s", text.Duration(r.For), text.Duration(r.Every)))
	case r.Jitter < 0 || r.Jitter > 0 && r.Jitter >= r.Every:
		return wrong("jitter", "must be from 0 to less than every")
	case r.Seed != 0 && r.Jitter == 0:
		return wrong("seed", "is for the jitter, so it needs jitter")
	case r.Burst < 0 || r.Burst == 0 && r.Idle > 0:
		return wrong("burst", "must say how many reads come between two idle gaps")
	case r.Idle < 0 || r.Idle == 0 && r.Burst > 0:
		return wrong("idle", "must say how long the gap after each burst is")
	case !inOrder(r.At):
		return wrong("at", "must be in order, from 0 up")
	case !inOrder(r.Resets):
		return wrong("resets", "must be in order, from 0 up")
	case len(r.Resets) > 0 && slices.Max(r.Resets) > r.end():
		return wrong("resets", "goes past the end of the reads, at "+text.Duration(r.end()))
	case r.count()+len(r.At) > MaxReads:
		return wrong("for", fmt.Sprintf("comes to more than the limit of %d reads; raise every, or use burst and idle", MaxReads))
	}
	return nil
}

func inOrder(times []time.Duration) bool {
	return slices.IsSorted(times) && (len(times) == 0 || times[0] >= 0)
}

func (r Reads) end() time.Duration {
	if len(r.At) == 0 {
		return r.For
	}
	return max(r.For, slices.Max(r.At))
}

// count returns how many steady reads there are, or MaxReads+1 if that is fewer.
func (r Reads) count() int {
	if r.Every == 0 {
		return 0
	}
	return sort.Search(MaxReads+1, func(n int) bool { return r.nth(n) > r.For })
}

func (r *Reads) nth(n int) time.Duration {
	at := arith.Times(uint64(n)+1, r.Every)
	if r.Burst > 0 {
		at = arith.Add(at, arith.Times(uint64(n/r.Burst), r.Idle))
	}
	if r.Jitter > 0 {
		at -= time.Duration(arith.Mix(uint64(r.Seed), uint64(n)) % uint64(r.Jitter+1))
	}
	return at
}

// listed merges the single reads and the resets. At one instant, reads come first.
func (r Reads) listed() []Step {
	steps := make([]Step, 0, len(r.At)+len(r.Resets))
	for _, at := range r.At {
		steps = append(steps, Step{At: at})
	}
	for _, at := range r.Resets {
		steps = append(steps, Step{At: at, Reset: true})
	}
	sort.SliceStable(steps, func(i, j int) bool { return steps[i].At < steps[j].At })
	return steps
}
