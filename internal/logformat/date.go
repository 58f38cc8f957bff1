package logformat

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"
)

// dateLayouts are all the dates that are read, each after an optional weekday.
//
//	Y y  the year in four digits, or two;  C  the same, if it is near ours
//	M N  the month as a number, or a name;  D  the day
//	a b  the month and the day, in either order
//	t    the time of day, with any fraction, AM or PM, and zone
var dateLayouts = []string{
	"Y-M-Dt", "Y/M/Dt", "Y.M.Dt", "YMDt", "Y-N-Dt", // ISO 8601 and its kin
	"a/b/Yt", "a-b-Yt", "D.M.Yt", "a/b/yt", "a-b-yt", "D.M.yt",
	"D N Yt", "D-N-Yt", "D-N-yt", "D/N/Yt", "N D, Yt", "N D Yt", // Redis, Tomcat, Apache, Java
	"N Dt C",                       // date(1)
	"N Dt", "D Nt", "M-Dt", "LMDt", // syslog, ntpd, logcat, and glog with its level first
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// A stamp is a date as it is written.
type stamp struct {
	form
	year, month, day            int
	hour, minute, second, nanos int
	resolution                  time.Duration
	offset                      int    // in seconds east of UTC
	zone                        []byte // its name, if there is no offset
}

// A form is what the dates that one program writes have in common.
type form struct {
	layout                      string
	zoned, meridiem, fractional bool
}

func isDate(text []byte) bool {
	_, n := scanDate(text)
	return n > 0 && n == len(text)
}

// hasTimeOfDay reports whether one begins within a date's length of the start of text.
func hasTimeOfDay(text []byte) bool {
	for i := 1; i < min(len(text)-2, 36); i++ {
		if (text[i] == ':' || i == 8 && text[i] == 'T') && isDigit(text[i-1]) && isDigit(text[i+1]) && isDigit(text[i+2]) {
			return true
		}
	}
	return false
}

// scanDate returns the date at the start of text and its length, which is 0 if there is none.
func scanDate(text []byte) (stamp, int) {
	if len(text) == 0 || !isDigit(text[0]) && (text[0] < 'A' || text[0] > 'Z') || !hasTimeOfDay(text) {
		return stamp{}, 0
	}
	start := scanner{rest: text}
	if !isDigit(text[0]) && start.name(weekdays, new(int)) {
		start.skip(",")
		start.spaces()
	}
	for _, layout := range dateLayouts {
		s := start
		s.layout = layout
		matches := true
		for i := 0; matches && i < len(layout); i++ {
			matches = s.field(layout[i : i+1])
		}
		if matches && !s.atDigit(0) && (!s.at(".:") || !s.atDigit(1)) {
			return s.stamp, len(text) - len(s.rest)
		}
	}
	return stamp{}, 0
}

// A scanner reads the fields of a date. Each method reports whether it found its own.
type scanner struct {
	stamp
	rest []byte
}

func (s *scanner) field(verb string) bool {
	switch verb[0] {
	case 'Y':
		return s.number(4, 4, &s.year)
	case 'y':
		return s.number(2, 2, &s.year)
	case 'C':
		return s.number(4, 4, &s.year) && 1900 < s.year && s.year < 2200
	case 'M', 'a':
		return s.number(1, 2, &s.month)
	case 'D', 'b':
		return s.number(1, 2, &s.day)
	case 'N':
		return s.name(months, &s.month)
	case 'L':
		return s.skip("IWEF")
	case ' ':
		return s.spaces()
	case 't':
		return s.timeOfDay()
	}
	return s.skip(verb)
}

func (s *scanner) timeOfDay() bool {
	marked, spaced := s.skip("T_:,"), s.spaces()
	if !marked && !spaced {
		return false
	}
	compact := s.layout == "YMDt" && s.atDigit(2)
	if !s.number(1, 2, &s.hour) || !compact && !s.skip(":") || !s.number(2, 2, &s.minute) {
		return false
	}
	s.resolution = time.Minute
	if compact || s.atDigit(1) && s.skip(":") {
		s.resolution = time.Second
		if !s.number(2, 2, &s.second) {
			return false
		}
		s.fraction()
	}
	before := s.rest
	s.spaces()
	if word := s.word(); s.hour <= 12 && (bytes.EqualFold(word, []byte("AM")) || bytes.EqualFold(word, []byte("PM"))) {
		s.meridiem, s.hour = true, s.hour%12
		if word[0]|0x20 == 'p' {
			s.hour += 12
		}
	} else {
		s.rest = before
	}
	s.zoned = s.zoneOrOffset()
	return true
}

// fraction takes a comma for a point only before a fraction's usual digits, since
// it may be the start of the next column.
func (s *scanner) fraction() {
	digits := 0
	for s.atDigit(1 + digits) {
		digits++
	}
	after := s.rest[min(len(s.rest), 1+digits):]
	if digits == 0 || !s.at(".") && (!s.at(",") || digits%3 != 0 && digits != 7 || bytes.HasPrefix(after, []byte("."))) {
		return
	}
	s.rest, digits = s.rest[1:], min(digits, 9)
	s.number(digits, digits, &s.nanos)
	s.resolution = time.Duration(math.Pow10(9 - digits))
	s.nanos, s.rest, s.fractional = s.nanos*int(s.resolution), after, true
}

// zoneOrOffset reads "Z", "CET", "+01", "+01:00" or "GMT+0100", and after an offset
// the zone's name again, as Go and Java add it.
func (s *scanner) zoneOrOffset() bool {
	before := s.rest
	spaced := s.spaces()
	name := s.word()
	if _, known := zones[string(name)]; known && !s.at("=") {
		s.zone, before = name, s.rest
	}
	if (len(name) == 0 || s.zone != nil) && s.readOffset(spaced && s.zone == nil) {
		s.zone, before = nil, s.rest
		if end := bytes.IndexByte(s.rest, ']'); s.at("[") && end > 1 && isLetter(s.rest[1]) && bytes.ContainsAny(s.rest[:end], "/U") {
			before = s.rest[end+1:]
		} else if again := *s; again.spaces() {
			if _, known := zones[string(again.word())]; known || again.readOffset(true) {
				before = again.rest
			}
		}
		s.rest = before
		return true
	}
	s.rest = before
	return s.zone != nil
}

// readOffset takes one that stands apart only if a zone could have it: it may be a number.
func (s *scanner) readOffset(apart bool) bool {
	west := s.at("-")
	var hours, minutes int
	if !s.skip("+-") || !s.number(2, 2, &hours) {
		return false
	}
	if s.atDigit(0) || s.atDigit(1) && s.skip(":") {
		s.number(2, 2, &minutes)
	}
	s.offset = 3600*hours + 60*minutes
	if west {
		s.offset = -s.offset
	}
	return !apart || hours <= 14 && minutes%15 == 0 && !s.atDigit(0) && !s.at(".")
}

func (s *scanner) at(set string) bool {
	for i := 0; i < len(set) && len(s.rest) > 0; i++ {
		if set[i] == s.rest[0] {
			return true
		}
	}
	return false
}

func (s *scanner) atDigit(i int) bool { return i < len(s.rest) && isDigit(s.rest[i]) }

func (s *scanner) skip(set string) bool {
	found := s.at(set)
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

// spaces also takes the no-break ones that Java and browsers put before AM and PM.
func (s *scanner) spaces() bool {
	length := len(s.rest)
	s.skip(" ")
	if s.at(" \xc2\xe2") {
		s.rest = bytes.TrimLeft(s.rest, " \u00a0\u202f")
	}
	return len(s.rest) < length
}

func (s *scanner) number(least, most int, value *int) bool {
	n := 0
	for *value = 0; n < most && s.atDigit(n); n++ {
		*value = 10**value + int(s.rest[n]-'0')
	}
	s.rest = s.rest[n:]
	return n >= least
}

func (s *scanner) word() (word []byte) {
	n := 0
	for n < len(s.rest) && isLetter(s.rest[n]) {
		n++
	}
	word, s.rest = s.rest[:n], s.rest[n:]
	return word
}

// name takes one of the names, or its first three letters or more, and gives its number from 1.
func (s *scanner) name(names []string, number *int) bool {
	before := s.rest
	word := s.word()
	if len(word) >= 3 {
		*number = 1 + slices.IndexFunc(names, func(name string) bool {
			return len(word) <= len(name) && strings.EqualFold(name[:len(word)], string(word))
		})
	}
	if len(word) < 3 || *number == 0 {
		s.rest = before
	}
	return len(s.rest) < len(before)
}
