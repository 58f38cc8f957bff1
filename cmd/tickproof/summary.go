package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

// A tally is how one timer fared in all the cases.
type tally struct {
	broken  []report.Case
	excused []report.Case       // from its bound
	held    []verify.Property   // in some case
	causes  []string            // of no verdict, each once
	strikes map[string][]string // the scenarios that each cause struck
}

func tallyOf(cases []report.Case, timer int) tally {
	t := tally{strikes: map[string][]string{}}
	for _, c := range cases {
		run := c.Runs[timer]
		if run.Broken() {
			t.broken = append(t.broken, c)
		}
		if excuseOf(run.Verdict) != "" {
			t.excused = append(t.excused, c)
		}
		if cause := run.NoVerdict; cause != "" {
			t.strikes[cause] = append(t.strikes[cause], c.Scenario.Name)
			if len(t.strikes[cause]) == 1 {
				t.causes = append(t.causes, cause)
			}
		}
		for _, r := range run.Verdict.Results {
			if r.Status == verify.Held && !slices.Contains(t.held, r.Property) {
				t.held = append(t.held, r.Property)
			}
		}
	}
	return t
}

// excuseOf returns why a timer was not held to its own bound at every read, or "".
func excuseOf(v verify.Verdict) string {
	for _, p := range []verify.Property{verify.Bounded, verify.Live} {
		if r := v.Result(p); r.Status == verify.NotPromised {
			return r.Detail
		}
	}
	return ""
}

// sayTimers sums up each timer's runs in the result's cases.
func sayTimers(result *report.Result, timers []chosen) {
	for i, timer := range timers {
		t, name := tallyOf(result.Cases, i), timer.Name
		subject := name
		if len(result.Cases) == 1 && result.Cases[0].Reference != trueTime { // or it would read as an all-clear for the machine
			subject = "On these clocks, the timer " + name
		}
		say := func(kind report.Kind, words string) {
			if timer.baseline {
				result.Say(report.Remark, subject+", a baseline, "+words)
			} else {
				result.Say(kind, subject+" "+words)
			}
		}
		inAll, inSome := "", ""
		if n := int64(len(result.Cases)); n > 1 {
			inAll = " in " + count(n, "scenario")
			inSome = fmt.Sprintf(" in %d of %s", len(t.broken), count(n, "scenario"))
		}
		if timer.renamed && timer.command != "" {
			result.Say(report.Remark, name+" is the command "+timer.command)
		}
		untried := slices.IndexFunc(timer.Properties, func(p verify.Property) bool { return !slices.Contains(t.held, p) })
		switch {
		case len(t.broken) > 0:
			say(report.Broken, "broke a promise"+inSome+".")
		case len(t.causes) > 0:
		case len(t.held) == 0:
			say(report.NoVerdict, "has no verdict: it broke no promise, but none applied in full.")
		case untried >= 0:
			say(report.NoVerdict, fmt.Sprintf("has no verdict: it broke no promise, but %s was asked for and never applied in full.", timer.Properties[untried]))
		case len(t.excused) > 0 && len(result.Cases) == 1:
			v := result.Cases[0].Runs[i].Verdict
			words := "broke no promise, but was excused: " + excuseOf(v) + "."
			if v.WorstError.Abs() > v.Bound {
				words += fmt.Sprintf(" It was off by up to %s, and its bound is %s.", text.Rounded(v.WorstError), text.Duration(v.Bound))
			}
			say(report.Good, words)
		case len(t.excused) > 0:
			say(report.Good, "broke no promise"+inAll+", but was excused from its bound in "+enumerate(namesOf(t.excused), 0)+".")
		default:
			say(report.Good, "kept every promise"+inAll+".")
		}
		for _, cause := range t.causes {
			say(report.NoVerdict, "has no verdict in "+enumerate(t.strikes[cause], 0)+": "+cause)
		}
	}
}

func namesOf(cases []report.Case) []string {
	var names []string
	for _, c := range cases {
		names = append(names, c.Scenario.Name)
	}
	return names
}

const tryHonest = "To look for plain bugs, which need no clock to lie, add --faults honest."

// failsLikeNaive reports whether merely reading the counter breaks the same promise
// in s, where a clock lies. If so, the finding may say more about the scenario than about the timer.
func failsLikeNaive(timer chosen, s scenario.Scenario, failure error) bool {
	violation, ok := errors.AsType[*verify.Violation](failure)
	if honest, _ := scenario.Choose([]string{"honest"}, ""); !ok || timer.isNaive() || honest.Admits(s) {
		return false
	}
	sub := naive()
	sub.Properties, sub.Bound = []verify.Property{violation.Property}, violation.Reading.Bound
	_, same := errors.AsType[*verify.Violation](sub.Check(s))
	return same
}

var statementStyles = map[report.Kind]style{report.Good: good, report.Alert: bold, report.Broken: bad, report.NoVerdict: bad}

// printStatements wraps each statement, but not the lines that one quotes after its first.
func printStatements(out *printer, statements []report.Statement) {
	for _, s := range statements {
		lines := strings.Split(s.Text, "\n")
		out.paragraph(statementStyles[s.Kind], "", lines[0])
		for _, line := range lines[1:] {
			out.line(plain, line)
		}
	}
}

// finish saves the page of a result that has been printed, and returns how the
// command ends. A broken promise is a verdict, whatever else has none. Why there is
// no verdict goes to standard error too, unless the user has just seen it.
func finish(out *printer, outputs *outputs, result *report.Result) error {
	if err := outputs.savePage(result); err != nil || result.OK() {
		return err
	}
	exit := &exitError{status: statusNoVerdict}
	if result.Has(report.Broken) {
		exit.status = statusBroken
	}
	if seen := !out.json && isTerminal(os.Stdout); !seen {
		for _, s := range result.Summary {
			if s.Kind == report.NoVerdict {
				exit.cause = errors.Join(exit.cause, errors.New(s.Text))
			}
		}
	}
	return exit
}
