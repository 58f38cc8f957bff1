package logformat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/sample"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/source"
)

// splitRoundedPattern finds a rounded value whose decimal comma was taken for a separator.
var splitRoundedPattern = regexp.MustCompile(`\b\d,\d+[eE]\+\d+`)

var errMissing = errors.New("is missing")

// A tally counts the lines that one warning is about.
type tally struct{ count, first, last int64 }

func (t *tally) add(counts bool, line int64) {
	if counts && line != t.last {
		t.count, t.last = t.count+1, line
		if t.count == 1 {
			t.first = line
		}
	}
}

func (t *tally) warn(in *lines, what string) {
	if t.count > 0 {
		in.opts.Warn(in.at(t.first, fmt.Errorf("%s (%d in all)", what, t.count)).Error())
	}
}

// Read returns the next sample, or io.EOF. It must not be called after an error.
func (l *Log) Read() (s sample.Sample, err error) {
	if l.prose {
		s, err = l.nextMessage()
	} else {
		s, err = l.next()
	}
	if errors.Is(err, io.EOF) {
		if hidden := l.checkPassed(nil); hidden != nil {
			return s, hidden
		}
		l.lacking.warn(l.in, "a record that lacks a clock is passed over")
		l.undated.warn(l.in, "a wall clock that cannot be read is left out of its row")
		l.early.warn(l.in, fmt.Sprintf("a line up to %v behind the one above is taken to be written out of order, and passed over; %s sets that limit",
			l.wallStep, l.opts.Name("WallStep")))
	}
	return s, err
}

// nextRecord moves to the next record, and cuts it into cells. A row that does not
// match its header is bad, which is not yet an error: the file may end in it.
func (l *Log) nextRecord() (bad, err error) {
	if l.labels != nil {
		return nil, l.nextLabelled()
	}
	if err := l.in.advance(); err != nil {
		return nil, err
	}
	l.cells, bad = l.split(l.cells, l.in.text)
	if bad == nil {
		bad = l.check(l.cells)
	}
	return l.in.at(l.in.number, bad), nil
}

// next returns the sample in the next record that has every clock.
func (l *Log) next() (s sample.Sample, err error) {
	for {
		bad, err := l.nextRecord()
		if err != nil {
			return sample.Sample{}, err
		}
		if bad == nil {
			s, bad = l.sample()
		}
		switch {
		case bad == nil:
			return l.accept(s)
		case !errors.Is(bad, errMissing) || !l.in.ended:
			return sample.Sample{}, l.refuse(bad)
		}
		l.passOver()
	}
}

// accept holds a sound record's sample against the one before.
func (l *Log) accept(s sample.Sample) (sample.Sample, error) {
	last := l.lastUsed(true)
	if !l.in.ended && last < len(l.cells) && !l.looksWhole(last, s) {
		if l.columns[Wall].index != last || !l.wallIsSpare() {
			return sample.Sample{}, l.dropLast(l.in.number, l.in.text)
		}
		s.Wall = time.Time{}
	}
	if err := l.checkSequence(s); err != nil {
		return sample.Sample{}, l.in.at(l.in.number, err)
	}
	if err := l.checkPassed(&s); err != nil {
		return sample.Sample{}, err
	}
	l.undated.add(s.Wall.IsZero() && l.wallIsSpare(), l.in.number)
	l.above = append(l.above[:0], l.cells[min(last, len(l.cells)-1)]...)
	l.last, l.rows = s, l.rows+1
	return s, nil
}

// sample returns the values in the record. A spare wall clock that cannot be read is left zero.
func (l *Log) sample() (s sample.Sample, err error) {
	s.Core = sample.NoCore
	for r := range roleCount {
		c := &l.columns[r]
		if !c.present() {
			continue
		}
		switch r {
		case Wall:
			s.Wall, err = l.wall(c)
		case Tick:
			s.Tick, err = l.monotonic(r)
			s.TickAfter = s.Tick
		case Counter:
			s.Counter, err = l.monotonic(r)
		case TickAfter:
			s.TickAfter, err = l.monotonic(r)
		default:
			s.Core, err = l.core(c)
		}
		switch {
		case err == nil:
		case r == Wall && l.wallIsSpare():
			s.Wall = time.Time{}
		case isMissing(c.text(l.cells)):
			return s, errMissing
		default:
			return s, l.in.errorf("the %s %s %w", roles[r].name, text.Quote(c.text(l.cells)), err)
		}
	}
	return s, nil
}

func (l *Log) wall(c *column) (time.Time, error) {
	if c.dates && l.date.layout != "" {
		return l.calendar.instant(l.date)
	}
	if c.dates {
		return l.calendar.read(c.text(l.cells))
	}
	nanos, err := c.duration(l.cells)
	return time.Unix(0, int64(nanos)).UTC(), err
}

// monotonic returns a counter or a tick, taking a negative one as two's complement.
func (l *Log) monotonic(r Role) (value uint64, err error) {
	c, mask := &l.columns[r], arith.Mask(l.bits[r])
	var n number
	if c.worth == 0 {
		n, err = c.counts(l.cells[c.index])
	} else {
		var nanos time.Duration
		nanos, err = c.duration(l.cells)
		n = number{whole: uint64(nanos.Abs()), negative: nanos < 0}
	}
	switch {
	case err != nil:
		return 0, err
	case n.negative && n.whole <= mask/2+1:
		return -n.whole & mask, nil
	case n.negative || n.whole > mask:
		return 0, fmt.Errorf("does not fit in %d bits; give its width with %s", l.bits[r], l.opts.Name(roles[r].bitsOption))
	}
	return n.whole, nil
}

func (l *Log) core(c *column) (int, error) {
	switch n, err := c.counts(l.cells[c.index]); {
	case err == nil && !n.negative && n.whole < source.MaxCores:
		return int(n.whole), nil
	case err == nil && n.negative && n.whole == 1 || l.in.ended && isMissing(l.cells[c.index]):
		return sample.NoCore, nil
	}
	return 0, fmt.Errorf("is not a number from 0 to %d; choose another column, or %q, with %s", source.MaxCores-1, none, l.opts.column(Core))
}

// checkSequence refuses a step from the last sample that healthy clocks make too.
func (l *Log) checkSequence(s sample.Sample) error {
	if l.rows == 0 || s.Wall.IsZero() || l.last.Wall.IsZero() {
		return nil
	}
	step, counted := l.steps(l.last, s)
	counter, timed := time.Duration(s.Counter), l.columns[Counter].worth != 0
	anHourOut := -time.Hour-l.wallStep < step && step < -l.wallStep
	if timed {
		anHourOut = ((step - counted).Abs() - time.Hour).Abs() < time.Minute
	}
	switch {
	case timed && 0 <= counter && counter < -counted && counter <= step && l.opts.Columns[Counter] == "":
		return fmt.Errorf("%s starts again from zero, as after a restart; keep one run in a file, or if this is one, name the clock with %s",
			l.title(l.columns[Counter]), l.opts.column(Counter))
	case anHourOut && l.local && maySpanSummerTime(l.last.Wall, s.Wall):
		return fmt.Errorf("the date, which has no zone, moves as if summer time began or ended; give the zone with %s, as in Europe/Berlin or UTC", l.opts.Name("Zone"))
	case step < -l.wallStep && l.clocks() == 1 && !l.wallStepGiven && bytes.Contains(l.in.text, []byte(" HTTP/")):
		return fmt.Errorf("the date goes back %v, but an access log may date a request from its start; give the longest that one takes with %s", -step, l.opts.Name("WallStep"))
	}
	return nil
}

// steps returns how far the date has moved between two samples, and the counter if it holds times.
func (l *Log) steps(from, to sample.Sample) (date, counter time.Duration) {
	if l.columns[Counter].worth != 0 {
		counter = time.Duration(to.Counter - from.Counter)
	}
	return to.Wall.Sub(from.Wall), counter
}

// refuse returns the error for a bad row, or io.EOF if it is a last line cut short.
func (l *Log) refuse(err error) error {
	if slices.EqualFunc(l.cells, l.names, func(cell []byte, name string) bool { return string(cell) == name }) {
		return l.in.errorf("the header is repeated, as when two runs write to one log; keep one run in a file")
	}
	if cell := splitRoundedPattern.Find(l.in.text); cell != nil && len(l.cells) > len(l.names) {
		return l.in.errorf("the value %s %w", text.Quote(cell), errRounded)
	}
	is := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	}
	number, row := l.in.number, bytes.Clone(l.in.text)
	if !l.in.ended && !is(errRounded) || is(errShortRow, errOpenQuote) && errors.Is(l.in.advance(), io.EOF) {
		return l.dropLast(number, row)
	}
	return err
}

// looksWhole judges a last line that parses but has no line end. A cut and an editor
// can leave the same bytes, so where there is doubt there is a warning.
func (l *Log) looksWhole(last int, s sample.Sample) bool {
	cell := l.cells[last]
	end := bytes.LastIndex(l.in.text, cell)
	if end < 0 || len(bytes.Trim(l.in.text[end+len(cell):], "0123456789.,:")) > 0 {
		return true // something follows the last value
	}
	// A time that is written to the same length is whole, even if it has stepped back.
	counts := slices.ContainsFunc(l.columns[:], func(c column) bool { return c.index == last && c.worth == 0 && !c.dates })
	if len(cell) < len(l.above) || counts && len(cell) == len(l.above) && bytes.Compare(cell, l.above) < 0 || s.TickAfter < s.Tick {
		return false
	}
	l.in.warnf("the last line has no line end, but looks whole and is kept; if %s is cut short, remove the line", text.Quote(cell))
	return true
}

func (l *Log) dropLast(number int64, row []byte) error {
	l.opts.Warn(l.in.at(number, fmt.Errorf("the last line, %s, looks cut short and is dropped", text.Quote(row))).Error())
	return io.EOF
}
