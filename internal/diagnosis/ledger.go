package diagnosis

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
)

const maxFaults = 1000

// A ledger holds the faults that have been named, and the time that they took
// from the tick.
type ledger struct {
	*clocks
	found   []faults.Fault
	omitted int64
	wraps   [2]point // the first of each clock; only row and at are set

	lieRow int64 // the first in which the tick was wrong

	lost   time.Duration
	losses []loss
}

// A loss is the time that the tick has lost in all, as of a row.
type loss struct {
	row   int64
	total time.Duration
}

func (l *ledger) keep(f faults.Fault) {
	if len(l.found) == maxFaults {
		l.omitted++
		return
	}
	l.found = append(l.found, f)
}

// wrap notes a clock's first wrap. A scenario holds no more, as the rest follow
// from the clock's width.
func (l *ledger) wrap(c faults.Clock, row int64, at time.Duration) {
	if l.wraps[c].row == 0 {
		l.wraps[c] = point{row: row, at: at}
	}
}

// tickLied notes that the tick went wrong after a point.
func (l *ledger) tickLied(after point) {
	if l.lieRow == 0 || after.row < l.lieRow {
		l.lieRow = after.row + 1
	}
}

func (l *ledger) lose(row int64, d time.Duration) {
	l.lost = withinHorizon(l.lost + withinHorizon(d))
	if len(l.losses) < maxFaults {
		l.losses = append(l.losses, loss{row, l.lost})
	}
}

// time turns a time by the tick, after all losses so far, into one for the scenario.
func (l *ledger) time(at time.Duration) time.Duration { return l.round(clamp(at+l.lost, 0, horizon)) }

// timeOf is time, for a point that may come before some of the losses.
func (l *ledger) timeOf(p point) time.Duration {
	for _, loss := range slices.Backward(l.losses) {
		if loss.row <= p.row {
			return l.time(p.at - l.lost + loss.total)
		}
	}
	return l.time(p.at - l.lost)
}
