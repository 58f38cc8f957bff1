package sim

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/tickproof/tickproof/internal/hunt"
	"github.com/tickproof/tickproof/scenario"
)

func (h *propertyHunt) report(found hunt.Report) string {
	if found.Failure == nil {
		return fmt.Sprintf("nothing was found in %d scenarios, of which %d had a fault in force at a read", found.Runs, found.Judged)
	}
	return found.Failure.Error() + h.describe(found.Scenario)
}

// explain words the reason for no verdict. A property that fails by chance has none,
// since a test that has seen a failure must not pass.
func (h *propertyHunt) explain(found hunt.Report, err error) error {
	switch healthy, neverPassed := errors.AsType[*hunt.HealthyError](err); {
	case neverPassed:
		return fmt.Errorf("the property fails with no fault: %w", healthy.Failure)
	case errors.Is(err, hunt.ErrNoReads):
		return errors.New("the property never read its clock, so no fault could be in force at a read: pass the clock to your code, or install it")
	case errors.Is(err, hunt.ErrFlaky), err == nil && found.Failure == nil && found.ByChance != nil:
		return fmt.Errorf("the property both failed and passed under one scenario, so it depends on more than its clock, "+
			"such as on random numbers or the order of its goroutines: %w%s", found.ByChance, h.describe(found.ChanceWas))
	case err != nil:
		return fmt.Errorf("%w%s", err, h.describe(found.Scenario))
	}
	return nil
}

func (h *propertyHunt) describe(s scenario.Scenario) (lines string) {
	if len(s.Faults) == 0 {
		return ""
	}
	for _, f := range s.Faults {
		lines += "\nunder the fault: " + scenario.Describe(f)
	}
	return lines + "\nTo run only this again:\n    " + h.rerun(s)
}

// rerun returns the command that puts this very test through s.
func (h *propertyHunt) rerun(s scenario.Scenario) string {
	words := []string{"go test"}
	if patched {
		words[0] = "tickproof test"
	}
	if build, ok := debug.ReadBuildInfo(); ok && !strings.HasPrefix(build.Path, "command-line-arguments") {
		words = append(words, strings.TrimSuffix(build.Path, ".test"))
		for _, setting := range build.Settings {
			if setting.Key == "-tags" {
				words = append(words, "-tags", setting.Value)
			}
		}
	}
	words = append(words, "-run", quote("^"+strings.ReplaceAll(regexp.QuoteMeta(h.t.Name()), "/", "$/^")+"$"))
	names := injectFlag // which may bring a machine too
	if len(names) == 0 {
		for _, f := range s.Faults {
			names = append(names, scenario.Describe(f))
		}
	}
	for _, name := range names {
		words = append(words, quote("-"+injectFlagName+"="+name))
	}
	return strings.Join(words, " ")
}

// quote is for a POSIX shell, or for Windows' own.
func quote(word string) string {
	if runtime.GOOS == "windows" {
		return `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
