package tickproof_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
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

func runGo(t *testing.T, env string, args ...string) string {
	if testing.Short() {
		t.Skip("this runs the go command")
	}
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), env)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestTheREADMEsCommandsWork(t *testing.T) {
	dir, printed := t.TempDir(), ""
	for line := range strings.Lines(strings.Join(blocks(t, "README.md", "sh"), "")) {
		switch words := strings.Fields(line); {
		case line == "go test ./...\n": // is what runs this
		case words[0] == "go":
			printed += runGo(t, "GOBIN="+dir, words[1:]...)
		default:
			cmd := exec.CommandContext(t.Context(), filepath.Join(dir, words[0]), words[1:]...)
			cmd.Dir = dir
			output, err := cmd.CombinedOutput()
			if strings.Contains(line, "ogre") {
				exit, _ := errors.AsType[*exec.ExitError](err)
				require.True(t, exit != nil && exit.ExitCode() == 1, "%s%v\n%s", line, err, output)
			} else {
				require.NoError(t, err, "%s%s", line, output)
			}
		}
	}
	for line := range strings.Lines(blocks(t, "README.md", "text")[0]) {
		require.Contains(t, printed, line)
	}
}

func TestTheGoInTheDocsCompiles(t *testing.T) {
	const fragment = "package p\nimport \"" + module + "timer\"\nfunc _() {\n%s_ = elapsed\n}"
	dir, files := t.TempDir(), map[string]string{}
	var packages []string
	for i, code := range append(blocks(t, "README.md", "go"), blocks(t, "docs/testing.md", "go")...) {
		if !strings.HasPrefix(code, "package ") {
			code = fmt.Sprintf(fragment, code)
		}
		pkg, file := fmt.Sprint("./docs/snippet", i), filepath.Join(dir, fmt.Sprint(i))
		require.NoError(t, os.WriteFile(file, []byte(code), 0o600))
		files[pkg+"/p.go"], packages = file, append(packages, pkg)
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{files})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay"), overlay, 0o600))
	runGo(t, "CGO_ENABLED=0", append([]string{"build", "-overlay", filepath.Join(dir, "overlay")}, packages...)...)
}

func TestTheScenarioPageCoversEveryKey(t *testing.T) {
	const page = "docs/scenarios.md"
	_, err := scenario.Parse(strings.NewReader(blocks(t, page, "toml")[0]), page)
	require.NoError(t, err)
	for _, kind := range faults.Kinds() {
		for _, word := range append(scenario.Keys(kind.Zero), kind.Zero.Kind()) {
			require.Contains(t, read(t, page), "`"+word+"`")
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(read(t, page), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), link[1]))
			require.NoError(t, err, page)
		}
	}
}
