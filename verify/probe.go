package verify

import (
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

// maxCalls is how often one read may ask for the time. Simulated clocks need
// not move within a read, so a timer that waits for one would never return.
const maxCalls = 10_000

var errWaiting = fmt.Errorf("the timer waits for a clock: one read made over %d calls", maxCalls)

type machine interface {
	source.Source
	source.Pinner
}

// A probe is the source that a timer is given. It notes what the timer was
// shown, since some promises depend on that.
type probe struct {
	machine
	now       func() time.Duration
	traits    source.Traits
	frequency uint64

	calls     int  // in the present read
	sawTick   bool // in the present read
	sawLower  bool // in the present read: a tick below the one before
	neglected bool // since zero: the tick went unread for half a wrap

	tick                   uint64
	everTicked             bool
	tickCall, tickReturn   time.Duration // of the last call of the tick
	earlierTickCall        time.Duration // of the last one before the present read
	longestTickGap         time.Duration
	counter, earlierCount  uint64 // the last value, and the last before the present read
	counterAtPreviousCheck uint64
}

func newProbe(m machine, now func() time.Duration) probe {
	traits := m.Traits()
	halfWrap := arith.Times(arith.Mask(traits.TickBits)/2+1, traits.TickUnit)
	return probe{machine: m, now: now, traits: traits, frequency: m.Frequency(), longestTickGap: halfWrap - traits.TickStep}
}

func (p *probe) beginRead(zero bool) {
	if p.sawTick {
		p.counterAtPreviousCheck = p.counter
	}
	p.calls, p.sawTick, p.sawLower = 0, false, false
	p.earlierCount, p.earlierTickCall = p.counter, p.tickCall
	if zero {
		p.everTicked, p.neglected = false, false
	}
}

func (p *probe) call() {
	if p.calls++; p.calls > maxCalls {
		panic(errWaiting)
	}
}

func (p *probe) Counter() uint64 {
	p.call()
	p.counter = p.machine.Counter()
	return p.counter
}

func (p *probe) TickCount() uint64 {
	p.call()
	call := p.now()
	tick := p.machine.TickCount()
	p.tickReturn = p.now()
	if p.everTicked {
		p.sawLower = p.sawLower || arith.Step(p.tick, tick, arith.Mask(p.traits.TickBits)) < 0
		p.neglected = p.neglected || p.tickReturn-p.tickCall > p.longestTickGap
	}
	p.tick, p.tickCall, p.sawTick, p.everTicked = tick, call, true, true
	return tick
}

func (p *probe) CPUClock() time.Duration {
	p.call()
	return p.machine.CPUClock()
}

const fastPathFooled = "the counter fooled the fast path"

// fooled reports whether the present read is a fast path's exception: it went
// unchecked, and the counter looked well but had lost over two windows.
func (p *probe) fooled(window, now time.Duration) bool {
	mask := arith.Mask(p.traits.CounterBits)
	if p.sawTick || arith.Step(p.earlierCount, p.counter, mask) <= 0 {
		return false
	}
	counted := arith.Duration((p.counter-p.counterAtPreviousCheck)&mask, p.frequency)
	return counted < window && now-p.tickCall-counted > 2*window
}
