package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// Window is how far past a check the fast path trusts the counter.
const Window = 20 * time.Microsecond

const (
	// So that a crawling counter is found out. A Clock's checks take a lock that
	// all cores share, so they are rarer.
	readsPerCheck      = 256
	clockReadsPerCheck = 1024

	probation = 10 * time.Second // how long a corrected counter must behave

	// A narrower counter could wrap between two reads and land in the window.
	// It could also wrap while one read is preempted: see takeNarrow.
	wideBits = 56
)

// A window is a stretch of the counter in which readings need no check. It ends
// before a wrap, so that offsets into it need no mask.
type window struct {
	from, span    uint64 // in counts
	reading       time.Duration
	nanosPerCount uint64 // times 2^32
}

// at returns the reading at an offset of up to span.
func (w window) at(offset uint64) time.Duration {
	return w.reading + time.Duration(offset*w.nanosPerCount>>32)
}

func (g *guard) hasFastPath() bool {
	return g.options.fast && g.pinner == nil && g.traits.CounterBits >= wideBits
}

// trustsCounter also refuses a learnt rate far above the claimed one: should the
// counter mend, readings would fall behind by more than the bound allows.
func (g *guard) trustsCounter() bool {
	return g.hasFastPath() && g.rule.tick >= g.probation && g.rule.rate.frequency/9*8 <= g.frequency
}

// openWindow starts a window at the check just made, if that is safe. A check
// that was preempted will not do: its reading may be of an earlier instant than
// its counter value.
func (g *guard) openWindow(w *window, reading time.Duration) bool {
	if !g.trustsCounter() || g.rule.took.Abs() > time.Microsecond || reading > arith.Forever-Window {
		return false
	}
	rate := &g.rule.rate
	*w = window{
		from:          g.rule.counter,
		span:          min(arith.Counts(Window, min(rate.frequency, g.frequency)), g.rule.counterMask-g.rule.counter),
		reading:       reading,
		nanosPerCount: rate.nanosPerCount.Whole<<32 | rate.nanosPerCount.Fraction>>32,
	}
	return true
}
