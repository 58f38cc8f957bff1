package logformat

import (
	"bytes"
	"regexp"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/sample"
)

const (
	// writeDelay is how long a thread may take between dating a line and writing it.
	writeDelay = 100 * time.Millisecond
	// reach is how many lines a time service's word of a step may be from the step.
	reach = 8
)

// stepPattern finds what chronyd, and ntpd or ntpdate, say when they step the clock.
var stepPattern = regexp.MustCompile(`(?:System clock was stepped by|ntp.*(?:clock_step|time reset|time set|time stepped by|step time server \S+ offset)) ([+-]?\d+(?:\.\d+)?)`)

// A saidStep is the last step that a time service told of.
type saidStep struct {
	by   time.Duration
	line int64
	owed time.Duration // no row has been given it yet
}

func (s *saidStep) hear(line []byte, number int64) {
	if !bytes.Contains(line, []byte("step")) && !bytes.Contains(line, []byte("ntp")) {
		return
	}
	match := stepPattern.FindSubmatch(bytes.ReplaceAll(line, []byte("\u00a0"), []byte(" "))) // as pasted from a page
	if match == nil {
		return
	}
	by, _ := time.ParseDuration(string(match[1]) + "s") // 0 if it is over 292 years
	// ntpd tells of one step in two ways.
	if (by-s.by).Abs() > time.Millisecond || number > s.line+2 {
		s.owed = arith.Add(s.owed, by)
	}
	s.by, s.line = by, number
}

// A datedRow is a sample, and how far its date is from the one before.
type datedRow struct {
	sample.Sample
	gap time.Duration
}

// nextMessage returns the next sample of a program's log. It reads ahead, to give
// a step that was told of to the row whose date shows it.
func (l *Log) nextMessage() (sample.Sample, error) {
	for l.end == nil && len(l.window) <= reach {
		before, first := l.last, l.rows == 0
		row := datedRow{}
		row.Sample, l.end = l.next()
		if !first {
			row.gap = row.Wall.Sub(before.Wall)
		}
		switch {
		case l.end != nil:
		case !first && l.outOfOrder(l.steps(before, row.Sample)):
			l.early.add(true, l.in.number)
			l.last = before
		default:
			row.Stepped, l.said.owed = l.said.owed, 0
			l.window = append(l.window, row)
			l.placeSteps()
		}
	}
	if len(l.window) == 0 {
		return sample.Sample{}, l.end
	}
	s := l.window[0].Sample
	l.window = append(l.window[:0], l.window[1:]...)
	return s, nil
}

// outOfOrder reports whether a row is behind the one before, by no more than the
// delay of a thread explains.
func (l *Log) outOfOrder(step, counted time.Duration) bool {
	return min(step, counted) < 0 && max(step.Abs(), counted.Abs()) <= l.wallStep && l.said.owed == 0
}

// placeSteps moves each step that its own row does not show to the nearest that does.
func (l *Log) placeSteps() {
	w := l.window
	shows := func(i int, by time.Duration) bool {
		return by < 0 && w[i].gap < 0 || by > 0 && w[i].gap >= by-l.wallStep
	}
	for i := range w {
		for distance := 1; w[i].Stepped != 0 && !shows(i, w[i].Stepped) && distance < len(w); distance++ {
			for _, j := range [...]int{i - distance, i + distance} {
				if 0 <= j && j < len(w) && w[j].Stepped == 0 && shows(j, w[i].Stepped) {
					w[i].Stepped, w[j].Stepped = 0, w[i].Stepped
				}
			}
		}
	}
}
