package sim

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/hunt"
	"github.com/tickproof/tickproof/scenario"
)

func (h *propertyHunt) report(found hunt.Report) string {
	if found.Failure == nil {
		passed := fmt.Sprintf("nothing was found in %d scenarios, of which %d had a fault or a set date in force at a read", found.Runs, found.Judged)
		return strings.Join(append([]string{passed}, found.Coverage()...), "\n")
	}
	report := found.Failure.Error() + h.describe(found.Scenario)
	if found.Failed < found.Of {
		report += fmt.Sprintf("\nIt failed in %d of %d runs under that, so it depends on more than its clock too.", found.Failed, found.Of)
	}
	if found.OnCalendar {
		report += "\n" + `To look past the calendar, give the hunt sim.Faults("wall").`
	}
	return report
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
	if len(s.Faults) == 0 && s.Machine.Date.IsZero() {
		return ""
	}
	if date := s.Machine.Date; !date.IsZero() {
		lines += "\non the date: " + date.UTC().Format("Monday 2 January 2006, 15:04:05.999999999 UTC")
	}
	for _, f := range s.Faults {
		lines += "\nunder the fault: " + scenario.Describe(f)
	}
	if s.Story != "" {
		lines += "\n" + s.Story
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
	if date := s.Machine.Date; !date.IsZero() {
		words = append(words, quote("-"+machineFlagName+"=date="+date.UTC().Format(time.RFC3339Nano)))
	}
	names := injectFlag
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
