package main

import (
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/programhunt"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/internal/narrate"
	"github.com/tickproof/tickproof/internal/text"
)

// programResult words what came of a hunt in a program.
func programResult(doc programHuntJSON, outcome programhunt.Outcome, noVerdict error) *report.Result {
	name := shortCommand(doc.Command)
	result := &report.Result{Title: "tickproof hunt: " + name, Program: commandLine(doc.Command...), Warnings: outcome.Warnings}
	passed := fmt.Sprintf("%s passed %s from seed %d.", name, count(outcome.Runs, "scenario"), doc.Seed)
	var remarks []string
	switch {
	case noVerdict != nil:
		result.Say(report.NoVerdict, fmt.Sprintf("%s has no verdict: %v.", name, noVerdict))
	case outcome.Failure != nil && outcome.Runs == 0:
		result.Say(report.Broken, fmt.Sprintf("%s failed on the machine that was given: %v.", name, outcome.Failure))
		remarks = findingRemarks(outcome)
	case outcome.Failure != nil:
		result.Say(report.Broken, fmt.Sprintf("%s failed in scenario %d from seed %d: %v.", name, outcome.Runs, doc.Seed, outcome.Failure))
		remarks = findingRemarks(outcome)
	case outcome.OutOfReach:
		result.Say(report.Good, passed+" It reads no clock that these faults touch.")
		remarks = outcome.Coverage()
	default:
		result.Say(report.Good, fmt.Sprintf("%s In %s of them a fault or a set date was in force at some read.", passed, digits(outcome.Judged)))
		remarks = outcome.Coverage()
	}
	if noVerdict == nil && outcome.Chances > 0 {
		remarks = append(remarks, fmt.Sprintf("It is a little flaky: %d of its %s failed with no fault to blame. In the first, %v.",
			outcome.Chances, count(outcome.AllRuns, "run"), outcome.ByChance))
	}
	if noVerdict == nil && outcome.MostlyIdle {
		remarks = append(remarks, "It mostly waits. Unless that is for a process outside the hunt, --skip-idle makes each run shorter.")
	}
	if doc.Interrupted {
		remarks = append(remarks, "The hunt was interrupted.")
	}
	for _, remark := range remarks {
		result.Say(report.Remark, remark)
	}
	if len(doc.LastLines) > 0 {
		result.Quote("Its last lines:", doc.LastLines)
	}
	return result
}

func findingRemarks(outcome programhunt.Outcome) []string {
	s := outcome.Scenario
	repeats := "That repeats."
	if outcome.Failed < outcome.Of {
		repeats = fmt.Sprintf("That repeats, but only in some runs: %d of %d.", outcome.Failed, outcome.Of)
	}
	remarks := []string{
		strings.TrimSpace(narrate.Sentence(s.Machine, s.Faults) + " " + s.Story),
		repeats + " With no fault it passes, in " + text.Rounded(outcome.Healthy) + ".",
	}
	if outcome.OnCalendar {
		remarks = append(remarks, "To look past the calendar, add --faults wall.")
	}
	return remarks
}

// shortCommand returns the first words of a command, as many as fit a title.
func shortCommand(argv []string) string {
	const most = 60
	for n := min(len(argv), most); n > 0; n-- {
		words := text.Safe(shellquote.Join(argv[:n]...))
		if n < len(argv) {
			words += " ..."
		}
		if width(words) <= most {
			return words
		}
	}
	return clip(argv[0], most)
}
