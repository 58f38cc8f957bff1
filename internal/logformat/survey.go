package logformat

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"
	"time"
)

// A guess is what the first rows show of one clock.
type guess struct {
	Clock
	texts  [][]byte
	values []float64 // as written, or NaN; dates, and values in parts or with their own unit, are in seconds
	date   stamp     // the first

	ownUnit    bool
	fractional bool
	places     int    // the most digits that any has after the point
	ambiguous  []byte // a value whose mark may be a decimal point or separate thousands
}

// survey notes what a column's first values have in common, and any unit that they,
// its name or the options give.
func (g *guesser) survey(r Role) {
	c, s := &g.columns[r], &g.guesses[r]
	s.Present, s.places = true, math.MinInt32
	for _, row := range g.first {
		if text := c.text(row); !isMissing(text) {
			s.texts = append(s.texts, text)
		}
	}
	if len(s.texts) > 0 {
		c.dates, s.ownUnit = r == Wall && isDate(s.texts[0]), hasOwnUnit(s.texts[0])
	}
	// A column of padded digits is hexadecimal too, if its neighbour is.
	c.hex = g.looksHex(r) || len(s.texts) > 0 && isHex(s.texts[0]) && s.texts[0][0] == '0' && (g.looksHex(Counter) || g.looksHex(Tick))
	switch {
	case c.dates:
		g.surveyDates(s)
	case c.rest != absent || s.ownUnit:
		s.Unit, c.worth = time.Second, time.Second
		if c.rest != absent && c.restUnit == 0 {
			c.restUnit = time.Microsecond
			if slices.ContainsFunc(g.first, func(row [][]byte) bool { return c.rest < len(row) && len(row[c.rest]) > 6 }) {
				c.restUnit = time.Nanosecond
			}
		}
	default:
		s.surveyNumbers(c)
	}
	calendar := g.calendar
	for _, row := range g.first {
		s.values = append(s.values, c.roughly(row, &calendar))
	}
	s.Unit = cmp.Or(s.Unit, g.statedUnit(r))
}

// looksHex reports whether too many values have letters to be slips of the hand.
func (g *guesser) looksHex(r Role) bool {
	lettered := 0
	for _, row := range g.first {
		if c := g.columns[r]; c.present() && bytes.ContainsAny(c.text(row), "abcdefABCDEF") && isHex(c.text(row)) {
			lettered++
		}
	}
	return lettered >= max(min(2, len(g.first)), len(g.first)/4)
}

func (g *guesser) surveyDates(s *guess) {
	s.date, _ = scanDate(s.texts[0])
	s.Resolution = s.date.resolution
	for _, text := range s.texts {
		if date, length := scanDate(text); length > 0 {
			g.calendar.learn(date)
			s.Resolution = min(s.Resolution, date.resolution)
		}
	}
}

func (s *guess) surveyNumbers(c *column) {
	var certain, markless bool
	for _, text := range s.texts {
		n, err := c.number(text)
		if err != nil {
			continue
		}
		s.places, s.fractional = max(s.places, n.places), s.fractional || n.fractional()
		certain, markless = certain || n.fractional() && !n.ambiguous, markless || n.places == 0
		if n.ambiguous && s.ambiguous == nil {
			s.ambiguous = text
		}
	}
	if certain || !markless && !bytes.ContainsRune(s.ambiguous, ',') {
		s.ambiguous = nil
	}
}

func (c *column) roughly(row [][]byte, calendar *calendar) float64 {
	if c.dates {
		if date, err := calendar.read(c.text(row)); err == nil {
			return float64(date.Unix()) + float64(date.Nanosecond())/1e9
		}
	} else if c.worth != 0 {
		if d, err := c.duration(row); err == nil {
			return d.Seconds()
		}
	} else if n, err := c.number(c.text(row)); !errors.Is(err, errNotNumber) {
		return n.roughly()
	}
	return math.NaN()
}

// moves counts the steps up, and those down by more than the least.
func (s *guess) moves(least float64) (rises, falls int) {
	for i := 1; i < len(s.values); i++ {
		if s.values[i] > s.values[i-1] {
			rises++
		} else if s.values[i] < s.values[i-1]-least {
			falls++
		}
	}
	return rises, falls
}

// looksUnpadded reports whether printf("%ld.%ld") has written seconds and their
// fraction. No fraction then starts with a zero, and read so, the values fall less
// often. The shortest form of a float varies in length too, but never ends in a zero.
func looksUnpadded(cells [][]byte) bool {
	var varies, endsInZero bool
	var lastSeconds, last []byte
	fewerFalls := 0
	for i, cell := range cells {
		seconds, fraction, _ := bytes.Cut(cell, []byte("."))
		if !allDigits(fraction) || len(fraction) > 1 && fraction[0] == '0' {
			return false
		}
		longer := cmp.Compare(len(fraction), len(last))
		if bytes.Equal(seconds, lastSeconds) && longer != bytes.Compare(fraction, last) {
			fewerFalls += longer
		}
		varies, endsInZero = varies || i > 0 && longer != 0, endsInZero || len(fraction) > 1 && fraction[len(fraction)-1] == '0'
		lastSeconds, last = seconds, fraction
	}
	return fewerFalls > 0 || varies && endsInZero
}
