package calendar_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/calendar"
)

func datesIn(t *testing.T, name string) map[string]string {
	t.Helper()
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	now := time.Date(2027, time.June, 10, 9, 0, 0, 0, time.UTC)
	dates := map[string]string{}
	for _, d := range calendar.Dates(now, zone) {
		assert.True(t, d.At.After(now) || d.At.Year() == 1970, d.What)
		dates[d.What] = d.At.Format("2006-01-02 15:04:05")
	}
	return dates
}

func TestDates(t *testing.T) {
	assert.Subset(t, datesIn(t, "UTC"), map[string]string{
		"the end of a month":                                                "2028-02-01 00:00:00",
		"29 February, the leap day":                                         "2028-02-29 12:00:00",
		"day 366 of a leap year":                                            "2028-12-31 12:00:00",
		"a day in December whose week belongs to the next year":             "2029-12-31 12:00:00",
		"a day in January whose week belongs to the year before":            "2028-01-01 12:00:00",
		"the start of summer time in the EU":                                "2028-03-26 01:00:00",
		"the end of summer time in the EU":                                  "2027-10-31 01:00:00",
		"the start of summer time in the eastern US":                        "2028-03-12 07:00:00",
		"the end of summer time in the eastern US":                          "2027-11-07 06:00:00",
		"the moment when seconds since 1970 outgrow a signed 32-bit number": "2038-01-19 03:14:08",
	})
	assert.Subset(t, datesIn(t, "Europe/Berlin"), map[string]string{
		"the end of a year":                                     "2027-12-31 23:00:00",
		"the end of a year in UTC":                              "2028-01-01 00:00:00",
		"the moment when the local clocks go back":              "2027-10-31 01:00:00",
		"the start of a day of over 24 hours in the local zone": "2027-10-30 22:00:00",
		"the end of a day of over 24 hours in the local zone":   "2027-10-31 23:00:00",
	})
	assert.Subset(t, datesIn(t, "Australia/Lord_Howe"), map[string]string{"the moment when the local clocks go forward": "2027-10-02 15:30:00"})
	// Its clocks go back at midnight, so the long day is the one that has just ended.
	assert.Subset(t, datesIn(t, "America/Santiago"), map[string]string{"the start of a day of over 24 hours in the local zone": "2028-04-01 03:00:00"})
	assert.NotContains(t, datesIn(t, "Asia/Tokyo"), "the moment when the local clocks go back")
}
