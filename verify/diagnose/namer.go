package diagnose

import (
	"time"

	"github.com/tickproof/tickproof/faults"
)

const (
	maxFaults      = 1000
	maxGlitchReads = 8 // a counter that is wrong for longer has leapt twice
)

// A namer gathers disagreements into lines, and names the lines and the turns
// between them. A turn needs the speed on both sides, so naming is a line behind.
type namer struct {
	*clocks
	open    *line // it may still grow
	waiting *line // a slope whose end is not yet named

	found   []faults.Fault
	omitted int64
	losses  []loss
	lost    time.Duration // all that the tick has lost
	wraps   [2]point      // the first of each clock; only row and at are set
}

// A loss is the time that the tick has lost in all, as of a row.
type loss struct {
	row   int64
	total time.Duration
}

func (n *namer) add(d disagreement) {
	switch {
	case n.open == nil:
	case n.undoes(d):
		n.open = nil
		return
	case n.join(n.open, d):
		return
	default:
		n.turn()
	}
	n.open = newLine(d)
}

func (n *namer) stretch(p point) bool { return n.open != nil && n.clocks.stretch(n.open, p) }

// finish names what is left, given the trace's last point.
func (n *namer) finish(last point) {
	if n.open != nil {
		n.turn()
	}
	if l := n.waiting; l != nil {
		n.end(l, l.last, !n.through(l, last).empty())
	}
}

// undoes names the open line, if d ends it by bringing the clocks together again.
func (n *namer) undoes(d disagreement) bool {
	l, head := n.open, n.open.head
	if (d.gain() < 0) == (head.gain() < 0) || !n.agree(head.from, d.to) {
		return false
	}
	brief := !l.sloped && head.sudden && d.sudden && d.rows <= maxGlitchReads
	stood := d.from.tick == head.to.tick && (d.from.row > head.to.row || head.from.tick == head.to.tick)
	switch {
	case brief && (head.tickSteppedBack() || d.tickSteppedBack()):
		at := head.from.at + max(0, head.counted())
		n.keep(faults.Glitch{Clock: faults.Tick, At: n.time(at), By: n.tickSize(-head.gain()), Reads: reads(d)})
	case stood && head.gain() > 0 && d.counted() >= 0:
		at := head.to.tick
		n.keep(faults.LateTicks{At: n.time(at), For: n.length(d.to.at - at)})
	case brief:
		n.keep(faults.Glitch{At: n.time(head.to.at), By: n.counterSize(head.gain()), Reads: reads(d)})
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

// glitch names a wrong row that the bands never saw.
func (n *namer) glitch(at, by time.Duration) {
	if n.open != nil {
		n.turn()
	}
	n.keep(faults.Glitch{At: n.time(at), By: n.counterSize(by)})
}

// turn names the head of the open line, and the end of the slope before it.
func (n *namer) turn() {
	before, l := n.waiting, n.open
	n.open, n.waiting = nil, nil
	head := l.head
	if l.sloped {
		n.waiting = l
	} else if !head.sudden {
		head.to = l.last
	}
	l.start = head.to.at

	switch {
	case before == nil:
	case n.resumes(before, head):
		n.end(before, head.to, false)
		return
	case n.tickStood(before) || n.tickStood(l) || head.tickSteppedBack() || n.through(before, head.from).empty():
		n.end(before, before.last, false)
	default:
		l.start = n.bend(head, before.speed(), l.speed())
		n.end(before, point{at: l.start}, false)
		return
	}
	switch {
	case head.tickSteppedBack():
		n.stepBack(head)
	case !n.tickStood(l):
		l.start = n.bend(head, honest, l.speed())
	case head.gain() > 0:
		l.headStart = head.gain()
	default:
		n.bend(head, honest, honest)
	}
}

// resumes reports whether d is just the last of a stall of the tick.
func (n *namer) resumes(l *line, d disagreement) bool {
	return n.tickStood(l) && d.from.row == l.last.row && d.gain() > 0 && !d.tickSteppedBack()
}

// bend returns when, during d, the counter went from one speed to the other.
// What no such moment can account for is a leap.
func (n *namer) bend(d disagreement, before, after faults.Speed) time.Duration {
	span := max(0, d.to.at-d.from.at)
	excess := d.counted() - scale(span, before, honest)
	var since time.Duration
	if before != after {
		since = clamp(scale(excess, honest, after-before), 0, span)
		excess -= scale(since, after-before, honest)
	}
	doubt := scale(d.from.width()+d.to.width()+n.slack+drift(span), max(before, after, honest), honest)
	if before == honest && after == honest || excess.Abs() > doubt {
		n.keep(faults.Leap{At: n.time(d.to.at), By: n.counterSize(excess)})
	}
	return d.to.at - since
}

// stepBack names a tick that reads lower than it did. The counter says how much
// time has passed, unless it went back as well.
func (n *namer) stepBack(d disagreement) {
	at := d.from.at + max(0, d.counted())
	by := min(-1, d.to.at-at)
	n.keep(faults.Leap{Clock: faults.Tick, At: n.time(at), By: n.tickSize(by)})
	if d.counted() < -n.slack {
		n.keep(faults.Leap{At: n.time(at), By: n.counterSize(d.counted())})
	}
	n.lose(d.to.row, -by)
}

// end names the slope of l, which ends at the given point or lasts for good.
func (n *namer) end(l *line, last point, lasting bool) {
	at, length := l.start, n.length(last.at-l.start)
	if n.tickStood(l) {
		at = l.head.to.tick
		length = n.length(l.headStart + disagreement{from: l.head.to, to: last}.gain())
		defer n.lose(last.row, length)
	}
	if lasting {
		length = 0
	}
	switch {
	case n.tickStood(l):
		n.keep(faults.Stall{Clock: faults.Tick, At: n.time(at), For: length})
	case l.speed() < honest/2000:
		n.keep(faults.Stall{At: n.time(at), For: length})
	default:
		n.keep(faults.Rate{At: n.time(at), For: length, Factor: n.factor(l)})
	}
}

func (n *namer) keep(f faults.Fault) {
	if len(n.found) == maxFaults {
		n.omitted++
		return
	}
	n.found = append(n.found, f)
}

// wrap notes a clock's first wrap. A scenario holds no more, as the rest follow
// from the clock's width.
func (n *namer) wrap(c faults.Clock, row int64, at time.Duration) {
	if n.wraps[c].row == 0 {
		n.wraps[c] = point{row: row, at: at}
	}
}

func (n *namer) lose(row int64, d time.Duration) {
	n.lost = min(n.lost+min(d, horizon), horizon)
	if len(n.losses) < maxFaults {
		n.losses = append(n.losses, loss{row, n.lost})
	}
}

// time turns a time by the tick into one for the scenario.
func (n *namer) time(at time.Duration) time.Duration { return n.round(clamp(at+n.lost, 0, horizon)) }

// timeOf is time, for a point that later losses have no bearing on.
func (n *namer) timeOf(p point) time.Duration {
	at := p.at - n.lost
	for i := len(n.losses) - 1; i >= 0; i-- {
		if n.losses[i].row <= p.row {
			return n.time(at + n.losses[i].total)
		}
	}
	return n.time(at)
}
