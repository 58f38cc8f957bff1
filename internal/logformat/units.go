package logformat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/source"
)

// guessRows is how many rows of a log show how its clocks are written.
const guessRows = 1000

// Given is what the options and a trace's own settings say of its clocks.
type Given struct {
	Format1            bool
	Frequency          uint64
	Traits             source.Traits
	WallUnit, WallStep time.Duration
}

// A Clock is how a log's values of one are given in a sample.
type Clock struct {
	Present    bool
	Times      bool          // they have been turned into nanoseconds; otherwise they are counts, as written
	Unit       time.Duration // of a value as written; 0 for counts of no known length, and for dates
	Resolution time.Duration // what the last digit of a time is worth, and any delay in logging it
	Bits       int
}

// A guesser settles the notation of each column.
type guesser struct {
	*Log
	Given
	first   [][][]byte
	guesses [clockCount]guess
}

// Settle works out how each clock is written, and says what it took them for.
func (l *Log) Settle(given Given) (clocks [clockCount]Clock, err error) {
	g := guesser{Log: l, Given: given}
	rows := guessRows
	if given.Format1 && l.columns[Counter].rank == native && l.columns[Tick].rank == native && l.separator == ',' {
		rows = 1 // a trace may be read as it is recorded
	}
	if g.first, err = l.peek(rows); err != nil {
		return clocks, err
	}
	if l.unread != nil {
		l.opts.Warn(l.in.name + ": " + l.unread.Error())
	}
	for r := range clockCount {
		if l.columns[r].present() {
			g.survey(r)
		}
	}
	// A clock whose unit is known gives the others theirs, by its pace.
	for r := range clockCount {
		if !l.columns[r].present() {
			continue
		}
		if err := g.settle(r); err != nil && r == Wall && l.wallIsSpare() {
			l.opts.Warn(fmt.Sprintf("%s: %v; the log is read without it", l.in.name, err))
			l.columns[Wall], g.guesses[Wall] = noColumn, guess{}
		} else if err != nil {
			return clocks, fmt.Errorf("%s: %w", l.in.name, err)
		}
		clocks[r] = g.guesses[r].Clock
	}
	if g.beginsMidway() {
		return clocks, fmt.Errorf("%s: the file seems to begin in the middle of a sample; remove the first %s", l.in.name, text.Quote(l.names[0]))
	}
	l.columns[TickAfter].notation = l.columns[Tick].notation
	l.bits = [...]int{Tick: clocks[Tick].Bits, Counter: clocks[Counter].Bits, TickAfter: clocks[Tick].Bits}
	if l.prose {
		clocks[Wall].Resolution += writeDelay
	}
	l.wallStep, l.wallStepGiven = cmp.Or(given.WallStep, clocks[Wall].Resolution), given.WallStep != 0
	l.local = l.columns[Wall].dates && !g.guesses[Wall].date.zoned && l.opts.Zone == nil
	g.account()
	return clocks, nil
}

// peek returns the cells of the first records, and leaves them to be read again.
// Errors can wait until then, and a row that may be cut short is no guide.
func (l *Log) peek(most int) (first [][][]byte, err error) {
	start := l.in.number
	for len(first) < most && err == nil {
		var bad error
		l.cells = nil
		bad, err = l.nextRecord()
		if err == nil && (first == nil || bad == nil && l.in.ended) {
			first = append(first, l.cells)
		}
	}
	l.in.number, l.in.keeping, l.progress = start, false, progress{}
	switch {
	case first != nil:
		return first, nil
	case errors.Is(err, io.EOF):
		return nil, errNoRows(l.in)
	}
	return nil, err
}

// counts reports whether a column holds counts, which may wrap and are passed on
// as they are. Any other holds times, which are turned into nanoseconds.
func (g *guesser) counts(r Role) bool {
	c, s, t := &g.columns[r], &g.guesses[r], g.Traits
	nativeName, noName := c.role == r && c.rank == native, c.role == noRole && c.unit == 0
	switch {
	case r == Wall || c.rest != absent || s.ownUnit:
		return false
	case r == Tick && s.fractional:
		return nativeName && t.TickUnit == 0 // to be refused: such a tick has no fractions
	case s.fractional:
		return g.Frequency != 0 && uint64(time.Second)%g.Frequency != 0 // likewise
	case r == Tick:
		return nativeName || noName || t.TickUnit != 0 || t.TickBits != 0
	}
	return nativeName || noName && g.columns[Tick].present() || g.Frequency != 0 || t.CounterBits != 0
}

func (g *guesser) statedUnit(r Role) time.Duration {
	switch c := &g.columns[r]; {
	case c.dates:
		return 0
	case r == Counter && g.Frequency != 0:
		return time.Duration(uint64(time.Second) / g.Frequency)
	case r == Tick && g.counts(Tick):
		return cmp.Or(g.Traits.TickUnit, c.unit, time.Millisecond)
	case r == Tick:
		return cmp.Or(g.Traits.TickUnit, c.unit)
	case r == Wall:
		// The highest, since a machine with no battery starts in 1970.
		epoch := epochOf(slices.Max(append(slices.DeleteFunc(slices.Clone(g.guesses[r].values), math.IsNaN), 0)))
		unit := cmp.Or(g.WallUnit, c.unit, epoch.worth)
		if unit == epoch.worth {
			c.origin = epoch.origin
		}
		return unit
	default:
		return c.unit
	}
}

// unitByPace returns the usual unit in which a column keeps pace with a clock
// whose unit is known, or 0. The median leaves out the rows with faults.
func (g *guesser) unitByPace(r Role) time.Duration {
	for other := range clockCount {
		own, known, unit := g.guesses[r].values, g.guesses[other].values, g.guesses[other].Unit
		if g.columns[other].dates {
			unit = time.Second
		}
		if other == r || unit == 0 {
			continue
		}
		var paces []float64
		for i, from := 1, 0; i < len(own); i++ {
			if own[i] == own[from] || known[i] == known[from] {
				continue // either clock may be coarse
			}
			if pace := (known[i] - known[from]) * float64(unit) / (own[i] - own[from]); pace > 0 {
				paces = append(paces, pace)
			}
			from = i
		}
		slices.Sort(paces)
		// Either of two middle values will do, so that three rows can hold a fault.
		middle := paces[max(0, len(paces)-1)/2 : min(len(paces), len(paces)/2+1)]
		for _, e := range epochs {
			if slices.ContainsFunc(middle, func(pace float64) bool { return math.Abs(pace/float64(e.worth)-1) < 0.12 }) {
				return e.worth
			}
		}
	}
	return 0
}

// settle decides a column's unit and notation.
func (g *guesser) settle(r Role) error {
	c, s := &g.columns[r], &g.guesses[r]
	counts := g.counts(r)
	if s.Unit == 0 && !c.dates && (!counts || c.role != noRole && c.rank != native) {
		s.Unit = g.unitByPace(r)
	}
	if s.Unit == 0 && r != Wall && s.fractional && c.role != noRole && c.clock != "counter" {
		s.Unit = time.Second // as in POSIX and Python
	}
	if err := g.doubt(r, counts); err != nil {
		return err
	}
	s.Times, s.Bits = !counts && s.Unit != 0, 64
	if r == Tick && !s.Times && !strings.HasSuffix(fold(g.names[c.index]), "64") {
		s.Bits = 32
	}
	s.Bits = cmp.Or([...]int{Tick: g.Traits.TickBits, Counter: g.Traits.CounterBits}[r], s.Bits)
	if s.Times && c.worth == 0 {
		c.worth, s.Resolution = s.Unit, time.Duration(min(float64(s.Unit)/math.Pow10(max(s.places, -9)), 1e18))
		if s.Unit == time.Second && (s.places == 6 || s.places == 9) && looksUnpadded(s.texts) {
			c.unpadded, c.restUnit = true, s.Resolution
		}
	}
	s.Resolution = cmp.Or(s.Resolution, c.restUnit)
	return nil
}

// doubt returns why a column cannot be read as the clock that it was taken for.
func (g *guesser) doubt(r Role, counts bool) error {
	c, s := &g.columns[r], &g.guesses[r]
	rises, falls := s.moves(0)
	_, longFalls := s.moves(float64(time.Second) / float64(s.Unit))
	title, option, guessed := g.title(*c), g.opts.column(r), g.opts.Columns[r] == ""
	switch {
	case len(s.texts) == 0 && g.Format1 && counts: // only one row has been seen
	case len(s.texts) == 0:
		return fmt.Errorf("%s, the %s, is empty in the first rows; remove them, or give %s as %q", title, roles[r].name, option, none)
	case r == Wall && !c.dates && rises+falls == 0 && math.IsNaN(s.values[0]):
		return fmt.Errorf("the wall clock %s %w", text.Quote(s.texts[0]), errNotDate)
	case s.Unit == 0 && !c.dates && (r != Counter || s.fractional && !counts):
		return fmt.Errorf("cannot tell the unit of %s, the %s; give it with %s", title, roles[r].name, g.opts.Name(roles[r].unitOption))
	case s.ambiguous != nil && !counts:
		return fmt.Errorf("the %s %s %w", roles[r].name, text.Quote(s.ambiguous), errGrouping)
	case !guessed:
	case r == Wall && falls > max(2, 2*rises):
		return fmt.Errorf("%s falls from row to row; put the oldest row first, or if it is the clock that runs so, name it with %s", title, option)
	case r == Counter && (c.rank == vague || g.numbered) && falls > max(1, len(s.values)/4),
		r != Wall && g.prose && longFalls > 1, // messages tell of the clocks of others too
		c.rank == unnamed && rises == 0 && len(s.values) > 2:
		return fmt.Errorf("%s does not rise as a clock does; name it with %s if it is one, or else give that as %q", title, option, none)
	}
	return nil
}

// beginsMidway reports whether, with each clock on a line of its own, a record's
// second clock keeps step better with the first of the next record than with its own.
func (g *guesser) beginsMidway() bool {
	first, second := Wall, Counter
	if g.columns[first].index > g.columns[second].index {
		first, second = second, first
	}
	step := func(r Role, i int) float64 {
		s := &g.guesses[r]
		return (s.values[i] - s.values[i-1]) * cmp.Or(s.Unit, time.Second).Seconds()
	}
	if !g.spread || !g.guesses[Wall].Present || !g.guesses[Counter].Times {
		return false
	}
	votes := 0
	for i := 1; i+1 < len(g.first); i++ {
		if 2*math.Abs(step(first, i+1)-step(second, i))+1e-6 < math.Abs(step(first, i)-step(second, i)) {
			votes++
		}
	}
	return votes > max(2, len(g.first)/2)
}

// account says what each column was taken for, unless nothing was guessed.
func (g *guesser) account() {
	var parts []string
	guessed := g.clocks() == 1 && !g.Format1
	for _, r := range [...]Role{Wall, Counter, Tick} {
		c, s := g.columns[r], g.guesses[r]
		if !c.present() {
			continue
		}
		guessed = guessed || c.hex || s.Times || !g.Format1 && (r == Wall || c.rank != native && g.opts.Columns[r] == "")
		part := g.title(c) + " as the " + roles[r].name
		switch {
		case c.dates:
			part += g.calendar.assumptions(s.date)
		case c.unpadded:
			part += ", in seconds and " + unitName(c.restUnit) + " that lack their leading zeros"
		case c.rest != absent:
			part += ", in seconds and " + unitName(c.restUnit)
		case s.Unit != 0 && !s.ownUnit && (r != Counter || s.Times):
			part += ", in " + unitName(s.Unit)
		}
		if c.hex {
			part += ", hexadecimal"
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		parts = append(parts, "no other clock, so only steps back can show")
	}
	if guessed {
		g.opts.Warn(g.in.name + ": read " + strings.Join(parts, "; "))
	}
}

func unitName(unit time.Duration) string {
	names := map[time.Duration]string{time.Second: "seconds", time.Millisecond: "milliseconds", time.Microsecond: "microseconds", time.Nanosecond: "nanoseconds"}
	return cmp.Or(names[unit], "units of "+text.Duration(unit))
}
