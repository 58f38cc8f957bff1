// Package ogre behaves as the Windows timer of the Ogre engine, version 1.7,
// bit for bit and flaws included. It is a baseline to test against, not a timer
// to use.
//
// Ogre's rule is to read the counter pinned to one core, and to compare the
// total with the tick count. If they are more than 100 ms apart, it moves its
// starting point. So a smaller error stays for good, a smaller step back is
// handed to the caller, and readings wrap at 32 bits: after 71.6 minutes, for
// microseconds.
package ogre

import (
	"math/bits"
	"reflect"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

const toleranceMillis = 100

// A Timer is Ogre's timer. It belongs to one goroutine.
type Timer struct {
	src    source.Source
	pinner source.Pinner // nil if the source cannot pin
	mask   uint64        // the one core to read on; 0 until chosen

	frequency  int64
	traits     source.Traits
	startCount int64
	lastTick   uint64
	ticks      int64 // since the start
	startCPU   time.Duration
	previous   int64 // the elapsed counts at the last reading
}

// New returns a running timer on src.
func New(src source.Source) *Timer {
	t := &Timer{src: src}
	t.pinner, _ = src.(source.Pinner)
	t.Reset()
	return t
}

// Reset makes now zero, and chooses the lowest allowed core if none is chosen.
func (t *Timer) Reset() {
	if t.mask == 0 {
		t.mask = 1 << bits.TrailingZeros64(t.allowed())
	}
	t.pinned(func() {
		// Ogre would divide by zero; the one flaw that is not kept.
		t.frequency = max(1, int64(t.src.Frequency()))
		t.traits = t.src.Traits()
		t.startCount = int64(t.src.Counter())
		t.lastTick, t.ticks = t.src.TickCount(), 0
	})
	t.previous = 0
	t.startCPU = t.src.CPUClock()
}

// SetOption takes one key, "QueryAffinityMask", with a value of any integer
// type: the mask of one core that the process may use, or 0 to choose again at
// the next Reset. It reports whether it took the option.
func (t *Timer) SetOption(key string, value any) bool {
	var mask uint64
	switch v := reflect.ValueOf(value); {
	case key != "QueryAffinityMask":
		return false
	case v.CanUint():
		mask = v.Uint()
	case v.CanInt() && v.Int() >= 0:
		mask = uint64(v.Int())
	default:
		return false
	}
	if bits.OnesCount64(mask) > 1 || mask&^t.allowed() != 0 {
		return false
	}
	t.mask = mask
	return true
}

// Milliseconds returns the low 32 bits of the elapsed milliseconds.
func (t *Timer) Milliseconds() uint32 { return t.inUnits(t.elapsedCounts(), 1e3) }

// Microseconds returns the low 32 bits of the elapsed microseconds.
func (t *Timer) Microseconds() uint32 { return t.inUnits(t.elapsedCounts(), 1e6) }

// MillisecondsCPU returns the processor time used, as precisely as a float32 can.
func (t *Timer) MillisecondsCPU() uint32 { return t.cpu(time.Millisecond) }

// MicrosecondsCPU returns the processor time used, as precisely as a float32 can.
func (t *Timer) MicrosecondsCPU() uint32 { return t.cpu(time.Microsecond) }

func (t *Timer) elapsedCounts() int64 {
	var elapsed int64
	t.pinned(func() { elapsed = int64(t.src.Counter()) - t.startCount })

	offsetMillis := int64(int32(t.inUnits(elapsed, 1e3) - t.tickMillis()))
	if offsetMillis < -toleranceMillis || offsetMillis > toleranceMillis {
		adjustment := min(offsetMillis*t.frequency/1e3, elapsed-t.previous)
		t.startCount += adjustment
		elapsed -= adjustment
	}
	t.previous = elapsed
	return elapsed
}

// inUnits multiplies first, and overflows as Ogre does.
func (t *Timer) inUnits(counts, perSecond int64) uint32 {
	return uint32(counts * perSecond / t.frequency)
}

// tickMillis is GetTickCount less its start. It adds up the tick's steps, or a
// tick of another width or unit would show Ogre wraps that Windows never does.
func (t *Timer) tickMillis() uint32 {
	tick := t.src.TickCount()
	t.ticks += arith.Step(t.lastTick, tick, arith.Mask(t.traits.TickBits))
	t.lastTick = tick
	return uint32(time.Duration(t.ticks) * t.traits.TickUnit / time.Millisecond)
}

func (t *Timer) cpu(unit time.Duration) uint32 {
	return uint32(int64(float32((t.src.CPUClock() - t.startCPU) / unit)))
}

// allowed returns the process's mask, in which nothing counts as core 0.
func (t *Timer) allowed() uint64 {
	if t.pinner == nil {
		return 1
	}
	return max(1, t.pinner.AllowedCores()[0])
}

// pinned runs read on the chosen core. If there is none, or the pin is refused,
// it runs read all the same.
func (t *Timer) pinned(read func()) {
	if t.pinner != nil && t.mask != 0 {
		if previous, err := t.pinner.Pin(bits.TrailingZeros64(t.mask)); err == nil {
			defer func() { _ = t.pinner.Unpin(previous) }()
		}
	}
	read()
}
