package tickproof_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/scenario"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// blocks returns a page's fenced blocks of one language, of which there must be some.
func blocks(t *testing.T, page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found)
	return found
}

// runGo returns the output of a go command that must exit with a status.
func runGo(t *testing.T, status int, env string, args ...string) string {
	if testing.Short() {
		t.Skip("this runs the go command")
	}
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), env)
	output, _ := cmd.CombinedOutput()
	require.Equal(t, status, cmd.ProcessState.ExitCode(), "%s", output)
	return string(output)
}

// overlay returns the flag that makes go see these files, by their paths from here.
func overlay(t *testing.T, files map[string]string) string {
	dir, replace := t.TempDir(), map[string]string{}
	for name, text := range files {
		path, err := filepath.Abs(name)
		require.NoError(t, err)
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace)))
		require.NoError(t, os.WriteFile(replace[path], []byte(text), 0o600))
	}
	encoded, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay"), encoded, 0o600))
	return "-overlay=" + filepath.Join(dir, "overlay")
}

func requireLines(t *testing.T, printed, block string) {
	for line := range strings.Lines(block) {
		require.Contains(t, printed, line)
	}
}

func TestTheREADMEsCommandsWork(t *testing.T) {
	dir, printed := t.TempDir(), ""
	runGo(t, 0, "GOBIN="+dir, "install", "./cmd/tickproof")
	for line := range strings.Lines(strings.Join(blocks(t, "README.md", "sh"), "")) {
		words, err := shellquote.Split(line)
		require.NoError(t, err)
		// Tracing is not allowed everywhere.
		if words[0] == "go" || slices.Contains(words, "--") && os.Getenv("TICKPROOF_REQUIRE_TOOLS") == "" {
			continue
		}
		cmd := exec.CommandContext(t.Context(), filepath.Join(dir, words[0]), words[1:]...)
		cmd.Dir = dir
		output, _ := cmd.CombinedOutput()
		status := 0
		if words[1] == "hunt" || strings.Contains(line, "ogre") {
			status = 1
		}
		require.Equal(t, status, cmd.ProcessState.ExitCode(), "%s%s", line, output)
		printed += string(output)
	}
	requireLines(t, printed, blocks(t, "README.md", "text")[0])
}

func TestTheREADMEsFindingIsReal(t *testing.T) {
	if os.Getenv("TICKPROOF_REQUIRE_TOOLS") == "" {
		t.Skip("this downloads a library; set TICKPROOF_REQUIRE_TOOLS=1")
	}
	clone, err := os.Getwd()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "app_test.go"), []byte(blocks(t, "README.md", "go")[0]), 0o600))
	script, want := "go mod init example.com/app\n", ""
	for line := range strings.Lines(blocks(t, "README.md", "console")[2]) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			script += strings.Replace(command, "../tickproof", shellquote.Join(clone), 1)
		} else {
			want += line
		}
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	printed, _ := cmd.Output()
	took := regexp.MustCompile(`(?m)[\d.]+s\)$|\t[\d.]+s$`)
	require.Equal(t, took.ReplaceAllString(want, ""), took.ReplaceAllString(string(printed), ""), stderr.String())
}

func TestTheREADMEsTimerCompiles(t *testing.T) {
	file := "package p\nimport \"" + module + "timer\"\n"
	for _, code := range blocks(t, "README.md", "go")[1:] {
		file += "func _() {\n" + code + "_ = elapsed\n}\n"
	}
	runGo(t, 0, "", "build", overlay(t, map[string]string{"docs/snippet/p.go": file}), "./docs/snippet")
}

func TestTheStopwatchFailsAsItsPageSays(t *testing.T) {
	const page = "docs/testing.md"
	flag := overlay(t, map[string]string{"docs/stopwatch_test.go": blocks(t, page, "go")[0]})
	requireLines(t, runGo(t, 1, "", "test", "-vet=off", flag, "./docs"), blocks(t, page, "text")[0])
}

func TestTheScenarioPageCoversEveryKey(t *testing.T) {
	const page = "docs/scenarios.md"
	_, err := scenario.Parse(strings.NewReader(blocks(t, page, "toml")[0]), page)
	require.NoError(t, err)
	for _, kind := range faults.Kinds() {
		for _, word := range append(faultlist.Keys(kind.Zero), kind.Zero.Kind()) {
			require.Contains(t, read(t, page), "`"+word+"`")
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			_, err := os.Stat(target)
			require.NoError(t, err, page)
			if link[2] != "" {
				require.Contains(t, anchors(read(t, target)), link[2], "in %s, of %s", page, target)
			}
		}
	}
}

func anchors(page string) (list []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		list = append(list, strings.ReplaceAll(words, " ", "-"))
	}
	return list
}
