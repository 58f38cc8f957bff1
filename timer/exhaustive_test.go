package timer

import (
	"flag"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/source"
)

// tiny is a machine whose counter counts units, and whose tick moves every four.
type tiny struct {
	unit time.Duration
	bits int

	now, offset int64 // in units
	tickOffset  int64
	pauses      [2]int64
	honest      bool
}

func (m *tiny) Counter() uint64 { return uint64(m.now+m.offset) & (1<<m.bits - 1) }

func (m *tiny) TickCount() uint64 {
	m.now += m.pauses[0]
	tick := m.now/4*4 + m.tickOffset
	m.now += m.pauses[1]
	m.pauses = [2]int64{}
	return uint64(tick) & 0xff
}

func (m *tiny) Frequency() uint64     { return uint64(time.Second / m.unit) }
func (*tiny) CPUClock() time.Duration { return 0 }
func (m *tiny) Traits() source.Traits {
	return source.Traits{CounterBits: m.bits, TickBits: 8, TickUnit: m.unit, TickStep: 4 * m.unit}
}

func (m *tiny) leap(by int64) {
	m.offset, m.honest = m.offset+by, false
}

// moves are what can happen before a read. Five idle gaps wrap the tick.
var moves = []func(*tiny){
	func(m *tiny) { m.now++ },
	func(m *tiny) { m.now += 3 },
	func(m *tiny) { m.now += 61 },
	func(m *tiny) { m.pauses[0] = 5 },
	func(m *tiny) { m.pauses[1] = 18 },
	func(m *tiny) { m.leap(2) },
	func(m *tiny) { m.leap(-2) },
	func(m *tiny) { m.leap(9) },
	func(m *tiny) { m.now += 7; m.leap(-7) },
	func(m *tiny) { m.leap(1 << 62) },
}

type explorer struct {
	machine   tiny
	timer     *Timer
	zero      time.Duration
	history   []tinyRead
	sequences int
}

type tinyRead struct {
	move               int
	call, ret, reading time.Duration
}

// explore backtracks by copying the timer, which is why this test is inside the package.
func (e *explorer) explore(t *testing.T, depth int) {
	if depth == 0 {
		e.sequences++
		return
	}
	machine, timer := e.machine, *e.timer
	for i, move := range moves {
		m := &e.machine
		move(m)
		r := tinyRead{move: i, call: time.Duration(m.now)*m.unit - e.zero}
		r.reading = e.timer.Elapsed()
		r.ret = time.Duration(m.now)*m.unit - e.zero
		if broken := e.judge(r); broken != "" {
			t.Fatalf("not %s: %+v after %+v", broken, r, e.history)
		}
		e.history = append(e.history, r)
		e.explore(t, depth-1)
		e.machine, *e.timer, e.history = machine, timer, e.history[:len(e.history)-1]
	}
}

// judge is the contract by brute force, apart from package verify.
func (e *explorer) judge(r tinyRead) (broken string) {
	m, bound := &e.machine, e.timer.Bound()
	if r.reading < r.call-bound || r.reading > r.ret+bound {
		return "bounded"
	}
	if m.honest && e.timer.guard.stats.Corrections() > 0 {
		return "free of corrections"
	}
	for _, earlier := range e.history {
		interval, least, most := r.reading-earlier.reading, r.call-earlier.ret, r.ret-earlier.call
		if interval < 0 {
			return "monotonic"
		}
		// Everything happens on whole counts, so their rounding is not allowed for.
		if slack := most/1000 + 2*time.Microsecond; m.honest && (interval < least-slack || interval > most+slack) {
			return "smooth"
		}
	}
	return ""
}

var depth = flag.Int("depth", 5, "how many moves TestEveryShortSequenceOnATinyMachine makes in a row")

// Every sequence of moves, from each phase of the tick, on each machine, with and without Exact.
func TestEveryShortSequenceOnATinyMachine(t *testing.T) {
	depth := *depth
	if testing.Short() {
		depth = 3
	}
	for _, c := range []struct {
		machine     tiny
		fast, exact bool
	}{
		{tiny{unit: time.Millisecond, bits: 4}, false, false}, // wraps in exactly 4G
		{tiny{unit: time.Millisecond, bits: 4}, false, true},
		{tiny{unit: time.Millisecond, bits: 64}, false, false},
		{tiny{unit: time.Millisecond, bits: 64}, false, true},
		{tiny{unit: Window / 4, bits: 64}, true, false},
		{tiny{unit: Window / 4, bits: 64}, true, true},
	} {
		for phase := range int64(4) {
			t.Run(fmt.Sprintf("bits=%d,fast=%t,exact=%t,phase=%d", c.machine.bits, c.fast, c.exact, phase), func(t *testing.T) {
				t.Parallel()
				e := explorer{machine: c.machine, zero: time.Duration(phase) * c.machine.unit}
				e.machine.now, e.machine.offset, e.machine.honest = phase, -10, true
				var err error
				e.timer, err = New(&e.machine, func(o *options) { o.fast, o.exact = c.fast, c.exact })
				require.NoError(t, err)
				e.explore(t, depth)
				require.EqualValues(t, math.Pow10(depth), e.sequences)
			})
		}
	}
}

// Jumps of just over the bound are the hardest to tell from the tick's lag. Each here
// comes and goes again and again, in every rhythm of six reads.
func TestNoSmallFaultAddsUp(t *testing.T) {
	type fault struct{ counter, tick int64 }
	for size := int64(13); size <= 24; size++ {
		for _, f := range []fault{{0, size}, {0, -size}, {size, size}, {-size, -size}} {
			for code := range int64(64 * 4 * 4 * 2) {
				rhythm, gap, phase, exact := code&63, code>>6&3, code>>8&3, code>>10 == 1
				m := &tiny{unit: time.Millisecond, bits: 64, now: phase}
				timer, err := New(m, func(o *options) { o.exact = exact })
				require.NoError(t, err)
				for read := range 60 {
					on := rhythm >> (read % 6) & 1
					m.now, m.offset, m.tickOffset = m.now+gap, on*f.counter, on*f.tick
					off := timer.Elapsed() - time.Duration(m.now-phase)*m.unit
					if off.Abs() > time.Duration(size)*m.unit+timer.Bound() {
						t.Fatalf("off by %v at read %d of %+v, with rhythm=%06b, gap=%d, phase=%d, exact=%t", off, read, f, rhythm, gap, phase, exact)
					}
				}
			}
		}
	}
}
