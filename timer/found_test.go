package timer_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
	"github.com/tickproof/tickproof/verify"
)

var judgedLine = regexp.MustCompile(`(?m)^# judged: (.+)$`)

// Each scenario in testdata/found has broken the timer, or was wrongly held against
// it. Each in testdata/mutants breaks a mutant of the file that it is named after.
// All say which properties they judge, so that no waiver can empty one unnoticed.
func TestWhatHuntsHaveFound(t *testing.T) {
	for _, path := range append(saved(t, "found"), saved(t, "mutants")...) {
		s, file := open(t, path)
		for _, sub := range ourTimers() {
			assert.NoError(t, sub.Check(s), "%s in %s", sub.Name, path)
		}
		stated := judgedLine.FindSubmatch(file)
		if assert.NotNil(t, stated, "%s needs the line: # judged: %s", path, judged(t, s)) {
			assert.Equal(t, string(stated[1]), judged(t, s), path)
		}
	}
}

// ourTimers are the built-in forms, and one that is exact even where the tick is fine.
func ourTimers() []verify.Subject {
	exact := verify.Subject{Name: "Exact", New: func(src source.Source) (verify.Timer, error) { return timer.New(src, timer.Exact()) }}
	return append(slices.DeleteFunc(verify.Builtins(), func(sub verify.Subject) bool { return !strings.HasPrefix(sub.Name, "tickproof") }), exact)
}

func saved(t *testing.T, folder string) []string {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.toml"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func open(t *testing.T, path string) (scenario.Scenario, []byte) {
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	s, err := scenario.Parse(bytes.NewReader(file), path)
	require.NoError(t, err)
	return s, file
}

func judged(t *testing.T, s scenario.Scenario) string {
	ours, _ := verify.Builtin("tickproof")
	verdict, err := verify.Run(ours, s, nil)
	require.NoError(t, err)
	var names []string
	for _, r := range verdict.Results {
		if r.Status != verify.NotPromised {
			names = append(names, string(r.Property))
		}
	}
	return strings.Join(names, " ")
}
