package text

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
)

func nowIn(t *testing.T, name string) time.Time {
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	return time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC).In(zone)
}

func TestParseDate(t *testing.T) {
	for s, want := range map[string]string{
		"2028-02-29":                "2028-02-28T23:00:00Z",
		"2028-2-9":                  "2028-02-08T23:00:00Z",
		"2028-02-29 12:00":          "2028-02-29T11:00:00Z",
		"2028-07-01T9:00:01.5":      "2028-07-01T07:00:01.5Z",
		"2028-02-29T12:00:00Z":      "2028-02-29T12:00:00Z",
		"2028-02-29 12:00 utc":      "2028-02-29T12:00:00Z",
		"2028-02-29 UTC":            "2028-02-29T00:00:00Z",
		"2028-02-29 12:00:00 -0530": "2028-02-29T17:30:00Z",
		"2028-02-29T12:00+09:00":    "2028-02-29T03:00:00Z",
		"2027-10-31 02:30":          "2027-10-31T01:30:00Z", // comes twice; this is the one that GNU date takes
		"@2147483640":               "2038-01-19T03:14:00Z",
		"@4294967296.25":            "2106-02-07T06:28:16.25Z",
		"@0":                        "1970-01-01T00:00:00Z",
		"+3y":                       "2029-12-31T00:00:00Z",
		"-90d":                      "2026-10-03T00:00:00Z",
	} {
		got, err := ParseDate(s, nowIn(t, "Europe/Berlin"))
		require.NoError(t, err, s)
		require.Equal(t, want, got.UTC().Format(time.RFC3339Nano), s)
	}
}

func TestABadDateShowsTheGoodForms(t *testing.T) {
	for s, want := range map[string]string{
		"": "is not a date", "tomorrow": "is not a date", "2027-02-29": "is not a date", "02/29/2028": "is not a date",
		"2147483640": "is not a date", "3y": "is not a date", "@1h": "is not a date", "0001-01-01": "is not a date",
		"+3": "is not a duration", "@2147483640000": "too many seconds", "2027-03-28 02:30": "is skipped",
	} {
		_, err := ParseDate(s, nowIn(t, "Europe/Berlin"))
		require.ErrorContains(t, err, want, s)
		require.ErrorContains(t, err, "write it like 2028-02-29, ", s)
	}
}

func TestAZoneThatIsARule(t *testing.T) {
	for rule, want := range map[string]string{"JST-9": "21:00 JST", "CET-1CEST,M3.5.0,M10.5.0/3": "14:00 CEST", "no rule": "12:00 UTC"} {
		noon := time.Date(2028, time.July, 1, 12, 0, 0, 0, time.UTC)
		require.Equal(t, want, noon.In(zoneOfRule(rule)).Format("15:04 MST"))
	}
}
