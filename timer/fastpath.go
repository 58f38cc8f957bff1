package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// Window is how far past a check the fast path trusts the counter.
const Window = 20 * time.Microsecond

const (
	// How far past a check it goes by the tick alone. Should the tick step back,
	// the counter measures from that check, and must not have drifted far.
	tickSpan = 100 * time.Millisecond

	// How far it trusts the counter while a coarse tick stands still. What the rule
	// would have slewed meanwhile, it slews at once at the next check: under 1 µs.
	stillTickSpan = 900 * time.Microsecond

	probation = 10 * time.Second // how long the clocks must agree after a correction

	// A narrower counter could wrap between two reads and land in the window.
	// It could also wrap while one read is preempted: see takeNarrow.
	wideBits = 56
)

// A window is a stretch of the counter in which readings need no check. It ends
// before a wrap, so that offsets into it need no mask. The zero window is empty.
type window struct {
	from, span    uint64 // in counts
	reading       time.Duration
	nanosPerCount uint64 // times 2^32
}

// at returns the reading at an offset of up to span.
func (w window) at(offset uint64) time.Duration {
	return w.reading + time.Duration(offset*w.nanosPerCount>>32)
}

// A tickWindow is a stretch in which the reading is the tick's nanoseconds plus
// an offset. A tick that wraps gives a reading below the start.
type tickWindow struct{ offset, start, end time.Duration }

func (g *guard) hasFastPath() bool {
	return g.options.fast && g.pinner == nil && g.traits.CounterBits >= wideBits
}

// tickSuffices reports whether the fast path may leave the counter unread.
func (g *guard) tickSuffices() bool {
	return g.hasFastPath() && (g.oneClock || !g.traits.CoarseTick() && !g.options.exact)
}

// fastPathOpen refuses a learnt rate far above the claimed one: should the
// counter mend, readings would fall behind by more than the bound allows. And a
// tick that has been carried may come back, which only a check would notice.
func (g *guard) fastPathOpen() bool {
	r := &g.rule
	return g.hasFastPath() && r.tick >= g.probationEnd && r.tick < arith.Forever-tickSpan &&
		r.rate.frequency/9*8 <= g.frequency && !r.carried()
}

// counterWindow starts at the check just made. One that was preempted will not
// do: its reading may be of an earlier instant than its counter value.
func (g *guard) counterWindow(reading time.Duration) window {
	if !g.fastPathOpen() || g.rule.took.Abs() > time.Microsecond || reading > arith.Forever-stillTickSpan {
		return window{}
	}
	rate, span := &g.rule.rate, Window
	if g.traits.CoarseTick() && rate.tolerance == normalTolerance {
		span = clamp(g.rule.step+g.rule.stretch-g.rule.lead, Window, stillTickSpan)
	}
	return window{
		from:          g.rule.counter,
		span:          min(arith.Counts(span, min(rate.frequency, g.frequency)), g.rule.counterMask-g.rule.counter),
		reading:       reading,
		nanosPerCount: rate.nanosPerCount.Whole<<32 | rate.nanosPerCount.Fraction>>32,
	}
}

// tickWindow starts at the check just made. One that was preempted will not do: a
// step back would be measured from it, and it cannot say when it met the tick.
func (g *guard) tickWindow() tickWindow {
	if !g.fastPathOpen() || !g.tickSuffices() || g.rule.took > Window {
		return tickWindow{}
	}
	start, unit := g.rule.tick, g.traits.TickUnit
	span := min(tickSpan, arith.Times(g.sampler.tickMask/4, unit))
	return tickWindow{start - time.Duration(g.sampler.lastTick)*unit, start, start + span}
}

// leave tells the sampler how far the tick was seen to go in a window, so that
// a step back from there is known for one. It reports whether that was inside.
func (g *guard) leave(w tickWindow, reading time.Duration) bool {
	inside := reading >= w.start && reading < w.end
	if inside {
		g.sampler.seeTick(g.sampler.lastTick + uint64((reading-w.start)/g.traits.TickUnit))
	}
	return inside
}
