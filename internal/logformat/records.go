package logformat

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tickproof/tickproof/internal/text"
)

// findLabels returns the layout of the commonest kind of line that has two clocks.
// Failing that, a record is a run of lines with a clock each, or a line with one.
func findLabels(in *lines, opts *Options) *layout {
	kinds, firstRow := sortLines(in, opts)
	best := labelledLayout(nil, false, opts)
	for _, l := range kinds {
		// One message that speaks of a clock does not log it.
		if l.prose && (l.clocks() == 1 || l.seen == 1 && len(kinds) > 1) {
			l.keepDateAlone()
		}
		if cmp.Or(cmp.Compare(min(l.clocks(), 2), min(best.clocks(), 2)), cmp.Compare(l.seen, best.seen)) > 0 {
			best = l
		}
	}
	var apart []labelled
	for _, l := range kinds {
		for _, v := range l.labels.wanted {
			if !l.closed && !l.prose && 2*l.seen >= best.seen && !slices.ContainsFunc(apart, v.sameColumn) {
				apart = append(apart, v)
			}
		}
	}
	if joined := labelledLayout(apart, false, opts); best.clocks() < 2 && joined.clocks() >= 2 {
		best, joined.spread = joined, true
	}
	if best.err != nil {
		best.err = fmt.Errorf("%s: %w", in.name, best.err)
	}
	best.firstRow = firstRow
	return best
}

// sortLines sorts the first lines into kinds, by their labels that could be chosen.
func sortLines(in *lines, opts *Options) (kinds []*layout, firstRow int64) {
	finder, byLabels := labeller{known: map[string]label{}}, map[string]*layout{}
	for line := range in.head(0) {
		if _, comment := in.comment(); comment {
			continue
		}
		firstRow = cmp.Or(firstRow, in.number)
		var values []labelled
		key := ""
		for v := range finder.values(line) {
			l := finder.labelIn([]byte(v.name))
			matters := l.role != noRole || l.unit != 0 || isDate(v.value) || slices.ContainsFunc(opts.Columns[:], v.isAskedBy)
			if matters && len(values) < maxLabels && !slices.ContainsFunc(values, func(w labelled) bool { return v.name == w.name }) {
				values, key = append(values, v), fmt.Sprint(key, v.name, v.place)
			}
		}
		if byLabels[key] == nil {
			byLabels[key] = labelledLayout(values, messageKey.Match(line), opts)
			byLabels[key].closed = line[0] == '{' && line[len(line)-1] == '}'
			kinds = append(kinds, byLabels[key])
		}
		if values != nil {
			byLabels[key].seen++
		}
	}
	return kinds, firstRow
}

func (v labelled) sameColumn(w labelled) bool { return v.name == w.name && v.place == w.place }
func (v labelled) isLineDate() bool           { return v.place != place{} }

func (v labelled) isAskedBy(option string) bool {
	return v.name != "" && option != "" && strings.Contains(fold(option), fold(v.name))
}

func labelledLayout(values []labelled, hasMessage bool, opts *Options) *layout {
	l := &layout{opts: opts, labels: &labeller{known: map[string]label{}, wanted: values}}
	var first [][]byte
	for _, v := range values {
		l.names, first = append(l.names, v.name), append(first, v.value)
	}
	oneTime := slices.Equal(l.names, []string{lineDate, goMonotonic}) && values[0].place.zoned
	l.prose = !oneTime && (hasMessage || slices.ContainsFunc(values, labelled.isLineDate))
	l.choose(first)
	return l
}

// keepDateAlone takes nothing from a line's message, unless the options ask for it.
func (l *layout) keepDateAlone() {
	i := slices.IndexFunc(l.labels.wanted, labelled.isLineDate)
	if i >= 0 && l.opts.Columns == [roleCount]string{} {
		seen := l.seen
		*l = *labelledLayout(l.labels.wanted[i:i+1], true, l.opts)
		l.seen = seen
	}
}

// nextLabelled gathers the next record's values into the cells. It never takes them
// from two records, and passes over those that lack one.
func (l *Log) nextLabelled() error {
	l.cells = slices.Grow(l.cells[:0], len(l.names))[:len(l.names)]
	clear(l.cells)
	for l.missing() != absent {
		l.date = stamp{}
		err := l.in.advance()
		begun := slices.ContainsFunc(l.cells, func(cell []byte) bool { return cell != nil })
		if err != nil || !l.spread || bytes.ContainsAny(bytes.TrimSpace(l.in.text)[:1], "{}") {
			l.lacking.add(begun && l.spread, l.in.number)
			clear(l.cells)
		}
		if err != nil {
			return err
		}
		if l.prose && l.clocks() == 1 {
			l.said.hear(l.in.text, l.in.number)
		}
		found, err := l.gather()
		if err != nil {
			return err
		}
		if !l.spread && l.missing() != absent && (found || l.rows > 0) {
			l.passOver()
		}
	}
	return nil
}

// gather puts the current line's values into the cells, and reports whether it had any.
func (l *Log) gather() (found bool, err error) {
	for v := range l.labels.values(l.in.text) {
		i := slices.IndexFunc(l.labels.wanted, v.sameColumn)
		if i < 0 || !l.uses(i) {
			continue
		}
		if l.spread && i != l.missing() {
			l.lacking.add(true, l.in.number)
			clear(l.cells)
		}
		found = true
		switch {
		case l.spread && i == l.missing():
			l.cells[i] = bytes.Clone(v.value)
		case l.spread:
		case l.cells[i] == nil:
			l.cells[i] = v.value
			if i == l.columns[Wall].index && v.date != nil {
				l.date = *v.date
			}
		case !l.prose:
			return true, l.in.errorf("%s comes twice; write one sample a line", text.Quote(v.name))
		}
		if l.prose && l.missing() == absent {
			break // the rest is message
		}
	}
	return found, nil
}

// missing returns the first cell that the record still needs, or absent.
func (l *Log) missing() int {
	for i, cell := range l.cells {
		if cell == nil && l.uses(i) {
			return i
		}
	}
	return absent
}
