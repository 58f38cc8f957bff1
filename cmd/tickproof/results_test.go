package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

// execute runs a command line in this process, so that it works on every target.
func execute(t *testing.T, line string) (output string, status int) {
	args, err := shellquote.Split(strings.TrimPrefix(line, "tickproof "))
	require.NoError(t, err)
	var printed strings.Builder
	out := &printer{Writer: bufio.NewWriter(&printed)}
	root := newRoot(out)
	root.SetArgs(args)
	status = exitOf(root.ExecuteC()).status
	require.NoError(t, out.Flush())
	return printed.String(), status
}

func decode[T document](t *testing.T, line string) (doc T) {
	output, _ := execute(t, line+" --json")
	require.NoError(t, json.Unmarshal([]byte(output), &doc), line)
	return doc
}

// writeLog writes a trace of a 1 MHz counter with a row every 10 ms.
func writeLog(t *testing.T, name, head string, rows int, counter func(row int) int) {
	log := []string{head + "counter,tick"}
	for row := range rows {
		log = append(log, fmt.Sprintf("%d,%d", counter(row), 10*row))
	}
	require.NoError(t, os.WriteFile(name, []byte(strings.Join(log, "\n")+"\n"), 0o600))
}

func words(s string) string { return strings.Join(strings.Fields(s), " ") }

var markup = regexp.MustCompile(`(?s)<script.*</script>|<style>.*</style>|<[^>]*>`)

func TestTextJSONAndPageSayTheSame(t *testing.T) {
	t.Chdir(t.TempDir())
	writeLog(t, "healthy.csv", "", 100, func(row int) int { return row * 10_000 })
	writeLog(t, "injected.csv", "# tickproof trace format 1\n# injected=mine\n", 100, func(row int) int { return row*10_000 + row/50*5_000_000 })
	writeLog(t, "narrow.csv", "", 100, func(row int) int { return (1<<24 - 500_000 + row*10_000) % (1 << 24) })
	writeLog(t, "many.csv", "", 75_025, func(row int) int { return row*10_000 + (row+25)/50*500_000 })

	for line, want := range map[string]string{
		"replay healthy.csv --frequency 1000000":                  "shows nothing wrong",
		"replay injected.csv --frequency 1000000":                 "The faults of mine were injected",
		"replay narrow.csv --frequency 1000000":                   "--counter-bits 24",
		"replay many.csv --frequency 1000000":                     "The last 500 faults had to be left out",
		"verify crawl --timer naive --properties recovers":        "none applied in full",
		"verify q274323 --timer clamp":                            "--faults honest",
		"hunt --timer clamp --properties bounded --runs 100":      "--faults honest",
		"hunt --timer tickproof --properties monotonic --runs 10": "in 10 scenarios",
		"replay idle-stall --timer tickproof-fast":                "but was excused",
	} {
		printed, status := execute(t, line+" --html page.html")
		page, err := os.ReadFile("page.html")
		require.NoError(t, err, line)
		shown := words(html.UnescapeString(markup.ReplaceAllString(string(page), " ")))
		assert.Contains(t, shown, want, line)

		var doc struct {
			resultJSON
			Replay   string
			Scenario string `json:"scenario_toml"`
		}
		output, _ := execute(t, line+" --json")
		require.NoError(t, json.Unmarshal([]byte(output), &doc), line)
		assert.Contains(t, output, want, line)
		assert.Equal(t, status == 0, doc.OK, line)
		for _, s := range doc.Summary {
			assert.Contains(t, words(printed), words(s.Text), line)
			assert.Contains(t, shown, words(s.Text), line)
		}
		for _, s := range append(doc.Warnings, doc.Replay, doc.Scenario) {
			assert.Contains(t, shown, words(s), line)
		}
	}
}

func TestPrintedCommandsRepeatAFinding(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range []string{
		"hunt --timer ogre --runs 100",
		"hunt --timer clamp --runs 100 --properties bounded,live --bound 3s -o 'a b;$c.toml'",
		"hunt --timer ogre --runs 1000 --faults honest --machine 'uptime=49d call_cost=25ns'",
		"hunt --timer naive --runs 100 --seed 4 -o -dash",
	} {
		found := decode[huntJSON](t, line)
		require.NotEmpty(t, found.Property, line)
		again := decode[replayJSON](t, found.Replay)
		assert.Equal(t, found.Scenario, again.Scenario, line)
		assert.Contains(t, brokenIn(again.Runs[0]), found.Failure, line)
	}
	for _, line := range []string{
		"verify q274323",
		"verify 'migrate at=1s every=240ms offsets=[0s, -59ms]' --timer naive",
		"verify q274323 --timer naive --faults leap --machine 'tick_period=1ms frequency=1000'",
		"verify q274323 --timer ogre,clamp --timer naive --bound 1ms --properties bounded",
	} {
		runs := decode[verifyJSON](t, line).Runs
		again := decode[replayJSON](t, runs[0].Replay).Runs
		require.Len(t, again, len(runs), line)
		for i, run := range runs {
			assert.Equal(t, run.Properties, again[i].Properties, line)
		}
	}
}

// brokenIn words a run's broken properties as a hunt does.
func brokenIn(run runJSON) (failures []string) {
	for _, p := range run.Properties {
		if p.Reading != nil {
			v := verify.Violation{Result: verify.Result{Property: p.Property, Detail: p.Detail, Reading: verify.Reading(*p.Reading)}}
			failures = append(failures, v.Error())
		}
	}
	return failures
}

func TestRunsKeepOnlyWhatIsAskedFor(t *testing.T) {
	timers, err := new(timerFlags).choose(t.Context())
	require.NoError(t, err)
	input := replay.Input{Scenario: scenario.Scenario{Reads: scenario.Reads{For: 1e7}}}
	for _, keep := range []detail{{}, {timelines: true}, {curves: true}} {
		c := runAll(t.Context(), input, timers, keep)
		assert.Equal(t, keep, detail{c.Runs[0].Timeline != nil, c.Runs[0].Curve != nil})
		assert.Equal(t, keep.curves, c.Clocks.Counter != nil)
	}
}

func TestWhatReplaySavesItReads(t *testing.T) {
	t.Chdir(t.TempDir())
	story := strings.Repeat("One of many lines, which are too long for a file to hold as one.\n", 2000)
	require.NoError(t, os.WriteFile("long.toml", []byte("story = '''"+story+"'''\n[reads]\nfor = '5ms'\n"), 0o600))
	first := decode[replayJSON](t, "replay long.toml -o saved.toml")
	assert.Greater(t, len(first.Scenario), len(story))
	assert.True(t, first.Scenario == decode[replayJSON](t, "replay saved.toml").Scenario)
}

func TestAnInterruptionIsTold(t *testing.T) {
	timers, err := new(timerFlags).choose(t.Context())
	require.NoError(t, err)
	hunt := timerHunt{timer: timers[0], found: verify.Finding{Runs: 5}, interrupted: true}.result()
	assert.Contains(t, hunt.Summary, report.Statement{Kind: report.Remark, Text: "The hunt was interrupted."})

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, "it was interrupted", runAll(ctx, replay.Input{}, timers, detail{}).Runs[0].NoVerdict)
}

func TestAShellReadsBackAPrintedCommand(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("this needs bash")
	}
	args := []string{"two\nlines", "#1", "# it's", "~", "", "$HOME;*", "\u202e'\\n\x1b7", "\xff\t", "é {a,b}"}
	line := commandLine(append([]string{"printf", "%s|"}, args...)...)
	assert.Equal(t, line, text.Safe(line))
	output, err := exec.CommandContext(t.Context(), bash, "-c", line).Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(args, "|")+"|", string(output))
}
