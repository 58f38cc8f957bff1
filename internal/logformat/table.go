package logformat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tickproof/tickproof/internal/text"
)

const (
	maxColumns = 1024
	// separators are tried in this order. The space stands for any run of spaces and tabs.
	separators = ",;\t| "
)

var (
	errOpenQuote = errors.New("a quote is not closed; a cell may not span lines")
	errShortRow  = errors.New("the row is cut short")
	errTooWide   = fmt.Errorf("the line is over the limit of %d columns; remove the ones that are not needed", maxColumns)

	timeOfDay = regexp.MustCompile(`\d:\d\d`)
	// Aligned columns are two spaces or more apart, and their names may have single ones.
	alignment  = regexp.MustCompile(`\s{2,}|\t`)
	spacedUnit = regexp.MustCompile(`\s+([(\[])`)
)

// split returns a line's cells, without their quotes and padding, in place of those
// given. Unlike encoding/csv it does not allocate, and can split at runs of spaces.
func (l *layout) split(cells [][]byte, line []byte) ([][]byte, error) {
	if l.numbered {
		line = bytes.Trim(line, "()[] ") // a tuple or a list
	}
	if l.separator == ' ' {
		line = bytes.TrimSpace(line)
	}
	for cells = cells[:0]; len(cells) < maxColumns; {
		for len(line) > 0 && (line[0] == ' ' || line[0] == '\t' && l.separator != '\t') {
			line = line[1:]
		}
		end, err := cellEnd(line, l.separator)
		if err != nil {
			return cells, err
		}
		cell := bytes.TrimSpace(line[:end])
		if last := len(cell) - 1; last > 0 && cell[0] == '"' && cell[last] == '"' {
			cell = bytes.TrimSpace(cell[1:last])
		}
		cells = append(cells, cell)
		if end == len(line) {
			return cells, nil
		}
		line = line[end+1:]
	}
	return cells, errTooWide
}

// cellEnd returns the length of the first cell of a line.
func cellEnd(line []byte, separator byte) (i int, err error) {
	if separator == ' ' {
		_, i = scanDate(line) // its own spaces do not part it
	}
	// A doubled quote closes one quoted run and opens the next.
	for i < len(line) && line[i] == '"' {
		length := bytes.IndexByte(line[i+1:], '"')
		if length < 0 {
			return 0, errOpenQuote
		}
		i += length + 2
	}
	for i < len(line) && line[i] != separator && (line[i] != '\t' || separator != ' ') {
		i++
	}
	return i, nil
}

// check reports why a row's cells cannot be matched with the header's.
func (l *layout) check(cells [][]byte) error {
	needed := l.lastUsed(!l.wallIsSpare()) + 1
	if l.separator == ' ' {
		// Spaces leave no mark of a missing cell, and a note at the end may hold many.
		if len(cells) >= len(l.names) && needed < len(l.names) {
			return nil
		}
		needed = len(l.names)
	}
	if len(cells) < needed {
		return fmt.Errorf("%w, with %d of the header's %d columns; mend or remove it", errShortRow, len(cells), len(l.names))
	}
	if slices.ContainsFunc(cells[min(len(cells), len(l.names)):], func(cell []byte) bool { return len(cell) > 0 }) {
		return fmt.Errorf("the row has %d columns and the header has %d; name them all, and quote any value that holds %q",
			len(cells), len(l.names), l.separator)
	}
	return nil
}

func (l *layout) lastUsed(withWall bool) (last int) {
	for r := range roleCount {
		if r != Wall || withWall {
			last = max(last, l.columns[r].index, l.columns[r].rest)
		}
	}
	return last
}

// findHeader returns the table whose header names so many clocks, and any flaw in
// it. A title can name clocks too, so the header is the last line to do so before
// the first row. If no row follows, the table is nil and the flaw is only likely.
func findHeader(in *lines, opts *Options, clocks int) (table *layout, flaw error) {
	belowDates := false
	for line := range in.head(0) {
		names, comment := in.comment()
		dated := timeOfDay.Match(line)
		if !comment && table != nil && table.takeFirstRow(line, dated && belowDates) {
			table.firstRow = in.number
			return table, cmp.Or(in.at(table.header, table.err), flaw)
		}
		belowDates = belowDates || dated && !comment
		// gnuplot and NumPy put the header in a comment.
		if comment && (table != nil && !in.isComment(table.header) || bytes.ContainsRune(names, '=')) {
			continue
		}
		if !comment {
			names = line
		}
		switch l := headerLayout(names, opts); {
		case l != nil && (l.clocks() >= clocks || errors.Is(l.err, errTooWide)):
			l.header = in.number
			table, flaw = l, in.at(l.header, l.err)
		case !comment && table != nil && bytes.ContainsAny(line, "0123456789"):
			flaw = cmp.Or(flaw, in.errorf("%s is not a row of numbers; mend it, or put # before it", text.Quote(line)))
		}
	}
	if table != nil && in.atEnd {
		flaw = cmp.Or(flaw, errNoRows(in))
	}
	return nil, flaw
}

// headerLayout reads a line as a header, with the separator that finds the most
// clocks. It returns nil for a line that holds values, with labels or without.
func headerLayout(line []byte, opts *Options) (best *layout) {
	if timeOfDay.Match(line) || bytes.Contains(line, []byte(`":`)) {
		return nil
	}
	try := func(separator byte, line []byte, cutAt byte) {
		l := &layout{opts: opts, separator: cutAt}
		cells, err := l.split(nil, line)
		if len(cells) == 1 && separator != ' ' && bytes.ContainsAny(cells[0], separators) {
			return // another separator is meant
		}
		var values []int
		for i, cell := range cells {
			l.names = append(l.names, string(cell))
			if isValue(cell) && !isLetter(cell[0]) && !slices.Contains(opts.Columns[:], l.names[i]) {
				values = append(values, i)
			}
		}
		if 2*len(values) > len(cells) || values != nil && separator == ' ' {
			return
		}
		l.separator = separator
		l.choose(nil)
		if slices.ContainsFunc(values, l.uses) {
			return
		}
		if errors.Is(err, errTooWide) {
			best, l.err = l, err
		} else if best == nil || l.clocks() > best.clocks() {
			best = l
		}
	}
	trimmed := bytes.TrimSpace(line)
	for _, separator := range []byte(separators) {
		switch {
		case separator == '\t' && bytes.Contains(trimmed, []byte("\t\t")) && !bytes.Contains(line, []byte(" ")):
			// The tabs are there to align, and their number will vary.
		case separator == ' ':
			try(' ', alignment.ReplaceAll(trimmed, []byte("\t")), '\t')
			try(' ', spacedUnit.ReplaceAll(line, []byte("$1")), ' ')
		default:
			try(separator, line, separator)
		}
	}
	return best
}

// takeFirstRow reports whether a line is meant as a row, sound or not. If so, its
// values have the last word on what the header means.
func (l *layout) takeFirstRow(line []byte, mayBeMessage bool) bool {
	cells, _ := l.split(nil, line) // the row's reader reports the error
	// Between spaces a date is one cell, though the header may have two names for it.
	i := slices.IndexFunc(cells, isDate)
	if l.separator == ' ' && 0 <= i && i+1 < len(l.names) && fold(l.names[i]) == "date" &&
		(fold(l.names[i+1]) == "time" || len(cells) < len(l.names) && !l.uses(i+1)) {
		l.names = slices.Delete(l.names, i+1, i+2)
		l.choose(nil)
	}
	// Among a program's messages, a line of a stack trace can pass for a header.
	if !l.fits(cells) || mayBeMessage && (l.valuesIn(cells) < max(2, l.clocks()) || l.check(cells) != nil) {
		return false
	}
	l.choose(cells)
	return true
}

// valuesIn returns how many of the clocks' cells hold something like a value.
func (l *layout) valuesIn(cells [][]byte) (values int) {
	for r := range clockCount {
		c := l.columns[r]
		if !c.present() || c.index >= len(cells) {
			continue
		}
		// A day may have its time in the next cell.
		timed := hasTimeOfDay(cells[c.index]) || l.separator != ' ' && c.index+1 < len(cells) && hasTimeOfDay(cells[c.index+1])
		if isValue(cells[c.index]) || r == Wall && timed {
			values++
		}
	}
	return values
}

func (l *layout) fits(cells [][]byte) bool {
	values := l.valuesIn(cells)
	switch {
	case values == 0 || len(cells) < min(len(l.names), 2):
		return false
	case l.numbered:
		return values == l.clocks()
	}
	// Any sentence can be cut at its spaces.
	return l.separator != ' ' || values == l.clocks() || len(cells) == len(l.names)
}

func (l *layout) rowsIn(in *lines) (rows int) {
	for line := range in.head(l.firstRow - 1) {
		if cells, _ := l.split(nil, line); l.fits(cells) && l.check(cells) == nil {
			rows++
		}
	}
	return rows
}

// findNumbered returns the table with no header that the most lines fit, or nil.
func findNumbered(in *lines, opts *Options) (best *layout) {
	byWidth := map[int]*layout{}
	for line := range in.head(0) {
		l := numberedLayout(line, opts)
		if _, comment := in.comment(); comment || l == nil {
			continue
		}
		l.firstRow, l.err = in.number, in.at(in.number, l.err)
		l = cmp.Or(byWidth[len(l.names)], l)
		byWidth[len(l.names)] = l
		l.seen++
		if best == nil || l.seen > best.seen {
			best = l
		}
	}
	return best
}

// numberedLayout reads a line as a row of a table with no header, or returns nil.
func numberedLayout(line []byte, opts *Options) (best *layout) {
	candidates := separators
	switch {
	case isDate(bytes.TrimSpace(line)):
		candidates = " " // its comma is no separator
	case bytes.ContainsRune(line, ',') && !bytes.ContainsAny(bytes.TrimSpace(line), separators[1:]):
		candidates = "," // and this one is no decimal point
	case bytes.Count(line, []byte(":")) == 1:
		candidates += ":" // after the number of a row
	}
	asked := slices.ContainsFunc(opts.Columns[:], func(c string) bool { return c != "" && isDigit(c[0]) })
	for _, separator := range []byte(candidates) {
		l := &layout{opts: opts, separator: separator, numbered: true}
		cells, err := l.split(nil, line)
		l.names = make([]string, len(cells))
		if err != nil || best != nil && len(cells) <= len(best.names) || !asked && !l.nameByValues(cells) {
			continue
		}
		l.choose(cells)
		if l.fits(cells) {
			best = l
		}
	}
	return best
}

// nameByValues takes a date, or failing that a Unix time, for the wall clock, and
// the only other column for a monotonic one. It reports whether that is all there is.
func (l *layout) nameByValues(cells [][]byte) bool {
	all := l.describe(cells)
	dated := slices.ContainsFunc(all, func(c column) bool { return c.role == Wall })
	others := 0
	for i, c := range all {
		switch {
		case i > 0 && all[i-1].rest == i:
		case !isValue(c.text(cells)):
			return false
		case c.role == Wall || !dated && looksLikeDate(cells[i]) && (len(cells) > 1 || !l.opts.Counts):
			l.names[i] = "wall"
		default:
			l.names[i] = "monotonic"
			others++
		}
	}
	return others <= 1
}
