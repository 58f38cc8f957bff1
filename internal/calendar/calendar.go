// Package calendar lists the dates and uptimes that every healthy machine meets,
// and at which programs have been known to break.
package calendar

import (
	"slices"
	"sort"
	"time"
)

const day = 24 * time.Hour

// A Date is a special day, or an edge: an instant that is worth trying from just
// before, from just after, and across.
type Date struct {
	At   time.Time
	Edge bool
	What string // completes "that is", or for an edge "that is just before"
}

// Dates returns the first of each special date after now, and 1970.
func Dates(now time.Time, zone *time.Location) []Date {
	now = now.In(zone)
	midnight := func(is func(time.Time) bool) time.Time { return firstDay(now, is) }
	weekYear := func(t time.Time) int { year, _ := t.ISOWeek(); return year }

	var dates []Date
	edge := func(at time.Time, what string) {
		if !slices.ContainsFunc(dates, func(d Date) bool { return d.Edge && d.At.Equal(at) }) {
			dates = append(dates, Date{at.UTC(), true, what})
		}
	}
	on := func(at time.Time, what string) { dates = append(dates, Date{at.UTC(), false, what}) }
	// Noon in UTC is on the same day in nearly every zone.
	wholeDay := func(start time.Time, what string) {
		on(time.Date(start.Year(), start.Month(), start.Day(), 12, 0, 0, 0, time.UTC), what)
		edge(start, "the start of "+what)
	}

	edge(midnight(func(t time.Time) bool { return t.Day() == 15 }), "the end of a day")
	edge(midnight(func(t time.Time) bool { return t.YearDay() == 32 }), "the end of a month")
	newYear := midnight(func(t time.Time) bool { return t.YearDay() == 1 })
	edge(newYear, "the end of a year")
	edge(time.Date(newYear.Year(), time.January, 1, 0, 0, 0, 0, time.UTC), "the end of a year in UTC")
	wholeDay(midnight(func(t time.Time) bool { return weekYear(t) > t.Year() }), "a day in December whose week belongs to the next year")
	wholeDay(midnight(func(t time.Time) bool { return weekYear(t) < t.Year() }), "a day in January whose week belongs to the year before")
	wholeDay(midnight(func(t time.Time) bool { return t.Month() == time.February && t.Day() == 29 }), "29 February, the leap day")
	wholeDay(midnight(func(t time.Time) bool { return t.YearDay() == 366 }), "day 366 of a leap year")

	for _, change := range changesOfOffset(now) {
		start := startOfDay(change.Year(), change.Month(), change.Day(), zone)
		what, verb := "a day of under 24 hours in the local zone", "forward"
		if offset(change) < offset(change.Add(-time.Second)) {
			what, verb = "a day of over 24 hours in the local zone", "back"
		}
		on(start.Add(12*time.Hour), what+", on which the clocks go "+verb)
		edge(change, "the moment when the local clocks go "+verb)
		edge(start, "the start of "+what)
		edge(startOfDay(change.Year(), change.Month(), change.Day()+1, zone), "the end of "+what)
	}
	// The rules of the US date from 2007.
	from := slices.MaxFunc([]time.Time{now.UTC(), time.Date(2007, time.January, 1, 0, 0, 0, 0, time.UTC)}, time.Time.Compare)
	sunday := func(month time.Month, earliest int, hour time.Duration) time.Time {
		return firstDay(from, func(t time.Time) bool {
			return t.Month() == month && t.Day() >= earliest && t.Day() < earliest+7 && t.Weekday() == time.Sunday
		}).Add(hour * time.Hour)
	}
	edge(sunday(time.March, 25, 1), "the start of summer time in the EU")
	edge(sunday(time.October, 25, 1), "the end of summer time in the EU")
	edge(sunday(time.March, 8, 7), "the start of summer time in the eastern US")
	edge(sunday(time.November, 1, 6), "the end of summer time in the eastern US")

	edge(time.Unix(1<<31, 0), "the moment when seconds since 1970 outgrow a signed 32-bit number")
	edge(time.Unix(1<<32, 0), "the moment when seconds since 1970 outgrow an unsigned 32-bit number")
	on(now.AddDate(1, 0, 0).Truncate(time.Second), "one year on")
	on(now.AddDate(5, 0, 0).Truncate(time.Second), "five years on")
	on(now.AddDate(20, 0, 0).Truncate(time.Second), "twenty years on")
	on(time.Unix(10, 0), "where a machine with no battery starts")
	return dates
}

// firstDay returns the start of the first such day after today, in now's zone.
func firstDay(now time.Time, is func(time.Time) bool) time.Time {
	year, month, today := now.Date()
	for n := 1; ; n++ {
		if is(time.Date(year, month, today+n, 12, 0, 0, 0, time.UTC)) {
			return startOfDay(year, month, today+n, now.Location())
		}
	}
}

// startOfDay allows for a zone whose clocks skip midnight.
func startOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Hour() == 23 {
		return start.Add(time.Hour)
	}
	return start
}

// changesOfOffset returns those of now's zone, in the year from the day after tomorrow.
func changesOfOffset(now time.Time) (changes []time.Time) {
	start := now.Truncate(day).Add(2 * day)
	for t := start; t.Sub(start) < 372*day && len(changes) < 2; t = t.Add(day) {
		after := func(seconds int) time.Time { return t.Add(time.Duration(seconds) * time.Second) }
		if offset(t.Add(day)) != offset(t) {
			changes = append(changes, after(sort.Search(24*60*60, func(s int) bool { return offset(after(s)) != offset(t) })))
		}
	}
	return changes
}

func offset(t time.Time) int {
	_, seconds := t.Zone()
	return seconds
}

// An Uptime is to the counter what a [Date] is to the wall clock.
type Uptime struct {
	At   time.Duration
	Edge bool
	What string
}

// Uptimes returns the special uptimes.
func Uptimes() []Uptime {
	const ms = time.Millisecond
	return []Uptime{
		{3 * time.Second, false, "just after it has booted"},
		{1 << 31 * ms, true, "the uptime at which milliseconds outgrow a signed 32-bit number"},
		{1 << 32 * ms, true, "the uptime at which milliseconds outgrow an unsigned 32-bit number"},
		{1 << 31 * 10 * ms, true, "the uptime at which hundredths of a second outgrow a signed 32-bit number"},
		{1 << 32 * 10 * ms, true, "the uptime at which hundredths of a second outgrow an unsigned 32-bit number"},
	}
}
