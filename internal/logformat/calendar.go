package logformat

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

var errNotDate = errors.New("is neither Unix time nor a whole date, such as 2016-12-31T23:59:59.72Z")

// severalZones stands for the offset of a name that zones far apart have in common.
const severalZones = math.MaxInt32

// zones has the names of the time zone database, in minutes east of UTC.
var zones = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 60, "BST": 60, "CET": 60, "CEST": 120, "MET": 60, "MEST": 120, "EET": 120, "EEST": 180, "MSK": 180,
	"WAT": 60, "CAT": 120, "SAST": 120, "EAT": 180, "IDT": 180, "PKT": 300, "WIB": 420, "WITA": 480, "WIT": 540, "HKT": 480, "JST": 540, "KST": 540,
	"AWST": 480, "ACST": 570, "ACDT": 630, "AEST": 600, "AEDT": 660, "NZST": 720, "NZDT": 780, "SST": -660, "HST": -600, "HDT": -540,
	"AKST": -540, "AKDT": -480, "PST": -480, "PDT": -420, "MST": -420, "MDT": -360, "CDT": -300, "EST": -300, "EDT": -240,
	"AST": -240, "ADT": -180, "NST": -210, "NDT": -150, "CST": severalZones, "IST": severalZones,
}

// assumedYear is that of a log that gives none. It is no leap year.
const assumedYear = 2025

// Where dates have no year, a month that falls by this many is in the next. One that
// falls by up to half a year has stepped back. Between the two, it could be either.
const newYearFall = 10

// A calendar makes instants of a log's dates. They may leave unsaid the order of
// day and month, the year and the zone.
type calendar struct {
	opts   *Options
	orders []string // that every date so far allows
	year   int      // and month, of the last date
	month  int
	last   time.Time
	zone   string // the last name
}

func newCalendar(opts *Options) calendar {
	c := calendar{opts: opts, orders: []string{"mdy", "dmy", "ymd"}, year: cmp.Or(opts.Year, assumedYear)}
	if opts.DateOrder != "" {
		c.orders = []string{opts.DateOrder}
	}
	return c
}

// written returns what a date says, with its day and month in one order, as if in UTC.
func (c *calendar) written(s stamp, order string) (date time.Time, ok bool) {
	short := strings.Contains(s.layout, "y")
	switch {
	case s.layout[0] != 'a' || order == "mdy":
	case order == "dmy":
		s.day, s.month = s.month, s.day
	case short:
		s.year, s.month, s.day = s.month, s.day, s.year
	default:
		return date, false
	}
	switch {
	case short:
		s.year = 1969 + (s.year+31)%100 // as POSIX has it
	case !s.yearless():
	case c.month-s.month >= newYearFall:
		s.year = c.year + 1
	case c.month == 1 && s.month == 12:
		s.year = c.year - 1
	default:
		s.year = c.year
	}
	// Unix time has no leap second, and shows the one before it twice.
	date = time.Date(s.year, time.Month(s.month), s.day, s.hour, s.minute, min(s.second, 59), s.nanos, time.UTC)
	_, month, day := date.Date()
	return date, int(month) == s.month && day == s.day && s.minute < 60 && s.second <= 60
}

func (f form) yearless() bool { return !strings.ContainsAny(f.layout, "YyC") }

// isAbout reports whether s may have been read for the line that bears the other date.
func (s *stamp) isAbout(line *stamp) bool {
	seconds := 86400*(s.day-line.day) + 3600*(s.hour-line.hour) + 60*(s.minute-line.minute) + s.second - line.second
	if line.zoned {
		seconds -= s.offset - line.offset
	}
	ahead := time.Duration(seconds)*time.Second + time.Duration(s.nanos-line.nanos)
	return -writeDelay <= ahead && ahead <= line.resolution
}

// learn drops the orders that a date rules out, unless it is no date in any.
func (c *calendar) learn(s stamp) {
	rulesOut := func(order string) bool {
		_, ok := c.written(s, order)
		return !ok
	}
	if s.layout[0] == 'a' && len(c.orders) > 1 && slices.ContainsFunc(c.orders, func(order string) bool { return !rulesOut(order) }) {
		c.orders = slices.DeleteFunc(slices.Clone(c.orders), rulesOut)
	}
}

// read returns the instant of the next date. Its errors finish a sentence that begins with it.
func (c *calendar) read(text []byte) (time.Time, error) {
	s, length := scanDate(text)
	if length == 0 || length < len(text) {
		return time.Time{}, errNotDate
	}
	return c.instant(s)
}

func (c *calendar) instant(s stamp) (time.Time, error) {
	c.learn(s)
	date, ok := c.written(s, c.orders[0])
	switch {
	case !ok && s.yearless():
		return time.Time{}, fmt.Errorf("is no date in %d; give the log's first year with %s", c.year, c.opts.Name("Year"))
	case !ok:
		return time.Time{}, errNotDate
	case s.yearless() && 6 < c.month-s.month && c.month-s.month < newYearFall:
		return time.Time{}, fmt.Errorf("follows one in %s, and has no year to tell a step back from a long gap; log the years, as journalctl -o short-iso does", time.Month(c.month))
	case s.layout[0] == 'a' && slices.ContainsFunc(c.orders, func(order string) bool {
		other, _ := c.written(s, order)
		return !other.Equal(date)
	}):
		return time.Time{}, fmt.Errorf("does not show which is the day and which the month; give %s as %s", c.opts.Name("DateOrder"), strings.Join(c.orders, " or "))
	}
	if s.yearless() {
		c.year, c.month = date.Year(), s.month
	}
	offset, err := c.offset(s, date)
	c.last = date.Add(-time.Duration(offset) * time.Second)
	return c.last, err
}

// offset returns how many seconds a date, as it is written, is ahead of UTC.
func (c *calendar) offset(s stamp, date time.Time) (int, error) {
	if s.zoned && s.zone == nil {
		return s.offset, nil
	}
	if offset, ok := c.localOffset(s, date); ok || !s.zoned {
		return offset, nil
	}
	minutes := zones[string(s.zone)]
	if c.zone != string(s.zone) {
		// While its name stays the same, a zone's offset makes no fault.
		if c.zone != "" && (minutes == severalZones || zones[c.zone] == severalZones) {
			return 0, fmt.Errorf("follows one in %s, and one of those names stands for several zones; give the zone with %s", c.zone, c.opts.Name("Zone"))
		}
		c.zone = string(s.zone)
	}
	return 60 * (minutes % severalZones), nil
}

// localOffset goes by the zone in the options. Of an hour that comes twice it takes
// the one that is named, or else the first unless that has passed.
func (c *calendar) localOffset(s stamp, date time.Time) (offset int, ok bool) {
	if c.opts.Zone == nil {
		return 0, false
	}
	for _, side := range [...]time.Duration{-24 * time.Hour, 24 * time.Hour} {
		name, candidate := date.Add(side).In(c.opts.Zone).Zone()
		instant := date.Add(-time.Duration(candidate) * time.Second)
		if _, actual := instant.In(c.opts.Zone).Zone(); s.zoned && name != string(s.zone) || !s.zoned && actual != candidate && (ok || side < 0) {
			continue
		}
		offset, ok = candidate, true
		if c.last.Sub(instant) < time.Minute {
			break
		}
	}
	return offset, ok
}

// assumptions says what dates like s leave unsaid, and what is taken for it.
func (c *calendar) assumptions(s stamp) (text string) {
	if s.yearless() && c.opts.Year == 0 {
		text = fmt.Sprintf(", taken to begin in %d (see %s)", assumedYear, c.opts.Name("Year"))
	}
	switch {
	case c.opts.Zone != nil:
	case !s.zoned:
		text += fmt.Sprintf(", taken to be in UTC (see %s)", c.opts.Name("Zone"))
	case zones[string(s.zone)] == severalZones:
		text += fmt.Sprintf(", taken to be in UTC since %s names several zones (see %s)", s.zone, c.opts.Name("Zone"))
	}
	return text
}

// maySpanSummerTime reports whether two dates are about the small hours of a
// Sunday in spring or autumn, when Europe, America and Australia change their clocks.
func maySpanSummerTime(a, b time.Time) bool {
	if a.After(b) {
		a, b = b, a
	}
	sunday := b.Truncate(24*time.Hour).AddDate(0, 0, -int(b.Weekday()))
	season := slices.Contains([]time.Month{time.March, time.April, time.September, time.October, time.November}, sunday.Month())
	return season && a.Sub(sunday) < 5*time.Hour
}
