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

func hasOwnUnit(text []byte) bool { return durationPattern.Match(text) || pairPattern.Match(text) }

// isValue reports whether text is meant as a clock's value, in any notation.
func isValue(text []byte) bool {
	if !slices.ContainsFunc(text, isDigit) {
		return false
	}
	_, err := parseNumber(text)
	return !errors.Is(err, errNotNumber) || isDate(text) || hasOwnUnit(text) || isHex(text)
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
	if n == len(text) || !isDigit(text[n]) {
		return hexLength(text)
	}
	for ; n < len(text); n++ {
		b := text[n]
		mark := b == '.' || b == ',' || b == ':' || (b == '+' || b == '-') && text[n-1]|0x20 == 'e'
		if mark && (n+1 == len(text) || !isDigit(text[n+1])) || !mark && !inWord(b) {
			break
		}
	}
	if n == len(text) || text[n] != ' ' {
		return n
	}
	for _, unit := range [...]string{" s", " ms", " us", " µs", " ns"} {
		if rest, ok := bytes.CutPrefix(text[n:], []byte(unit)); ok && (len(rest) == 0 || !inWord(rest[0]) && rest[0] != '=') {
			return n + len(unit)
		}
	}
	return n
}

// hexLength returns the length of the first word of text, if that may be hexadecimal with no 0x.
func hexLength(text []byte) (n int) {
	for n < len(text) && (isDigit(text[n]) || isLetter(text[n]) && text[n]|0x20 <= 'f') {
		n++
	}
	if n < 4 || n > 16 || n < len(text) && inWord(text[n]) || !slices.ContainsFunc(text[:n], isDigit) {
		return 0
	}
	return n
}

func isHex(text []byte) bool { return len(text) > 0 && hexLength(text) == len(text) }
