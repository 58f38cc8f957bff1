package text

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

// ParseDate reads a date as people type it. One with no zone is in the zone of
// now, and one with a sign is that long after or before now.
func ParseDate(s string, now time.Time) (time.Time, error) {
	wrong := func(what string) (time.Time, error) {
		return time.Time{}, fmt.Errorf("%s %s; write it like 2028-02-29, '2028-02-29 12:00' (local time), 2028-02-29T12:00:00Z, @2147483640, +3y or -90d", Quote(s), what)
	}
	if unixTime.MatchString(s) {
		since, err := time.ParseDuration(s[1:] + "s")
		if err != nil {
			return wrong("is too many seconds from 1970")
		}
		return time.Unix(0, 0).Add(since), nil
	}
	if strings.HasPrefix(s, "+") || strings.HasPrefix(s, "-") {
		ahead, err := ParseDuration(s)
		if err != nil {
			return wrong("is not a duration of up to 292 years")
		}
		return now.Add(ahead), nil
	}
	date, zoned, ok := parseCalendarDate(s)
	if !ok || date.IsZero() {
		return wrong("is not a date")
	}
	if zoned {
		return date, nil
	}
	local, exists := inZone(date, now.Location())
	if !exists {
		return wrong("is skipped by a change of the clocks in the local zone")
	}
	return local, nil
}

var (
	unixTime     = regexp.MustCompile(`^@-?\d+(\.\d+)?$`)
	calendarDate = regexp.MustCompile(`^([\d-]+)(?:[ T](\d+:\d+)(:[\d.]+)?)? ?(Z|UTC|[-+][\d:]+)?$`)
)

// parseCalendarDate takes a date with no zone for UTC.
func parseCalendarDate(s string) (date time.Time, zoned, ok bool) {
	parts := calendarDate.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(s)))
	if parts == nil {
		return time.Time{}, false, false
	}
	day, minute, second, zone := parts[1], cmp.Or(parts[2], "00:00"), cmp.Or(parts[3], ":00"), parts[4]
	whole := day + " " + minute + second + strings.Replace(cmp.Or(zone, "Z"), "UTC", "Z", 1)
	for _, zoneLayout := range []string{"Z07:00", "Z0700", "Z07"} {
		if date, err := time.Parse("2006-1-2 15:04:05"+zoneLayout, whole); err == nil {
			return date, zone != "", true
		}
	}
	return time.Time{}, false, false
}

// inZone returns the time at which a zone's clocks show what a date does in UTC.
func inZone(date time.Time, zone *time.Location) (_ time.Time, exists bool) {
	local, _ := time.ParseInLocation(fullLayout, date.Format(fullLayout), zone) // it was just written so
	return local, local.Format(fullLayout) == date.Format(fullLayout)
}

const fullLayout = time.DateTime + ".999999999"

// LocalZone returns the zone of a C program. That is [time.Local], unless TZ is
// a rule such as "JST-9", which package time takes for UTC.
func LocalZone() *time.Location {
	rule := os.Getenv("TZ")
	if rule == "" || time.Local.String() != "UTC" {
		return time.Local
	}
	return zoneOfRule(rule)
}

// zoneOfRule makes a zone file (RFC 8536) that lists no changes, and ends in the rule.
func zoneOfRule(rule string) *time.Location {
	const counts, utc = "\x00\x00\x00\x01\x00\x00\x00\x04", "\x00\x00\x00\x00\x00\x00UTC\x00"
	block := "TZif2" + strings.Repeat("\x00", 31) + counts + utc
	zone, _ := time.LoadLocationFromTZData(rule, []byte(block+block+"\n"+rule+"\n")) // a bad rule is passed over
	return zone
}
