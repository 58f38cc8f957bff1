package timer_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
	"github.com/tickproof/tickproof/verify"
	"github.com/tickproof/tickproof/verify/verifytest"
)

// The contract is in the module's properties_test.go. This is the same harness
// as a user calls it, so that this package's tests alone can catch a broken rule.
func TestTheHarnessFindsNothing(t *testing.T) {
	for _, name := range []string{"tickproof", "tickproof-fast"} {
		sub, _ := verify.Builtin(name)
		verifytest.Check(t, sub)
	}
}

func TestTheHarnessFindsNothingInTheClock(t *testing.T) {
	verifytest.Check(t, verify.Subject{New: func(src source.Source) (verify.Timer, error) {
		return timer.NewClockAsTimer(src), nil
	}})
	// The other properties have exceptions that the harness does not know, and are
	// tested in clock_test.go.
	verifytest.Check(t, verify.Subject{
		Properties: []verify.Property{verify.Smooth}, Window: timer.Window,
		New: func(src source.Source) (verify.Timer, error) {
			return timer.NewClockAsTimer(src, timer.FastPath()), nil
		},
	})
}

// Each scenario in testdata/found has broken the timer, or was wrongly held against
// it. Each in testdata/mutants breaks a mutant of the file that it is named after.
func TestWhatHuntsHaveFound(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.toml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		file, err := os.Open(path)
		require.NoError(t, err)
		s, err := scenario.Parse(file, path)
		require.NoError(t, errors.Join(err, file.Close()))
		for _, name := range []string{"tickproof", "tickproof-fast", "tickproof-pinned"} {
			sub, _ := verify.Builtin(name)
			require.NoError(t, sub.Check(s), "%s in %s", name, path)
		}
	}
}
