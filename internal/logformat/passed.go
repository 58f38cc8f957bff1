package logformat

import (
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/sample"
	"github.com/tickproof/tickproof/internal/text"
)

// A record that lacks its other clock is no sample, but its date may still show a
// step back. If the samples around it do not, they would pass for a healthy machine's.
type passedDates struct {
	last time.Time     // of any record
	back time.Duration // the longest step back since the last sample
	line int64
}

// passOver counts the present record as one that lacks a clock.
func (l *Log) passOver() {
	l.lacking.add(true, l.in.number)
	c := &l.columns[Wall]
	if l.in.keeping || !c.present() || isMissing(c.text(l.cells)) { // while it keeps lines, the notation is unsettled
		return
	}
	if date, err := l.wall(c); err == nil {
		l.noteDate(date)
	}
}

func (l *Log) noteDate(date time.Time) {
	p := &l.passed
	if back := p.last.Sub(date); !p.last.IsZero() && back > max(p.back, l.wallStep, writeDelay) {
		p.back, p.line = back, l.in.number
	}
	p.last = date
}

// checkPassed is given each sample, and then nil.
func (l *Log) checkPassed(s *sample.Sample) error {
	p := l.passed
	if s != nil {
		l.passed = passedDates{last: s.Wall}
	}
	if p.back == 0 {
		return nil
	}
	if s != nil && l.rows > 0 {
		if step, counted := l.steps(l.last, *s); counted-step >= p.back/2 {
			return nil
		}
	}
	other := Counter
	if !l.columns[Counter].present() {
		other = Tick
	}
	return l.in.at(p.line, fmt.Errorf("the date goes back %s in a record that lacks %s, and the records that have both do not show it; "+
		"to go by the dates alone, give %s as %q, or if records are only out of order, raise %s",
		text.Duration(p.back), l.title(l.columns[other]), l.opts.column(other), none, l.opts.Name("WallStep")))
}
