// Package logformat reads the clocks in other people's logs.
//
// The first lines show a log's shape: a table, with a header or without, or
// values that carry labels, as in JSON and in a program's own log. The shape cuts
// the file into records and names their cells. Those names choose a column for each
// clock, and its first values show how it is written. Every guess is told to the
// user, and where two readings would fit there is an error that names the option.
package logformat

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/tickproof/tickproof/internal/sample"
	"github.com/tickproof/tickproof/internal/text"
)

// Options are those of package trace that bear on a log's shape and its dates.
type Options struct {
	Columns   [roleCount]string
	Counts    bool // a frequency is given, so one column of numbers is a counter
	DateOrder string
	Zone      *time.Location
	Year      int

	Warn func(string)
	Name func(field string) string

	// Comment is shown each comment. What it returns is placed at that line.
	Comment func(line []byte, amongRows bool) (warning string, err error)
}

// A Log is a file whose shape is known. Call Settle, and then Read.
type Log struct {
	*layout
	in       *lines
	calendar calendar

	bits          [Core]int
	wallStep      time.Duration // by how much a program's lines may be out of order
	wallStepGiven bool
	local         bool // the dates have no zone, and none was given

	progress
}

// progress is all that reading the rows changes.
type progress struct {
	cells [][]byte
	date  stamp  // of the wall clock, if finding its cell has scanned it already
	above []byte // the last value of the row above, which tells whether the next is cut short
	last  sample.Sample
	rows  int64

	lacking, undated, early tally
	passed                  passedDates

	said   saidStep
	window []datedRow
	end    error // what follows the window
}

// Open finds the shape of a log. Errors and warnings begin with name.
func Open(r io.Reader, name string, opts Options) (*Log, error) {
	in := newLines(r, name, &opts)
	found, err := findLayout(in, &opts)
	if err != nil {
		found = nil
	}
	if aboveErr := readAbove(in, found); aboveErr != nil {
		return nil, aboveErr
	}
	if err != nil {
		return nil, err
	}
	return &Log{layout: found, in: in, calendar: newCalendar(&opts)}, nil
}

// findLayout tries the shapes from the surest to the least sure.
func findLayout(in *lines, opts *Options) (*layout, error) {
	table, flaw := findHeader(in, opts, 2)
	if table != nil && flaw == nil {
		return table, nil
	}
	labelled := findLabels(in, opts)
	if labelled.holds(2) {
		return labelled, nil
	}
	// A stray line in a program's log may look like a header, or a row, but few lines fit it.
	if table != nil && 2*table.rowsIn(in) >= labelled.seen {
		return nil, flaw // a header with a flaw must not pass for a title
	}
	single, singleFlaw := findHeader(in, opts, 1)
	if single != nil && 2*single.rowsIn(in) > labelled.seen && (singleFlaw == nil || !labelled.prose) {
		return single, singleFlaw
	}
	if numbered := findNumbered(in, opts); numbered != nil && 2*numbered.seen > labelled.seen {
		return numbered, numbered.err
	}
	if labelled.holds(1) {
		return labelled, nil
	}
	return nil, cmp.Or(in.unreadable(), flaw, singleFlaw, labelled.err, noClocks(in, opts))
}

// readAbove goes through the lines above the first row, and leaves that to be
// read next. With no layout, a comment may still tell why.
func readAbove(in *lines, found *layout) error {
	for line := range in.head(0) {
		if found != nil && in.number >= found.firstRow {
			break
		}
		if _, comment := in.comment(); comment {
			if err := in.showComment(false); err != nil {
				return err
			}
		} else if found != nil && found.header > 0 && in.number > found.header {
			in.warnf("%s holds no numbers, and is skipped", text.Quote(line))
		}
	}
	if found != nil {
		in.number = found.firstRow - 1
	}
	return nil
}

func noClocks(in *lines, opts *Options) error {
	for line := range in.head(0) {
		if _, comment := in.comment(); !comment {
			return in.errorf("found no clock in %s or below it; put a header such as \"wall,monotonic\" within the first %d lines, or choose columns by name or number with %s, %s, %s",
				text.Quote(line), maxHeadLines, opts.column(Wall), opts.column(Counter), opts.column(Tick))
		}
	}
	if !in.atEnd {
		return in.errorf("no header and first row within the limit of %d lines and %d bytes; remove what is above them", maxHeadLines, maxHeadBytes)
	}
	return errNoRows(in)
}

func errNoRows(in *lines) error {
	return fmt.Errorf("%s: the file has no rows; a trace is a header such as \"wall,monotonic\" or \"counter,tick\", then one sample a line", in.name)
}

func (o *Options) column(r Role) string { return o.Name(roles[r].columnOption) }
