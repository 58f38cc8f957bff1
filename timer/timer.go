package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/internal/register"
	"github.com/tickproof/tickproof/source"
)

// A Timer tells the time since [New] or [Timer.Reset]. It belongs to one
// goroutine; a [Clock] is for many.
type Timer struct {
	// What most reads need comes first, so that it takes few lines of the cache.
	last       time.Duration
	byRuntime  bool // the tick is the runtime's
	byRegister bool // the counter is the processor's
	watchTick  bool // the tick is coarse, and reads may go by the counter while it stands still

	byTick   tickWindow
	lastTick time.Duration // the previous reading from it
	burst    int           // how many of those in a row have come close together

	skips     int // how many more reads may go by the counter alone
	byCounter window
	offset    uint64 // how far into it the previous read was
	tick      uint64 // what the tick showed when it opened

	cpuStart, cpuLast time.Duration

	guard guard
}

const (
	readsPerCheck = 256 // so that a crawling counter is found out

	// The counter is cheaper than the tick, but needs a check first. That pays only
	// in a burst: after so many reads, each within so long of the one before.
	burstReads = 16
	burstGap   = Window / 8
)

// Start returns a running timer on [source.System], with [FastPath], and with
// [Exact] if the tick is coarse.
func Start() *Timer {
	src := source.System()
	t, err := New(src, usualOptions(src))
	if err != nil {
		panic(err) // package source has broken its word
	}
	return t
}

// New returns a running timer on src. Without options it checks the tick on
// every read. An unusable source, or an option that src cannot serve, is an error.
func New(src source.Source, opts ...Option) (*Timer, error) {
	t := new(Timer)
	if err := t.guard.init(src, gather(opts)); err != nil {
		return nil, err
	}
	t.byRuntime, t.byRegister = goruntime.HasClocks(src), register.IsCounterOf(src)
	t.restart()
	return t, nil
}

// Reset makes now the zero of both Elapsed and CPU. It asks the source for its
// frequency and traits again, and keeps the old ones if the new are unusable.
func (t *Timer) Reset() {
	t.mustBeRunning()
	_ = t.guard.describe()
	t.restart()
}

func (t *Timer) restart() {
	t.skips, t.burst, t.last, t.watchTick = 0, 0, 0, false
	t.cpuStart, t.cpuLast = t.guard.src.CPUClock(), 0
	t.guard.restart()
	t.byTick, t.lastTick = t.guard.tickWindow(), 0
}

func (t *Timer) mustBeRunning() {
	if t.guard.src == nil {
		panic("timer: this Timer was not made by timer.Start or timer.New")
	}
}

// Elapsed returns the time since New or Reset.
func (t *Timer) Elapsed() time.Duration {
	if t.skips > 0 {
		t.skips--
		var offset uint64
		if t.byRegister {
			offset = register.Read() - t.byCounter.from
		} else {
			offset = t.guard.src.Counter() - t.byCounter.from
		}
		if offset > t.offset && offset < t.byCounter.span {
			return t.moveTo(offset)
		}
		if offset != t.offset { // a counter that stands still may have stalled, which the tick will tell
			return t.check()
		}
	}
	if t.byTick.end == 0 {
		if t.watchTick {
			return t.readBoth()
		}
		return t.check()
	}
	reading := t.byTick.offset
	if t.byRuntime {
		reading += time.Duration(goruntime.Nanos())
	} else {
		reading += time.Duration(t.guard.src.TickCount()) * t.guard.traits.TickUnit
	}
	if reading < t.lastTick || reading >= t.byTick.end {
		return t.check()
	}
	t.burst++
	if reading-t.last > burstGap {
		t.skips, t.burst = 0, 0
	}
	t.lastTick, t.last = reading, max(t.last, reading)
	if t.burst >= burstReads && t.skips == 0 && !t.guard.oneClock {
		return t.check()
	}
	return t.last
}

// readBoth goes by the counter for as long as a coarse tick stands still.
func (t *Timer) readBoth() time.Duration {
	offset := t.guard.src.Counter() - t.byCounter.from
	if offset < t.offset || offset >= t.byCounter.span || t.guard.src.TickCount() != t.tick {
		return t.check()
	}
	return t.moveTo(offset)
}

func (t *Timer) moveTo(offset uint64) time.Duration {
	t.offset, t.last = offset, max(t.last, t.byCounter.at(offset))
	return t.last
}

func (t *Timer) check() time.Duration {
	t.mustBeRunning()
	g := &t.guard
	if t.byTick.end > 0 {
		g.leave(t.byTick, t.lastTick)
	}
	reading, correction := g.check()
	if g.options.fast {
		t.openWindows(reading)
	}
	t.last = max(t.last, reading)
	if correction.Kind != 0 {
		g.notify(correction, t.last)
	}
	return t.last
}

func (t *Timer) openWindows(reading time.Duration) {
	g := &t.guard
	if reading-t.last > burstGap {
		t.burst = 0
	}
	t.byTick, t.lastTick, t.byCounter = g.tickWindow(), g.rule.tick, window{}
	if !g.tickSuffices() || t.burst >= burstReads && !g.oneClock {
		t.byCounter = g.counterWindow(reading)
	}
	open := t.byCounter.span > 0
	t.offset, t.skips, t.tick = 0, 0, g.sampler.lastTick
	t.watchTick = open && g.traits.CoarseTick()
	if open && !t.watchTick {
		t.skips = readsPerCheck
	}
}

// CPU returns the processor time that the process has used since New or Reset.
func (t *Timer) CPU() time.Duration {
	t.mustBeRunning()
	t.cpuLast = max(t.cpuLast, arith.Sub(t.guard.src.CPUClock(), t.cpuStart))
	return t.cpuLast
}

// Milliseconds returns Elapsed in whole milliseconds.
func (t *Timer) Milliseconds() int64 { return t.Elapsed().Milliseconds() }

// Microseconds returns Elapsed in whole microseconds.
func (t *Timer) Microseconds() int64 { return t.Elapsed().Microseconds() }

// MillisecondsCPU returns CPU in whole milliseconds.
func (t *Timer) MillisecondsCPU() int64 { return t.CPU().Milliseconds() }

// MicrosecondsCPU returns CPU in whole microseconds.
func (t *Timer) MicrosecondsCPU() int64 { return t.CPU().Microseconds() }

// Bound returns how far a reading may be from true elapsed time.
func (t *Timer) Bound() time.Duration { return t.guard.bound() }

// Stats tells what the timer has seen since New.
func (t *Timer) Stats() Stats { return t.guard.report() }
