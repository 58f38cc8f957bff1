package diagnosis

import (
	"math"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

const (
	maxGlitchReads = 8 // a counter that is wrong for longer has leapt twice
	forGood        = arith.Forever
)

// A namer gathers disagreements into lines, and names the lines and the turns
// between them. A turn needs the speed on both sides, so naming is a line behind.
type namer struct {
	ledger
	open    *line // it may still grow
	waiting *line // a slope whose end is not yet named
}

func (n *namer) add(d disagreement) {
	if d.tickSteppedBack() || n.tickIsOutvoted(d) {
		n.tickLied(d.from)
	}
	l := n.open
	switch {
	case l == nil:
	case n.undoes(d):
		n.open = nil
		return
	case n.join(l, d):
		return
	case l.second != nil:
		n.split()
		n.add(d)
		return
	case n.endsStall(l, d):
		n.tickStall(d.to, false)
		return
	default:
		n.turn()
	}
	n.open = newLine(d)
}

func (n *namer) stretch(p point) bool { return n.open != nil && n.clocks.stretch(n.open, p) }

// split names the open line's head as a leap, and opens a line at its second.
func (n *namer) split() {
	second := *n.open.second
	n.open = newLine(n.open.head)
	n.turn()
	n.open = newLine(second)
}

// tickIsStanding reports whether the tick has stood still all along the open line.
func (n *namer) tickIsStanding() bool {
	return n.open != nil && n.open.sloped && n.open.second == nil && n.open.passed() == 0
}

func (n *namer) firstLie() int64 {
	if n.lieRow == 0 && n.tickIsStanding() {
		return n.open.head.from.row + 1
	}
	return n.lieRow
}

// finish names what is left, given the trace's last point.
func (n *namer) finish(last point) {
	if n.tickIsStanding() {
		n.tickStall(last, true)
	}
	n.turn()
	if l := n.waiting; l != nil && !n.through(l, last).empty() {
		n.end(forGood)
	}
	n.stop()
}

// undoes names the open line, if d ends it by bringing the clocks together again.
func (n *namer) undoes(d disagreement) bool {
	l, head := n.open, n.open.head
	// Some of the fault may have come before the head.
	left, doubt := disagreement{from: head.from, to: d.to}.gain(), 2*(n.Traits.TickStep+n.slack)
	together := n.agree(head.from, d.to) || left.Abs() <= min(doubt, d.gain().Abs()/2)
	if !together || (d.gain() < 0) == (head.gain() < 0) {
		return false
	}
	brief := !l.sloped && head.sudden && d.sudden && d.rows <= maxGlitchReads
	stood := d.from.tick == head.to.tick && (d.from.row > head.to.row || head.from.tick == head.to.tick)
	switch {
	case brief && (head.tickSteppedBack() || d.tickSteppedBack()):
		at := head.from.at + max(0, head.counted())
		n.keep(faults.Glitch{Clock: faults.Tick, At: n.time(at), By: n.roundSize(-head.gain()), Reads: reads(d)})
		n.tickLied(head.from)
	case !l.sloped && head.sudden && d.tickSteppedBack() && head.counted() >= 0:
		at := head.from.at + head.counted()
		n.keep(faults.Leap{Clock: faults.Tick, At: n.time(at), By: n.roundSize(-head.gain()), For: n.length(counted(head.to, d.to))})
		n.tickLied(head.from)
	case stood && head.gain() > 0 && d.counted() >= -n.skewLeft(d.from, d.to):
		at := head.to.tick
		n.keep(faults.LateTicks{At: n.time(at), For: n.length(d.to.at - at)})
		n.tickLied(head.from)
	case brief:
		n.keep(faults.Glitch{At: n.time(head.to.at), By: n.roundSize(head.gain()), Reads: reads(d)})
	default:
		return false
	}
	return true
}

// reads returns the Reads of the glitch that d ends, leaving out the default.
func reads(d disagreement) int {
	if d.rows <= 1 {
		return 0
	}
	return int(d.rows)
}

// smallGlitch and smallLeap name what only the order of the rows shows.
func (n *namer) smallGlitch(at, by time.Duration) {
	n.turn()
	n.keep(faults.Glitch{At: n.time(at), By: by})
}

func (n *namer) smallLeap(at, by time.Duration) {
	n.turn()
	n.keep(faults.Leap{At: n.time(at), By: min(-1, by)})
}

func (n *namer) secondTickGlitch(at, by time.Duration) {
	n.turn()
	n.keep(faults.Glitch{Clock: faults.Tick, At: n.time(at), By: by, Call: 2})
}

// turn closes the open line, and names its head and the slope before it.
func (n *namer) turn() {
	if n.open == nil {
		return
	}
	if n.open.second != nil {
		n.split()
	}
	l := n.open
	if n.tickStood(l) {
		n.tickStall(l.last, false)
		return
	}
	head := l.head
	if !l.sloped && !head.sudden {
		head.to = l.last
	}
	if head.tickSteppedBack() {
		n.stop()
		l.start = head.to.at
		n.stepBack(head)
	} else {
		l.start = n.enter(head, l.speed())
	}
	if n.open = nil; l.sloped {
		n.waiting = l
	}
}

// enter names head as the way from the waiting slope, or from honest time, to
// the given speed. It returns when that began.
func (n *namer) enter(head disagreement, speed timeline.Speed) time.Duration {
	at, leap := n.bend(head, honest, speed)
	if speed == honest {
		leap = head.gain()
	}
	if before := n.waiting; before != nil && !n.through(before, head.from).empty() {
		// A slow head that would need a leap has honest time in it instead.
		if turn, rest := n.bend(head, before.speed(), speed); rest == 0 || head.sudden {
			at, leap = turn, rest
			n.end(at)
		}
	}
	switch n.stop(); {
	case leap == 0:
	case n.tickIsOutvoted(head):
		n.keep(faults.Leap{Clock: faults.Tick, At: n.time(head.to.at + withinHorizon(leap)), By: n.roundSize(-leap)})
		n.lose(head.to.row, leap)
	default:
		n.leap(head.to.at, leap)
	}
	return at
}

func (n *namer) leap(at, by time.Duration) {
	n.keep(faults.Leap{At: n.time(at), By: n.roundSize(by)})
}

// stepBack names a tick that reads lower than it did. The counter says how much
// time has passed, unless it went back as well.
func (n *namer) stepBack(d disagreement) {
	at := d.from.at + max(0, d.counted())
	// The tick lags as much after the step as before it, for all that can be told.
	// A row that was preempted adds to that.
	delays := max(0, d.from.at-d.from.tick-n.tickLag) - (d.to.width() - n.Traits.TickStep)
	by := arith.Sub(n.Ticked(d.from.Tick, d.to.Tick), max(0, d.counted())+delays)
	n.keep(faults.Leap{Clock: faults.Tick, At: n.time(at), By: n.roundSize(min(-1, by))})
	if readsLower(d.from, d.to) && d.counted() <= -n.skewLeft(d.from, d.to) {
		n.leap(at, min(-1, countedExactly(d.from, d.to)))
	}
	n.lose(d.to.row, max(1, at-d.to.at))
}

// tickStall closes the open line, along which the tick stood still until last.
func (n *namer) tickStall(last point, lasting bool) {
	n.stop()
	head := n.open.head
	n.open = nil
	n.tickLied(head.from)
	from := head.to
	switch {
	case head.tickSteppedBack():
		n.stepBack(head)
	case head.gain() < 0:
		n.leap(head.to.at, head.gain())
	default:
		from = head.from
	}
	stall := faults.Stall{Clock: faults.Tick, At: n.time(head.to.tick), For: n.length(disagreement{from: from, to: last}.gain())}
	if n.lose(last.row, stall.For); lasting {
		stall.For = 0
	}
	n.keep(stall)
}

// stop ends the waiting slope, if there is one, where it was last seen.
func (n *namer) stop() {
	if n.waiting != nil {
		n.end(n.waiting.last.at)
	}
}

// end names the waiting slope.
func (n *namer) end(at time.Duration) {
	l := n.waiting
	n.waiting = nil
	var length time.Duration
	if at != forGood {
		length = n.length(at - l.start)
	}
	switch {
	case l.counted() <= n.grain || l.speed() < honest/2000:
		n.keep(faults.Stall{At: n.time(l.start), For: length})
	case n.tickIsOutvoted(disagreement{from: l.head.to, to: l.last}):
		// The length was measured by the tick, which was wrong by the same factor.
		rate := faults.Rate{Clock: faults.Tick, At: n.time(l.start), Factor: math.Round(1e6/n.factor(l)) / 1e6}
		if length != 0 {
			rate.For = n.length(scale(length, l.speed(), honest))
		}
		n.keep(rate)
		n.lose(l.last.row, scale(min(at, l.last.at)-l.start, l.speed()-honest, honest))
	default:
		n.keep(faults.Rate{At: n.time(l.start), For: length, Factor: n.factor(l)})
	}
}
