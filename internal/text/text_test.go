package text

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/tickproof/tickproof/internal/seeded"
)

func TestDurationsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]time.Duration{1, time.Second, time.Minute, time.Hour, day, year}).Draw(t, "unit")
		d := time.Duration(rapid.Int64().Draw(t, "d")) * unit
		back, err := ParseDuration(Duration(d))
		require.NoError(t, err)
		require.Equal(t, d, back)
	})
}

func TestParseDuration(t *testing.T) {
	for s, want := range map[string]time.Duration{
		"0": 0, "49.7d": 4294080 * time.Second, "-1d12h": -36 * time.Hour, "+2d": 2 * day, "15µs": 15000,
		"3y": 1095 * day, "-1y1d1h": -366*day - time.Hour, ".2y": 73 * day, "1y5s": year + 5*time.Second,
	} {
		got, err := ParseDuration(s)
		require.NoError(t, err, s)
		require.Equal(t, want, got, s)
	}
	for _, s := range []string{"5", "-1.5", "1e3"} {
		_, err := ParseDuration(s)
		require.ErrorContains(t, err, "has no unit", s)
	}
	for _, s := range []string{"", "d", "1d5", "1d-5h", "--1d", "1e9d", "1/2d", "200000d", "1h2d", "1d1y", "293y", "y", "1y0", "1.2.y", "5 s", "NaN"} {
		_, err := ParseDuration(s)
		require.ErrorContains(t, err, "is not a duration", s)
	}
}

func TestWholeYearsAreSpeltSo(t *testing.T) {
	require.Equal(t, "-100y", Duration(-100*year))
	require.Equal(t, "400d", Duration(400*day))
}

func TestCheckName(t *testing.T) {
	for _, name := range []string{"n1", "1", "db-0.eu_west"} {
		require.NoError(t, CheckName(name))
	}
	for _, name := range []string{"", ".", "..", "a/b", `a\b`, "-n", "a b", "a\n", "é", "a=b", strings.Repeat("a", 33)} {
		require.ErrorContains(t, CheckName(name), "is no name for a machine")
	}
}

func TestRounded(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0", 999: "999ns", 1258: "1.26us", -58056000: "-58.1ms", 4687000000: "4.69s", 90 * time.Second: "90s",
		4294967296000: "71.6m", 287 * time.Hour: "12d", math.MinInt64: "-292y",
	} {
		require.Equal(t, want, Rounded(d))
	}
}

func TestSafe(t *testing.T) {
	require.Equal(t, `é \x1b[2J\n\u202e`, Safe("é \x1b[2J\n\u202e"))
}

func TestShorten(t *testing.T) {
	for s, want := range map[string]string{"éééééé": "éééééé", "ééééééé": "ééé...", "abcde\n": "abc..."} {
		require.Equal(t, want, Shorten(s, 6))
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"tick_period", "frequency"}
	require.Equal(t, `did you mean "frequency"?`, Suggest("Frequncy", known))
	require.Equal(t, `did you mean "tick_period"?`, Suggest("period", known))
	require.Equal(t, "choose from tick_period, frequency", Suggest("x", known))
}
