package overlay

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOurFlagsAreTakenFromGoTestsArguments(t *testing.T) {
	for line, want := range map[string]arguments{
		"-race ./...":                       {rest: []string{"-race", "./..."}},
		"-C dir . --overlay=o.json -run X":  {"dir", "o.json", []string{".", "-run", "X"}},
		"-overlay a -overlay b":             {overlay: "b"},
		"-overlay=a . -args -overlay=their": {"", "a", []string{".", "-args", "-overlay=their"}},
	} {
		got, err := parse(strings.Fields(line))
		require.NoError(t, err)
		require.Equal(t, want, got, line)
	}
	_, err := parse([]string{".", "-overlay"})
	require.EqualError(t, err, "-overlay needs a value")

	require.Equal(t, `c:\my files\o.json`, overlayIn(`-mod=mod '-overlay=c:\my files\o.json'`))
	require.Empty(t, overlayIn("-mod=mod"))
}

func TestSomeArgumentsRunNoTest(t *testing.T) {
	for line, want := range map[string]bool{
		"": true, "-race -count=1 ./...": true, "-c=false": true, ". -args -c": true,
		"-c -o x.test": false, "-list=. ./...": false, "./... -n": false,
	} {
		require.Equal(t, want, RunsTests(strings.Fields(line)), line)
	}
}

func installed(t *testing.T) toolchain {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("this runs the go command")
	}
	found, err := findToolchain(".")
	require.NoError(t, err)
	return found
}

func read(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(data)
}

// withTheirs runs addPatch on an overlay in which the user has replaced time.go.
func withTheirs(t *testing.T, edit func(string) string) (timeGo string, merged overlay, err error) {
	tc, dir := installed(t), t.TempDir()
	timeGo = filepath.Join(tc.GOROOT, "src", "time", "time.go")
	theirs, err := json.Marshal(overlay{map[string]string{timeGo: "theirs.go", "deleted.go": ""}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "o.json"), theirs, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "theirs.go"), []byte(edit(read(t, timeGo))), 0o600))

	o, err := load(dir, "o.json")
	require.NoError(t, err)
	require.Contains(t, o.Replace, filepath.Join(dir, "deleted.go"))
	file, err := o.addPatch(tc, t.TempDir())
	if err == nil {
		require.NoError(t, json.Unmarshal([]byte(read(t, file)), &merged))
	}
	return timeGo, merged, err
}

func TestThePatchGoesOnTopOfTheUsersOverlay(t *testing.T) {
	timeGo, merged, err := withTheirs(t, func(source string) string { return source + "// theirs" })
	require.NoError(t, err)
	require.Len(t, merged.Replace, len(landmarks)+3, "with our two files, and their deletion")
	patched := read(t, merged.Replace[timeGo])
	require.Contains(t, patched, "tickproofNow()")
	require.True(t, strings.HasSuffix(patched, "// theirs"))
	for original, file := range merged.Replace {
		if _, err := os.Stat(original); err == nil {
			require.Equal(t, strings.Count(read(t, original), "\n"), strings.Count(read(t, file), "\n"), "lines keep their numbers")
		}
		if file != "" {
			_, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
			require.NoError(t, err)
		}
	}
}

func TestUnexpectedSourceIsRefused(t *testing.T) {
	_, _, err := withTheirs(t, func(source string) string { return strings.Replace(source, "&& !runtimeIsBubbled()", "", 1) })
	require.ErrorContains(t, err, "is not as expected, so no test was run: time/time.go should have 2 of")
}

func TestABadOverlayIsNamed(t *testing.T) {
	_, err := load(t.TempDir(), "missing.json")
	require.ErrorContains(t, err, "the overlay missing.json")
}

func TestADownloadedToolchainThatCannotBeLinkedSaysWhatToDo(t *testing.T) {
	cache := t.TempDir()
	require.False(t, (&toolchain{GOMODCACHE: cache, GOROOT: cache + "-go"}).downloaded())
	tc := toolchain{GOMODCACHE: cache, GOROOT: filepath.Join(cache, "golang.org", "toolchain"), GOVERSION: "go1.26.1"}
	require.True(t, tc.downloaded())
	require.ErrorContains(t, tc.linkAs(filepath.Join(cache, "no\x00such")), "first in PATH")
}
