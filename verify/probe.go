package verify

import (
	"errors"
	"fmt"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/inject"
	"github.com/tickproof/tickproof/internal/judge"
	"github.com/tickproof/tickproof/source"
)

// maxCalls is how often one read may ask for the time. Simulated clocks need
// not move within a read, so a timer that waits for one would never return.
const maxCalls = 10_000

var errWaiting = errors.New("the timer waits for a clock")

type machine interface {
	source.Source
	source.Pinner
}

// A probe is the source that a timer is given. It notes which clocks are read,
// and catches a timer that waits for one.
type probe struct {
	machine
	now      func() time.Duration
	fastPath *judge.FastPath // nil unless the timer declares one
	start    *start          // nil unless time can pass while it starts
	still    *inject.Still   // nil unless the machine need not be asked in this read

	zero  bool // the timer is in New or Reset
	calls int  // in the present read
	free  int  // how many of them need no thought
	asked clockSet
}

// A clockSet has a bit for each [faults.Clock].
type clockSet uint

// The probe tells two more clocks apart.
const (
	cpuClock = faults.Wall + 1 + iota
	kernelCounter
	clocks
)

func (s clockSet) has(c faults.Clock) bool { return s&(1<<c) != 0 }

func newProbe(m machine, now func() time.Duration, window time.Duration) probe {
	p := probe{machine: m, now: now}
	if window > 0 {
		p.fastPath = &judge.FastPath{Window: window, Frequency: m.Frequency(), Mask: arith.Mask(m.Traits().CounterBits)}
	}
	return p
}

func (p *probe) beginRead(zero bool) {
	p.calls, p.free, p.zero = 0, maxCalls, zero
	if zero {
		p.free = 0
	}
	if p.fastPath != nil {
		p.fastPath.BeginRead()
	}
}

func (p *probe) path(now time.Duration) judge.Path {
	if p.fastPath == nil {
		return judge.Checked
	}
	return p.fastPath.Path(now)
}

func (p *probe) call(c faults.Clock) {
	p.asked |= 1 << c
	p.calls++
	if p.calls > p.free {
		p.wait(c)
	}
}

func (p *probe) wait(c faults.Clock) {
	switch {
	case p.zero && p.start != nil:
		p.start.call(c, p.calls)
	case p.calls > maxCalls:
		panic(fmt.Errorf("%w: one read made over %d calls", errWaiting, maxCalls))
	}
}

func (p *probe) Counter() uint64 {
	p.call(faults.Counter)
	if p.still != nil {
		return p.saw(p.still.Counter)
	}
	return p.saw(p.machine.Counter())
}

func (p *probe) saw(counter uint64) uint64 {
	if p.fastPath != nil {
		p.fastPath.SawCounter(counter)
	}
	return counter
}

func (p *probe) TickCount() uint64 {
	p.call(faults.Tick)
	if p.fastPath != nil {
		p.fastPath.SawTick(p.now())
	}
	if p.still != nil {
		return p.still.Tick
	}
	return p.machine.TickCount()
}

func (p *probe) CPUClock() time.Duration {
	p.call(cpuClock)
	return p.machine.CPUClock()
}

// A simulatedProbe is a probe with what only a simulated machine has.
type simulatedProbe struct {
	*probe
	dater     source.Dater
	uncounted func(now time.Duration) time.Duration
}

func (p simulatedProbe) Date() time.Time {
	p.call(faults.Wall)
	return p.dater.Date()
}

// KernelCounter is Counter as CLOCK_MONOTONIC reads it. To a timer that calibrates
// RDTSC against that, they are two clocks.
func (p simulatedProbe) KernelCounter() uint64 {
	p.call(kernelCounter)
	p.asked |= 1 << faults.Counter
	if p.still != nil {
		return p.saw(p.still.Counter)
	}
	return p.saw(p.machine.Counter())
}

func (p simulatedProbe) Sleep(d time.Duration) {
	if p.zero {
		p.start.sleep(d)
	} else if d > 0 {
		panic(fmt.Errorf("%w: it sleeps within a read", errWaiting))
	}
}

// Suspended returns the sleep that the counter has missed, for CLOCK_BOOTTIME.
func (p simulatedProbe) Suspended() time.Duration { return p.uncounted(p.now()) }
