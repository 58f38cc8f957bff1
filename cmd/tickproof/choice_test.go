package main

import (
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

// machineOf returns the machine that some flags ask for, and the flags that repeat them.
func machineOf(args ...string) (m source.Machine, again []string, err error) {
	var flags choiceFlags
	cmd := &cobra.Command{}
	flags.register(cmd)
	flags.registerDate(cmd)
	if err := cmd.ParseFlags(args); err != nil {
		return m, nil, err
	}
	choice, err := flags.parse()
	return choice.Apply(scenario.Scenario{}).Machine, givenFlags(cmd), err
}

func TestDateIsShortForTheMachinesDate(t *testing.T) {
	m, again, err := machineOf("--date", "@4294967296", "--machine", "uptime=1y")
	require.NoError(t, err)
	require.Equal(t, source.Machine{Date: time.Unix(1<<32, 0).UTC(), Uptime: 365 * 24 * time.Hour}, m)
	require.Subset(t, again, []string{"--date", "2106-02-07T06:28:16Z"})
}

func TestARelativeDateIsRepeatedAsItWasResolved(t *testing.T) {
	m, again, err := machineOf("--date", "-90d")
	require.NoError(t, err)
	require.WithinDuration(t, time.Now().Add(-90*24*time.Hour), m.Date, time.Hour)
	require.Equal(t, []string{"--date", m.Date.Format(time.RFC3339)}, again)
}

func TestMistakesInTheDateNameTheirFlag(t *testing.T) {
	for want, args := range map[string][]string{
		"--date and --machine both set the date":           {"--date", "+1y", "--machine", "date=2030-01-01"},
		`"--date" flag: "soon" is not a date; write it`:    {"--date", "soon"},
		"--date: machine: the date is in the year 2300":    {"--date", "2300-06-01"},
		`--machine: "uptime=1": uptime: "1" has no unit; `: {"--date", "+1y", "--machine", "uptime=1"},
	} {
		_, _, err := machineOf(args...)
		require.ErrorContains(t, err, want)
	}
}
