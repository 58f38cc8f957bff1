// Package text is how tickproof spells durations and shows users' words.
package text

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/tickproof/tickproof/internal/arith"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// ParseDuration reads a Go duration that may start with years of 365 days, and
// with days, as in "49d17h".
func ParseDuration(s string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(s, 64); err == nil && s != "0" && !strings.ContainsAny(s, "nN") {
		return 0, fmt.Errorf("%s has no unit; write %s, or use ns, us, ms, m, h, d or y", Quote(s), Quote(s+"s"))
	}
	d, ok := parseLong(s)
	if !ok {
		return 0, fmt.Errorf(`%s is not a duration of up to 292 years; write it like "1.5ms", "2h30m", "49d" or "3y"`, Quote(s))
	}
	return d, nil
}

var longDuration = regexp.MustCompile(`^([-+]?)(?:([\d.]{1,32})y)?(?:([\d.]{1,32})d)?([\d.][^-+]+)?$`)

func parseLong(s string) (_ time.Duration, ok bool) {
	parts := longDuration.FindStringSubmatch(s)
	if parts == nil || parts[2]+parts[3] == "" {
		d, err := time.ParseDuration(s)
		return d, err == nil
	}
	sign, years, days, rest := parts[1], parts[2], parts[3], parts[4]
	short, err := time.ParseDuration(cmp.Or(rest, "0"))
	if err != nil {
		return 0, false
	}
	exact := big.NewRat(int64(short), 1)
	for unit, digits := range map[time.Duration]string{year: years, day: days} {
		count, ok := new(big.Rat).SetString(cmp.Or(digits, "0"))
		if !ok {
			return 0, false
		}
		exact.Add(exact, count.Mul(count, big.NewRat(int64(unit), 1)))
	}
	if sign == "-" {
		exact.Neg(exact)
	}
	nanos := new(big.Int).Quo(exact.Num(), exact.Denom())
	return time.Duration(nanos.Int64()), nanos.IsInt64()
}

// Duration spells d exactly, in ASCII, as ParseDuration reads it.
func Duration(d time.Duration) string {
	if d != 0 && d%year == 0 {
		return strconv.FormatInt(int64(d/year), 10) + "y"
	}
	var days string
	if d.Abs() >= 2*day {
		days, d = strconv.FormatInt(int64(d/day), 10)+"d", (d % day).Abs()
		if d == 0 {
			return days
		}
	}
	s := strings.Replace(d.String(), "µ", "u", 1)
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return days + s
}

// Rounded spells d to three figures, for tables.
func Rounded(d time.Duration) string {
	if d == 0 {
		return "0"
	}
	units := []struct {
		name string
		size time.Duration
	}{{"y", year}, {"d", day}, {"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}, {"us", time.Microsecond}}
	for i, unit := range units {
		// 90s reads better than 1.5m, and 71.6m than 1.19h.
		if least := unit.size; d.Abs() >= 2*least || i >= 4 && d.Abs() >= least {
			thousandths := time.Duration(arith.MulDiv(uint64(d.Abs()), 1000, uint64(unit.size)))
			precision := time.Duration(10)
			for precision < 1000 && thousandths >= 1000*precision {
				precision *= 10
			}
			number := strconv.FormatFloat(float64(thousandths.Round(precision))/1000, 'f', -1, 64)
			if d < 0 {
				number = "-" + number
			}
			return number + unit.name
		}
	}
	return d.String()
}

// Safe escapes whatever in s a terminal would act on instead of showing.
func Safe(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// Shorten is [Safe], cut to so many characters with "..." as the last three.
func Shorten(s string, most int) string {
	runes := []rune(Safe(s))
	if len(runes) > most {
		runes = append(runes[:most-3], '.', '.', '.')
	}
	return string(runes)
}

// Quote returns the start of s, escaped and in quotes, for a message.
func Quote[T string | []byte](s T) string {
	const most = 60
	if utf8.RuneCount([]byte(s)) > most {
		return fmt.Sprintf("%.*q...", most, s)
	}
	return fmt.Sprintf("%q", s)
}

// Suggest words the mend for a name that is none of the known ones.
func Suggest(name string, known []string) string {
	name = strings.ToLower(fmt.Sprintf("%.60s", name))
	nearest, least := "", len(name)/4+2
	for _, k := range known {
		distance := levenshtein.ComputeDistance(name, k)
		if len(name) > 3 && strings.Contains(k, name) {
			distance = min(distance, 2)
		}
		if distance < least {
			nearest, least = k, distance
		}
	}
	if nearest == "" {
		return "choose from " + strings.Join(known, ", ")
	}
	return "did you mean " + Quote(nearest) + "?"
}
