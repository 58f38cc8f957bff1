package trace

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"

	"github.com/tickproof/tickproof/internal/arith"
)

// These finish a sentence that begins with the value.
var (
	errNotWhole = errors.New("is not a whole number; write it in decimal, or in hexadecimal after 0x")
	errRounded  = errors.New("has been rounded by a spreadsheet, and its last digits are lost; use the file as it was first written")
	errGrouping = errors.New("may be a fraction or have a thousands separator; write plain digits")
	errRange    = errors.New("does not fit in 64 bits; check that two values have not run together")
)

var (
	exponentPattern = regexp.MustCompile(`^(\d(?:[.,](\d+))?)[eE]\+(\d+)$`)
	// A rounded value whose decimal comma was taken for a separator.
	splitRoundedPattern = regexp.MustCompile(`\b\d,\d+[eE]\+\d+`)
	ambiguousPattern    = regexp.MustCompile(`^\d{1,3}[.,]\d{3}$`)
	// The ways in which a spreadsheet dresses a whole number: the digits are the first group.
	dressedPatterns = []*regexp.Regexp{
		regexp.MustCompile(`^(\d+)[.,]0+$`),
		regexp.MustCompile(`^(\d{1,3}(?:,\d{3})+)(?:\.0+)?$`),
		regexp.MustCompile(`^(\d{1,3}(?:\.\d{3})+)(?:,0+)?$`),
		regexp.MustCompile(`^(\d{1,3}(?:[ '’\x{a0}\x{202f}]\d{3})+)(?:[.,]0+)?$`),
		regexp.MustCompile(`^'(\d+)$`),
		regexp.MustCompile(`^="+(\d+)"+$`),
	}
)

// A number is a cell's value, before the width of its clock is known.
type number struct {
	magnitude uint64
	negative  bool
}

func parseNumber(text []byte) (n number, err error) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.negative, text = text[0] == '-', text[1:]
	}
	digits, base := text, 10
	if len(text) > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X') {
		digits, base = text[2:], 16
	}
	n.magnitude, err = strconv.ParseUint(string(digits), base, 64)
	if errors.Is(err, strconv.ErrRange) {
		return n, errRange
	}
	if err != nil {
		n.magnitude, err = parseDressed(text)
	}
	return n, err
}

func parseDressed(text []byte) (uint64, error) {
	if match := exponentPattern.FindSubmatch(text); match != nil {
		switch exponent, _ := strconv.Atoi(string(match[3])); { // saturates
		case exponent > len(match[2]):
			return 0, errRounded
		case exponent == len(match[2]):
			return parseDigits(match[1]) // every digit is still there
		}
	}
	if ambiguousPattern.Match(text) {
		return 0, errGrouping
	}
	for _, pattern := range dressedPatterns {
		if match := pattern.FindSubmatch(text); match != nil {
			return parseDigits(match[1])
		}
	}
	return 0, errNotWhole
}

// parseDigits reads the digits of text as one number, whatever stands between them.
func parseDigits(text []byte) (uint64, error) {
	digits := bytes.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	value, err := strconv.ParseUint(string(bytes.Join(digits, nil)), 10, 64)
	if err != nil {
		return 0, errRange
	}
	return value, nil
}

// fit returns n as the value of a clock, taking a negative n as two's complement.
func (n number) fit(bits int) (value uint64, ok bool) {
	mask := arith.Mask(bits)
	if n.negative {
		return -n.magnitude & mask, n.magnitude <= mask/2+1
	}
	return n.magnitude, n.magnitude <= mask
}
