package scenario_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
)

func TestEveryFaultSurvivesItsLine(t *testing.T) {
	for seed := range uint64(300) {
		for _, f := range (scenario.Choice{}).Without().Random(seed).Faults {
			line := scenario.Describe(f)
			s, err := scenario.ParseLine(line)
			require.NoError(t, err)
			require.Equal(t, []faults.Fault{f}, s.Faults, line)
		}
	}
}

func TestALineMayBeMeantForAFinerMachine(t *testing.T) {
	s, err := scenario.ParseLine("leap clock=tick at=1s by=30us")
	require.NoError(t, err)
	require.ErrorContains(t, s.Validate(), "would not move the tick")
	s.Machine.TickPeriod = 1
	require.NoError(t, s.Validate())
}

func TestLinesAsPeopleTypeThem(t *testing.T) {
	want := []faults.Fault{faults.Leap{Clock: faults.Wall, At: 30 * 24 * time.Hour, By: -time.Second}}
	for _, line := range []string{"leap clock=wall at=30d by=-1s", ` leap  by = "-1s"	at='30d' clock=wall` + "\n"} {
		s, err := scenario.Load(line)
		require.NoError(t, err)
		require.Equal(t, want, s.Faults)
	}
}

func TestMistakesInALineAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"lep by=1s":           `unknown kind "lep"; did you mean "leap"?`,
		"by=1s":               "does not start with a kind",
		"leap by=1":           `"1" has no unit`,
		"leap by=1s at":       `"at" is not of the form key=value`,
		"leap by=1s by=2s":    `"by" is given twice`,
		"leap by=1s clok=all": `did you mean "clock"?`,
		"leap at=1s":          "would not move the counter",
		"reset on=../n1":      "is no name for a machine",
		`reset on=""`:         "on is empty",
		"drift ppm=1.5":       "must be a whole number",
	} {
		_, err := scenario.ParseLine(line)
		require.ErrorContains(t, err, want)
	}
}

func TestADateIsUTCUnlessItHasAZone(t *testing.T) {
	for _, date := range []string{`2016-12-31T00:00:00Z`, `2016-12-31`, `"2016-12-31 01:00:00+01:00"`, `2016-12-31 00:00:00`} {
		s, err := scenario.Parse(strings.NewReader("machine.date = "+date), "f")
		require.NoError(t, err)
		require.Contains(t, string(s.Marshal()), "date = 2016-12-31T00:00:00Z\n")
	}
	for date, want := range map[string]string{`"tomorrow"`: "f:1: date: ", `2300-01-01`: "f:1: machine: the date is in the year 2300"} {
		_, err := scenario.Parse(strings.NewReader("machine.date = "+date), "f")
		require.ErrorContains(t, err, want)
	}
}

func TestALongStoryIsReadBack(t *testing.T) {
	for _, word := range []string{"word ", " ", `"`, "\\", "\u202e", "é\n"} {
		s := scenario.Scenario{Story: strings.Repeat(word, 70_000)}
		back, err := scenario.Parse(bytes.NewReader(s.Marshal()), "f")
		require.NoError(t, err)
		require.Equal(t, s, back)
	}
}
