package scenario_test

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

func inDirWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

func TestWhatANameMeans(t *testing.T) {
	const stall = "[[fault]]\nkind = 'stall'\n"
	inDirWith(t, map[string]string{"mine.toml": stall, "slew": stall, "app.log": "12:00:00 started\n"})
	for name, want := range map[string][2]string{
		"mine.toml": {"mine", "stall"}, "slew": {"slew", "stall"}, "q274323": {"q274323", "leap"},
		"suspend": {"suspend", "suspend"}, "reset": {"reset", "reset"}, "leap  by=1y": {"leap by=1y", "leap"},
	} {
		s, err := scenario.Load(name)
		require.NoError(t, err)
		require.Equal(t, want, [2]string{s.Name, s.Faults[0].Kind()})
	}
	for name, want := range map[string]string{
		"runs/seed=1.toml": "there is no file", "a=b.toml": "there is no file", "q27432": `did you mean "q274323"?`,
	} {
		_, err := scenario.Load(name)
		require.ErrorContains(t, err, want)
	}
	_, err := scenario.Load("app.log")
	require.ErrorIs(t, err, scenario.ErrOtherFile)
}

func TestOnlyATimerIsHeldToTheReads(t *testing.T) {
	const leap = "\n[[fault]]\nkind = 'leap'\nat = '1m'\nby = '1s'\n"
	for file, want := range map[string]string{
		"[reads]\nfor = '15s'" + leap:                 "s.toml:5: fault 1 (leap): at is 1m, but the reads end at 15s",
		"[reads]\nfor = '1y'" + leap:                  "s.toml:2: reads: for comes to more than the limit",
		"[reads]\nfor = '1h'" + leap + "on = 'n1'":    `s.toml:7: fault 1 (leap): on is "n1", but only programs`,
		"[[fault]]\nkind = 'leap'\nby = '1ns'" + leap: "s.toml:3: fault 1 (leap): by is 1ns, which would not move the counter",
	} {
		inDirWith(t, map[string]string{"s.toml": file})
		_, err := scenario.Load("s.toml")
		require.NoError(t, err)
		_, err = scenario.Load("s.toml", scenario.Scenario.Validate)
		require.ErrorContains(t, err, want)
	}
	inDirWith(t, map[string]string{"s.toml": "[[fault]]\nkind = 'slew'\nppm = 0\non = 'n1'"})
	_, err := scenario.Load("s.toml")
	require.ErrorContains(t, err, "s.toml:3: fault 1 (slew): ppm is 0")
}

func TestTheFirstToSetTheDateOrTheUptimeDecides(t *testing.T) {
	date := time.Unix(1<<31, 0)
	require.Equal(t,
		scenario.Scenario{Machine: source.Machine{Date: date, Uptime: sec}, Faults: []faults.Fault{faults.Reset{}, faults.Stall{}}},
		scenario.Merge(
			scenario.Scenario{Machine: source.Machine{Uptime: sec, Frequency: 1000}, Faults: []faults.Fault{faults.Reset{}}},
			scenario.Scenario{Machine: source.Machine{Uptime: time.Hour, Date: date}, Reads: scenario.Reads{For: sec}},
			scenario.Scenario{Machine: source.Machine{Date: time.Unix(0, 0)}, Faults: []faults.Fault{faults.Stall{}}},
		))
}

func TestTheNameOfAMachineIsWrittenBack(t *testing.T) {
	for _, name := range []string{"n1", "007", "true"} {
		s := scenario.Scenario{Faults: []faults.Fault{faults.Slew{PPM: 500, On: name}}}
		back, err := scenario.Parse(bytes.NewReader(s.Marshal()), "s.toml")
		require.NoError(t, err)
		require.Equal(t, s, back)

		line := scenario.Describe(s.Faults[0])
		require.Equal(t, "slew ppm=500 on="+name, line)
		back, err = scenario.ParseLine(line)
		require.NoError(t, err)
		require.Equal(t, s.Faults, back.Faults)
	}
}
