package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

// A Timer tells the time since [New] or [Timer.Reset]. It belongs to one
// goroutine; a [Clock] is for many.
type Timer struct {
	window window
	offset uint64 // how far into the window the previous read was
	skips  int    // how many more reads may go unchecked
	last   time.Duration

	cpuStart, cpuLast time.Duration

	guard guard
}

// Start returns a running timer on [source.System], with the fast path on where
// it pays.
func Start() *Timer {
	src := source.System()
	t, err := newTimer(src, options{fast: src.Traits().CostlyTick})
	if err != nil {
		panic(err) // package source has broken its word
	}
	return t
}

// New returns a running timer on src. Without options it checks the tick on
// every read. An unusable source, or an option that src cannot serve, is an error.
func New(src source.Source, opts ...Option) (*Timer, error) {
	return newTimer(src, gather(opts))
}

func newTimer(src source.Source, o options) (*Timer, error) {
	t := new(Timer)
	if err := t.guard.init(src, o); err != nil {
		return nil, err
	}
	t.restart()
	return t, nil
}

// Reset makes now the zero of both Elapsed and CPU. It asks the source for its
// frequency and traits again, and keeps the old ones if the new are unusable.
func (t *Timer) Reset() {
	_ = t.guard.describe()
	t.restart()
}

func (t *Timer) restart() {
	t.skips, t.last = 0, 0
	t.cpuStart, t.cpuLast = t.guard.src.CPUClock(), 0
	t.guard.restart()
}

// Elapsed returns the time since New or Reset.
func (t *Timer) Elapsed() time.Duration {
	if t.skips > 0 {
		offset := t.guard.src.Counter() - t.window.from
		if offset > t.offset && offset < t.window.span {
			t.offset = offset
			t.skips--
			t.last = max(t.last, t.window.at(offset))
			return t.last
		}
	}
	return t.check()
}

func (t *Timer) check() time.Duration {
	reading, correction := t.guard.check()
	t.last = max(t.last, reading)
	t.skips = 0
	if t.guard.openWindow(&t.window, reading) {
		t.offset, t.skips = 0, readsPerCheck
	}
	t.guard.notify(correction, t.last)
	return t.last
}

// CPU returns the processor time that the process has used since New or Reset.
func (t *Timer) CPU() time.Duration {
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
