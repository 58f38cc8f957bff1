package logformat

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// These finish a sentence that begins with the value.
var (
	errNotNumber   = errors.New("is not a number; write it in decimal, or in hexadecimal after 0x")
	errNotWhole    = errors.New("is not a whole number")
	errNotFraction = errors.New("has a fraction that is not from 0 to under a second")
	errRounded     = errors.New("has been rounded by a spreadsheet, and its last digits are lost; use the file as it was first written")
	errGrouping    = errors.New("may be a fraction or have a thousands separator; write plain digits")
	errRange       = errors.New("does not fit in 64 bits; check that two values have not run together")
	errTimeRange   = errors.New("is over 292 years; check its unit")
)

var (
	// The groups are the whole part, the fraction and the exponent.
	numberPatterns = []*regexp.Regexp{
		regexp.MustCompile(`^(\d+)(?:[.,](\d+))?(?:[eE]([+-]?\d\d?))?$`),
		regexp.MustCompile(`^(\d{1,3}(?:,\d{3})+)(?:\.(\d+))?()$`),
		regexp.MustCompile(`^(\d{1,3}(?:\.\d{3})+)(?:,(\d+))?()$`),
		regexp.MustCompile(`^(\d{1,3}(?:[ '’\x{a0}\x{202f}]\d{3})+)(?:[.,](\d+))?()$`),
	}
	// A value that carries its unit, as Go prints a Duration.
	durationPattern = regexp.MustCompile(`^[+-]?(?:\d+[hm])*\d+(?:\.\d+)? ?[nuµμm]?s$`)
	// Seconds and nanoseconds, as Node prints process.hrtime().
	pairPattern = regexp.MustCompile(`^\[\s*(\d+),\s*(\d+)\s*\]`)
	hexPattern  = regexp.MustCompile(`^[0-9a-fA-F]{4,16}$`)
)

// A number is a value before its unit and its width are known.
type number struct {
	negative  bool
	whole     uint64
	fraction  []byte
	places    int  // below 0 if an exponent stands for the last digits
	ambiguous bool // as 1.000 is
}

func parseNumber(text []byte) (n number, err error) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.negative, text = text[0] == '-', text[1:]
	}
	whole, fraction, pointed := bytes.Cut(text, []byte("."))
	base := 10
	n.places = len(fraction)
	switch {
	case allDigits(whole) && (!pointed || allDigits(fraction)):
	case len(text) > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X'):
		whole, base = text[2:], 16
	default:
		whole, fraction, n.places = undress(text)
	}
	n.fraction, n.ambiguous = fraction, n.places == 3 && 4 < len(text) && len(text) <= 7 && allDigits(text[:len(text)-4]) && allDigits(text[len(text)-3:])
	n.whole, err = strconv.ParseUint(string(whole), base, 64)
	if errors.Is(err, strconv.ErrRange) {
		return n, errRange
	} else if err != nil {
		return n, errNotNumber
	}
	if n.places < 0 && bytes.Contains(text, []byte("E+")) {
		return n, errRounded
	}
	return n, nil
}

// undress returns the digits of a number as a spreadsheet or a language may write it.
func undress(text []byte) (whole, fraction []byte, places int) {
	text = bytes.TrimRight(bytes.TrimLeft(text, `'="`), `"n`) // text in a spreadsheet; JavaScript's BigInt
	for _, pattern := range numberPatterns {
		if match := pattern.FindSubmatch(text); match != nil {
			exponent, _ := strconv.Atoi(string(match[3])) // 0 if there is none
			places = len(match[2]) - exponent
			zeros := bytes.Repeat([]byte("0"), max(places, -places))
			digits := slices.Concat(zeros, match[1], match[2], zeros[:max(0, -places)])
			digits = slices.DeleteFunc(digits, func(b byte) bool { return !isDigit(b) })
			point := len(digits) - max(0, places)
			return digits[:point], digits[point:], places
		}
	}
	return nil, nil, 0
}

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func allDigits(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(b byte) bool { return !isDigit(b) })
}

func (n number) fractional() bool { return n.ambiguous || len(bytes.Trim(n.fraction, "0")) > 0 }

// times returns n units, to the nearest nanosecond.
func (n number) times(unit time.Duration) (time.Duration, error) {
	part, scale := uint64(0), uint64(1)
	for _, digit := range n.fraction[:min(len(n.fraction), 18)] {
		part, scale = 10*part+uint64(digit-'0'), 10*scale
	}
	d := arith.Add(arith.Times(n.whole, unit), time.Duration((arith.MulDiv(2*part, uint64(unit), scale)+1)/2))
	if d == arith.Forever {
		return 0, errTimeRange
	}
	if n.negative {
		return -d, nil
	}
	return d, nil
}

// roughly returns n well enough to guess its unit by.
func (n number) roughly() float64 {
	part, _ := strconv.ParseFloat("0."+string(n.fraction), 64) // they are digits
	if n.negative {
		return -float64(n.whole) - part
	}
	return float64(n.whole) + part
}

// A notation is how a column's values are written.
type notation struct {
	dates    bool
	hex      bool          // hexadecimal, with no 0x
	worth    time.Duration // of a value of 1, if values are turned into nanoseconds; 0 if they are counts
	origin   uint64        // the value at which Unix time began
	restUnit time.Duration // of the second cell, or of the digits after the point if unpadded
	unpadded bool          // "%ld.%ld" has dropped the zeros after the point
}

func (c *column) number(text []byte) (number, error) {
	if c.hex {
		if value, err := strconv.ParseUint(string(text), 16, 64); err == nil {
			return number{whole: value}, nil
		}
	}
	return parseNumber(text)
}

// counts returns the value of a column of counts.
func (c *column) counts(text []byte) (number, error) {
	switch n, err := c.number(text); {
	case err != nil:
		return n, err
	case n.places < 0:
		return n, errRounded
	case n.ambiguous:
		return n, errGrouping
	case n.fractional():
		return n, errNotWhole
	default:
		return n, nil
	}
}

// duration returns the value of a column of times.
func (c *column) duration(cells [][]byte) (time.Duration, error) {
	if max(c.index, c.rest) >= len(cells) {
		return 0, errNotNumber
	}
	text := cells[c.index]
	if c.rest != absent {
		return c.join(text, cells[c.rest], c.restUnit)
	}
	if seconds, fraction, ok := bytes.Cut(text, []byte(".")); ok && c.unpadded {
		return c.join(seconds, fraction, c.restUnit)
	}
	n, err := c.number(text)
	if err == nil {
		if n.whole < c.origin {
			n.whole, n.negative = c.origin-n.whole, true
		} else {
			n.whole -= c.origin
		}
		return n.times(c.worth)
	}
	if pair := pairPattern.FindSubmatch(text); pair != nil {
		return c.join(pair[1], pair[2], time.Nanosecond)
	}
	if d, unitErr := time.ParseDuration(strings.Replace(string(text), " ", "", 1)); unitErr == nil {
		return d, nil
	}
	return 0, err
}

// join adds up seconds and their fraction.
func (c *column) join(seconds, fraction []byte, unit time.Duration) (time.Duration, error) {
	whole, err := c.counts(seconds)
	if err != nil {
		return 0, err
	}
	part, err := c.counts(fraction)
	if err != nil || part.negative || arith.Times(part.whole, unit) >= time.Second {
		return 0, errNotFraction
	}
	d, err := whole.times(time.Second)
	return arith.Add(d, arith.Times(part.whole, unit)), err
}

func hasOwnUnit(text []byte) bool { return durationPattern.Match(text) || pairPattern.Match(text) }

// isValue reports whether text is meant as a clock's value, in any notation.
func isValue(text []byte) bool {
	if !bytes.ContainsAny(text, "0123456789") {
		return false
	}
	_, err := parseNumber(text)
	return !errors.Is(err, errNotNumber) || isDate(text) || hasOwnUnit(text) || hexPattern.Match(text)
}

// isMissing reports whether a cell says that it has no value.
func isMissing(text []byte) bool {
	return len(text) == 0 || !isDigit(text[len(text)-1]) && slices.Contains([]string{"null", "nil", "none", "nan", "na", "n/a", "-"}, strings.ToLower(string(text)))
}

// numberLength returns the length of what may be a number at the start of text, or 0.
func numberLength(text []byte) (n int) {
	if text[0] == '[' && bytes.IndexByte(text[:min(len(text), 16)], ',') > 0 {
		return len(pairPattern.Find(text))
	}
	if text[0] == '-' || text[0] == '+' {
		n++
	}
	start := n
	for ; n < len(text); n++ {
		b := text[n]
		joins := b == '.' || b == ',' || b == ':' || (b == '+' || b == '-') && n > start && text[n-1]|0x20 == 'e'
		if joins && (n == start || !isDigit(text[start]) || n+1 == len(text) || !isDigit(text[n+1])) || !joins && !inWord(b) {
			break
		}
	}
	if n == start || !isDigit(text[start]) && (text[start]|0x20 > 'f' || !bytes.ContainsAny(text[:n], "0123456789") || !hexPattern.Match(text[:n])) {
		return 0
	}
	for _, unit := range [...]string{" s", " ms", " us", " µs", " ns"} {
		if rest, ok := bytes.CutPrefix(text[n:], []byte(unit)); ok && (len(rest) == 0 || !inWord(rest[0]) && rest[0] != '=') {
			return n + len(unit)
		}
	}
	return n
}

// epochs are the ways to count a date. The values that are dates from 1990 to 2110
// differ in each, but that .NET's ticks pass for Unix nanoseconds in 1990.
var epochs = []notation{
	{worth: 100, origin: 621355968e9}, // .NET's ticks, from the year 1
	{worth: 100, origin: 116444736e9}, // Windows' FILETIME, from 1601
	{worth: time.Second}, {worth: time.Millisecond}, {worth: time.Microsecond}, {worth: 100}, {worth: time.Nanosecond},
}

// epochOf returns the way in which a value is a date of our times, if it is one.
func epochOf(value float64) notation {
	const earliest, latest = 631152000, 4417977600
	for _, e := range epochs {
		if seconds := (value - float64(e.origin)) * e.worth.Seconds(); earliest <= seconds && seconds < latest {
			return e
		}
	}
	return notation{}
}

func looksLikeDate(text []byte) bool {
	n, err := parseNumber(text)
	return !errors.Is(err, errNotNumber) && epochOf(n.roughly()).worth != 0 || isDate(text)
}
