package logformat

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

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
