package main

import (
	"fmt"
	"strings"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/verify"
)

// A timerHunt is what came of a hunt in a timer.
type timerHunt struct {
	timer       chosen
	seed        uint64
	found       verify.Finding
	noVerdict   error
	interrupted bool
	unread      []faults.Clock // whose faults were left out
	file        string         // holds the scenario
}

// hasScenario reports whether one scenario ended the hunt: by a failure, or by giving no verdict.
func (h timerHunt) hasScenario() bool { return h.found.Scenario.Name != "" }

func (h timerHunt) result() *report.Result {
	result := &report.Result{Title: "tickproof hunt: " + h.timer.Name, OfTimers: true}
	name, failure := h.timer.Name, h.found.Failure
	inOne := fmt.Sprintf("in scenario %d from seed %d", h.found.Runs, h.seed)
	inAll := fmt.Sprintf("in %s from seed %d", count(h.found.Runs, "scenario"), h.seed)
	switch {
	case failure != nil:
		result.Say(report.Broken, name+" broke a promise "+inOne+".")
		result.Say(report.Remark, failure.Error()+".")
		if failsLikeNaive(h.timer, h.found.Scenario, failure) {
			result.Say(report.Remark, "naive, which only reads the counter, fails this scenario in the same way. "+tryHonest)
		}
	case h.hasScenario():
		result.Say(report.NoVerdict, name+" has no verdict "+inOne+": "+causeOf(h.noVerdict))
	case h.found.Runs == 0:
		result.Say(report.NoVerdict, name+" has no verdict: the hunt ended before any scenario had finished.")
	case h.noVerdict != nil:
		result.Say(report.NoVerdict, name+" has no verdict "+inAll+": "+causeOf(h.noVerdict))
	default:
		result.Say(report.Good, name+" broke no promise "+inAll+".")
	}
	var judged []string
	for _, p := range verify.Properties() {
		if n, checked := h.found.Judged[p]; checked {
			judged = append(judged, string(p)+" "+digits(n))
		}
	}
	if judged != nil {
		result.Say(report.Remark, "Of "+count(h.found.Runs, "scenario")+", these judged each property: "+strings.Join(judged, ", ")+".")
	}
	for _, clock := range h.unread {
		noun := strings.Replace(clock.String(), "wall", "wall clock", 1)
		result.Say(report.Remark, "Left out: faults of the "+noun+", which it never reads.")
	}
	if h.interrupted {
		result.Say(report.Remark, "The hunt was interrupted.")
	}
	return result
}
