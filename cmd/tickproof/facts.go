package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

const trueTime = "true time"

// newCase describes an input that no timer has been through yet.
func newCase(input replay.Input) report.Case {
	s, t := input.Scenario, input.Trace
	c := report.Case{Scenario: s, Reference: trueTime}
	add := func(label, value string) {
		if value != "" {
			c.Facts = append(c.Facts, report.Fact{Label: label, Text: value})
		}
	}
	if t != nil {
		c.Reference = t.Reference()
		add("trace", count(t.Rows, "row")+" over "+text.Rounded(t.Length)+". A trace has no true time, so it is judged against its "+c.Reference+".")
		add("clocks", t.Header.Traits.Name)
		add("injected", t.Header.Injected)
		add("named", count(int64(len(s.Faults)), "fault"))
		add("machine", describeMachine(t.Header))
		return c
	}
	add("story", s.Story)
	add("source", s.Source)
	if fake, err := source.NewFake(s.Machine); err == nil {
		add("machine", describeMachine(trace.Header{Frequency: fake.Frequency(), Traits: fake.Traits()}))
	}
	if s.Machine.Uptime > 0 {
		add("uptime", text.Duration(s.Machine.Uptime))
	}
	add("reads", describeReads(s))
	return c
}

func describeMachine(h trace.Header) string {
	var clocks []string
	if !h.NoCounter {
		clocks = append(clocks, fmt.Sprintf("a %d-bit counter at %d Hz", h.Traits.CounterBits, h.Frequency))
	}
	if !h.NoTick {
		clocks = append(clocks, fmt.Sprintf("a %d-bit tick that lags by up to %s", h.Traits.TickBits, text.Duration(h.Traits.TickStep)))
	}
	if h.HasWall() {
		clocks = append(clocks, "a wall clock")
	}
	if last := len(clocks) - 1; last > 0 {
		clocks[last] = "and " + clocks[last]
	}
	return strings.Join(clocks, ", ")
}

const mostListed = 3 // of the things that one sentence names

func describeReads(s scenario.Scenario) string {
	var times []string
	for step := range s.Steps(nil) {
		if len(times) == mostListed {
			return "at " + strings.Join(times, ", ") + " and so on, until " + text.Duration(s.End())
		}
		if !step.Reset {
			times = append(times, text.Duration(step.At))
		}
	}
	if len(times) == 0 {
		return "none"
	}
	return "at " + enumerate(times, 0)
}

// enumerate spells "a, b and c", or "a, b, c and 4 more". The unlisted count among the more.
func enumerate(items []string, unlisted int64) string {
	listed := min(len(items), mostListed)
	if more := int64(len(items)-listed) + unlisted; more > 0 {
		items = append(slices.Clone(items[:listed]), digits(more)+" more")
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// sayMachine says what a trace shows to be wrong with its machine, or that nothing is.
func sayMachine(result *report.Result, t *replay.Trace) {
	var named []string
	for _, f := range slices.DeleteFunc(slices.Clone(t.Scenario.Faults), isWrap) {
		named = append(named, scenario.Describe(f))
	}
	injected := t.Header.Injected != ""
	switch total := int64(len(named)) + t.Omitted; {
	case total > 0 && injected:
		result.Say(report.Alert, fmt.Sprintf("This trace shows %s: %s.", count(total, "fault"), enumerate(named, t.Omitted)))
	case total > 0:
		result.Say(report.Alert, fmt.Sprintf("This trace shows %s of the machine's clocks: %s.", count(total, "fault"), enumerate(named, t.Omitted)))
	case injected:
		result.Say(report.Remark, fmt.Sprintf("This trace shows no fault, in %s.", text.Rounded(t.Length)))
	case t.Rows == 1:
		result.Say(report.Remark, "This trace has one row, which can show nothing of the machine's clocks.")
	case t.HasOneClock():
		result.Say(report.Remark, fmt.Sprintf("This trace shows no step back of the %s, in %s. Other faults need a second clock to show.", t.Reference(), text.Rounded(t.Length)))
	default:
		result.Say(report.Good, fmt.Sprintf("This trace shows nothing wrong with the machine's clocks, in %s.", text.Rounded(t.Length)))
		// Drift of 0.1% is no fault, and a step is sure to show from four times that.
		if gap := t.Length / time.Duration(t.Rows-1); gap >= time.Minute {
			result.Say(report.Remark, fmt.Sprintf("Its rows are about %s apart, so a step of under %s may have passed for drift.", text.Rounded(gap), text.Rounded(gap/250)))
		}
	}
	if t.BackAtLeast > 0 {
		result.Say(report.Remark, fmt.Sprintf("No second clock measures its steps, so the %s went back by at least %s, unless the rows are out of order. If they are, raise --wall-step.", t.Reference(), text.Duration(t.BackAtLeast)))
	}
	if t.Omitted > 0 {
		result.Say(report.Remark, fmt.Sprintf("The last %s had to be left out of the list and of the scenario.", count(t.Omitted, "fault")))
	}
	if injected {
		result.Say(report.Remark, "The faults of "+t.Header.Injected+" were injected as it was recorded, so it says nothing about the machine's own clocks.")
	}
}

// isWrap tells the one kind that is named in the trace of a healthy machine too.
func isWrap(f faults.Fault) bool { return f.Kind() == faults.Wrap{}.Kind() }
