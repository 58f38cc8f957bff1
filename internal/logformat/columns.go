package logformat

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/text"
)

const (
	absent = -1
	none   = "none" // asks for no column
)

// A layout says how a file is cut into records, and which of their cells is what.
type layout struct {
	opts  *Options
	names []string

	separator byte      // of a table
	numbered  bool      // it has no header, so the names are made up
	labels    *labeller // nil for a table
	prose     bool      // the lines are a program's messages
	spread    bool      // a record takes several lines
	closed    bool      // each line is a whole JSON object

	header, firstRow int64 // their lines
	seen             int   // how many of the first lines are records

	columns [roleCount]column
	unread  error // a column looks like the wall clock, and cannot be read
	err     error // why the rows cannot be read by this layout
}

// A column is where a role's values stand in a record, and how they are written.
type column struct {
	index int // or absent
	rest  int // where the part below a second stands, or the time of day; or absent
	meaning
	notation
}

var noColumn = column{index: absent, rest: absent}

func (c *column) present() bool { return c.index != absent }

// text returns the column's value in a record.
func (c *column) text(cells [][]byte) []byte {
	switch {
	case max(c.index, c.rest) >= len(cells):
		return nil
	case c.rest == absent:
		return cells[c.index]
	}
	return slices.Concat(cells[c.index], []byte(" "), cells[c.rest])
}

func (l *layout) uses(index int) bool {
	for r := range l.columns {
		if l.columns[r].index == index || l.columns[r].rest == index {
			return true
		}
	}
	return false
}

func (l *layout) clocks() (n int) {
	for r := range clockCount {
		if l.columns[r].present() {
			n++
		}
	}
	return n
}

func (l *layout) holds(clocks int) bool { return l.err == nil && l.clocks() >= clocks }

// wallIsSpare reports whether the rows make a trace without a wall clock that nobody asked for.
func (l *layout) wallIsSpare() bool { return l.opts.Columns[Wall] == "" && l.clocks() == 3 }

// title names a column in a message.
func (l *layout) title(c column) string {
	switch {
	case c.rest != absent:
		return l.title(column{index: c.index, rest: absent}) + " with " + l.title(column{index: c.rest, rest: absent})
	case l.numbered:
		return fmt.Sprint("column ", c.index+1)
	}
	return text.Quote(l.names[c.index])
}

// choose gives each role its column, by what the options ask for and then by the
// usual names. The first record is nil until one has been found.
func (l *layout) choose(first [][]byte) {
	l.err, l.unread = nil, nil
	for r := range roleCount {
		l.columns[r] = noColumn
	}
	all := l.describe(first)
	for r, asked := range l.opts.Columns {
		if asked != "" && asked != none {
			l.takeAsked(Role(r), asked, all)
		}
	}
	all = l.candidates(all, first)
	for r := range roleCount {
		l.takeBest(r, r, all)
	}
	// Of two monotonic clocks the lesser serves as the tick, if the better is a
	// hardware counter or there is no wall clock to hold it against.
	better := l.columns[Counter]
	hardware := better.present() && better.rank == native && better.clock != "perfcounter" // as Python calls one too
	if hardware || !l.columns[Wall].present() {
		l.takeBest(Tick, Counter, all)
	}
	if !l.columns[Tick].present() {
		l.columns[TickAfter] = noColumn
	}
	if l.columns[Wall].present() || l.opts.Columns[Wall] == none {
		l.unread = nil
	} else if l.clocks() < 2 {
		l.err = cmp.Or(l.err, l.unread)
	}
}

// describe says what each cell could be, along with any other that completes it.
func (l *layout) describe(first [][]byte) []column {
	all := make([]column, len(l.names))
	for i, name := range l.names {
		all[i] = column{index: i, rest: absent, meaning: meaningOf(name)}
	}
	for i := range all {
		c := &all[i]
		if j := slices.IndexFunc(all, func(other column) bool { return c.isCompletedBy(other, first) }); j >= 0 {
			c.rest, c.restUnit = j, all[j].unit
		}
		if c.role != Wall && isDate(c.text(first)) {
			c.meaning = meaning{role: Wall, rank: unnamed}
		}
	}
	return all
}

// isCompletedBy reports whether the other is the fraction of c's seconds, as tv_nsec
// is of tv_sec, or the time of c's day.
func (c *column) isCompletedBy(other column, first [][]byte) bool {
	if c.unit == time.Second && 0 < other.unit && other.unit < time.Second && (other.clock == c.clock || other.clock == "" && other.index == c.index+1) {
		n, err := parseNumber(other.text(first))
		return err != nil || n.whole < uint64(time.Second/other.unit)
	}
	both := column{index: c.index, rest: other.index}
	return max(c.index-other.index, other.index-c.index) == 1 && !isDate(c.text(first)) && isDate(both.text(first))
}

// candidates leaves out the columns that are part of another, and those whose
// values or surroundings belie their names.
func (l *layout) candidates(all []column, first [][]byte) (left []column) {
	has := func(r Role) bool { return slices.ContainsFunc(all, func(c column) bool { return c.role == r }) }
	ourWords := slices.Contains(l.names, "counter") && slices.Contains(l.names, "tick")
	// A label such as "real" is more often that of a length of time.
	wallsInDoubt := l.prose || l.labels != nil && !has(Counter) && !has(Tick)
	for _, c := range all {
		value := c.text(first)
		switch {
		case slices.ContainsFunc(all, func(other column) bool { return other.rest == c.index }):
		case c.rank == unnamed && has(Tick):
		case c.role != Wall && l.prose && (c.rank == vague || everyday.MatchString(l.names[c.index]) && !ourWords):
		case c.role != Wall, c.rank != vague && !wallsInDoubt, isMissing(value), isDate(value), looksLikeDate(first[c.index]):
			left = append(left, c)
		case !l.prose && timeWord.MatchString(c.clock) && (l.labels == nil || hasTimeOfDay(value)):
			l.unread = fmt.Errorf("%s looks like the wall clock, but %s %w; name it with %s if it is one, or else give that as %q",
				l.title(c), text.Quote(value), errNotDate, l.opts.column(Wall), none)
		}
	}
	return left
}

func (l *layout) fail(format string, args ...any) {
	l.err = cmp.Or(l.err, fmt.Errorf(format, args...))
}

func (l *layout) takeAsked(r Role, asked string, all []column) {
	found := l.find(asked, all)
	if whole, rest, ok := strings.Cut(asked, "+"); ok && found == nil && l.find(rest, all) != nil {
		found = l.find(whole, all)
		for i := range found {
			part := l.find(rest, all)[0]
			found[i].rest, found[i].restUnit = part.index, part.unit
		}
	}
	switch {
	case found == nil && l.numbered:
		l.fail("no column %s, for the rows have no header and %d columns; check %s", text.Quote(asked), len(l.names), l.opts.column(r))
	case found == nil:
		l.fail("no column %s in %s; check %s", text.Quote(asked), text.Quote(strings.Join(l.names, ",")), l.opts.column(r))
	case l.uses(found[0].index) || found[0].rest != absent && (l.uses(found[0].rest) || found[0].rest == found[0].index):
		l.fail("the column %s is named for two purposes; check %s", text.Quote(asked), l.opts.column(r))
	default:
		l.take(r, found)
	}
}

// find returns the columns of that name or, if there are none, of that number.
func (l *layout) find(asked string, all []column) (found []column) {
	for i, name := range l.names {
		if asked == name || fold(asked) != "" && fold(asked) == fold(name) {
			found = append(found, all[i])
		}
	}
	if n, err := strconv.Atoi(asked); found == nil && err == nil && 1 <= n && n <= len(all) && l.labels == nil {
		return []column{all[n-1]}
	}
	return found
}

// takeBest gives r the best of the free columns whose names mean the role named.
func (l *layout) takeBest(r, named Role, all []column) {
	var best []column
	for _, c := range all {
		switch {
		case c.role != named || l.uses(c.index) || r != named && c.rank == vague:
		case best == nil || c.rank < best[0].rank:
			best = []column{c}
		case c.rank == best[0].rank && (r != Wall || c.rank < vague):
			best = append(best, c)
		}
	}
	if best != nil && l.opts.Columns[r] == "" && !l.columns[r].present() {
		l.take(r, best)
	}
}

func (l *layout) take(r Role, found []column) {
	if len(found) > 1 {
		l.fail("columns %s and %s could both be the %s; choose one by its name or number with %s",
			l.numberAndName(found[0].index), l.numberAndName(found[1].index), roles[r].name, l.opts.column(r))
	}
	l.columns[r] = found[0]
}

func (l *layout) numberAndName(i int) string {
	if l.numbered {
		return strconv.Itoa(i + 1)
	}
	return fmt.Sprintf("%d (%s)", i+1, text.Quote(l.names[i]))
}
