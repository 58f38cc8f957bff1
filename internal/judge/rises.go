package judge

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A timer sees a rise of the tick only against the counter. Where it cannot see one at
// once, what the counter gains at another time can vouch for it, and it passes for time.

// overCounter returns how far the tick has jumped ahead of the counter between the reads.
func (g *gap) overCounter() time.Duration {
	return max(0, arith.Sub(g.jumpedBetween, g.counter.gained))
}

// overTick returns how far the counter has gained, or seems to have beside a tick that has
// fallen without reading lower.
func (g *gap) overTick() time.Duration {
	if g.mayReadLower {
		return g.counter.gained
	}
	return arith.Sub(g.counter.gained, min(0, g.jumpedBetween))
}

// A hiddenRise fits within two long reads. A gain in the gap before or after vouches for it,
// and so does one that is further off by nothing but long reads. Drift can do the same.
type hiddenRise struct{ rise, gain time.Duration } // that the last read may still hide

func (h *hiddenRise) vouched(g *gap, gain, bound time.Duration) time.Duration {
	rise := g.overCounter()
	if rise > arith.Add(g.reads, bound) {
		rise = 0
	}
	rise = min(rise, g.reads)
	byEarlier, byThis := min(rise, h.gain), min(h.rise, gain)
	*h = hiddenRise{rise - byEarlier + min(h.rise-byThis, g.read), arith.Add(gain, min(h.gain-byEarlier, g.read))}
	return arith.Add(byEarlier, byThis)
}

// smallRises pass for the tick's lag. Any gain until the next step back vouches for them,
// but for one bound of it, which that step is allowed anyway.
type smallRises struct{ rise, gain time.Duration } // since the last step back

func (s *smallRises) vouched(g *gap, bound time.Duration) time.Duration {
	if g.mayReadLower {
		*s = smallRises{}
		return 0
	}
	if rise := g.overCounter(); rise <= bound {
		s.rise = arith.Add(s.rise, rise)
	}
	s.gain = arith.Add(s.gain, max(0, arith.Sub(g.counter.gained, max(0, g.jumpedBetween))))
	vouched := max(0, min(s.rise, s.gain-bound))
	s.rise, s.gain = s.rise-vouched, s.gain-vouched
	return vouched
}
