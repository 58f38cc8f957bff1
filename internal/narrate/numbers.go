package narrate

import (
	"strconv"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/text"
)

// longUnits are those whose symbols a sentence would not make clear.
var longUnits = map[string]string{"m": "minute", "h": "hour", "d": "day", "y": "year"}

// length spells the size of d, without its sign.
func length(d time.Duration) string {
	if d.Abs() == time.Hour {
		return "1 hour"
	}
	rounded := text.Rounded(d.Abs())
	unit := strings.TrimLeft(rounded, "0123456789.")
	number := strings.TrimSuffix(rounded, unit)
	if name, long := longUnits[unit]; long {
		unit = name + "s" // Rounded takes none of these for fewer than two
	}
	return strings.TrimSpace(number + " " + unit)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "one " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

var smallOrdinals = [...]string{1: "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"}

// ordinal spells a place in a series, from 1.
func ordinal(n int) string {
	if n < len(smallOrdinals) {
		return smallOrdinals[n]
	}
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = [...]string{1: "st", "nd", "rd"}[last]
	}
	return strconv.Itoa(n) + suffix
}
