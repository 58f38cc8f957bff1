package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/replay"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

// A Result is all that a command found. Its text, its JSON, its page and its exit
// status are each made from this alone, so that they cannot disagree.
type Result struct {
	Title    string
	Program  string // the whole command line of a program that was hunted
	Summary  []Statement
	Warnings []string
	Cases    []Case
	OfTimers bool // it speaks of their promises, even if it has no runs
}

// A Statement is one conclusion, in full sentences. Any lines after its first are
// quoted from elsewhere, and are shown as they are.
type Statement struct {
	Kind Kind
	Text string
}

// A Kind says how a statement bears on the outcome.
type Kind string

// The kinds. Only Broken and NoVerdict keep a result from being a pass.
const (
	Remark    Kind = "remark"
	Good      Kind = "good"
	Alert     Kind = "alert" // about the machine, and not about the timer
	Broken    Kind = "broken"
	NoVerdict Kind = "no verdict"
)

// Say adds a statement to the summary.
func (r *Result) Say(kind Kind, text string) { r.Summary = append(r.Summary, Statement{kind, text}) }

// Quote adds a remark that shows a program's output under a heading.
func (r *Result) Quote(heading string, output []string) {
	for _, line := range output {
		heading += "\n  " + expandTabs(line)
	}
	r.Say(Remark, heading)
}

// expandTabs keeps the columns that a terminal would show, under any indent.
func expandTabs(line string) string {
	const tabStop = 8
	cells := strings.Split(line, "\t")
	for i, cell := range cells[:len(cells)-1] {
		cells[i] += strings.Repeat(" ", tabStop-utf8.RuneCountInString(cell)%tabStop)
	}
	return strings.Join(cells, "")
}

// Has reports whether the summary has a statement of that kind.
func (r *Result) Has(kind Kind) bool {
	return slices.ContainsFunc(r.Summary, func(s Statement) bool { return s.Kind == kind })
}

// OK reports whether the result is a pass.
func (r *Result) OK() bool { return !r.Has(Broken) && !r.Has(NoVerdict) }

// A Case is a scenario or a trace, with the timers that went through it.
type Case struct {
	Scenario  scenario.Scenario // of a trace, what was named in it
	Facts     []Fact
	Command   string // shows this case again
	File      string // where the scenario was saved, if Command reads it from there
	Reference string // what errors are measured against: "true time", or a trace's clock
	Clocks    Clocks // optional
	Runs      []Run
}

// A Fact is one labelled line about a case.
type Fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// A Run is one timer's way through a [Case].
type Run struct {
	Timer     string
	Baseline  bool // shown for contrast, and does not decide the outcome
	Verdict   verify.Verdict
	NoVerdict string // why there is none, if so

	Timeline *replay.Timeline // optional
	Curve    *Curve           // optional
}

// Broken reports whether any promise was.
func (r Run) Broken() bool { return r.Verdict.Err() != nil }

// Results has an outcome for every property, even with no verdict.
func (r Run) Results() []verify.Result {
	var results []verify.Result
	for _, p := range verify.Properties() {
		results = append(results, r.Verdict.Result(p))
	}
	return results
}
