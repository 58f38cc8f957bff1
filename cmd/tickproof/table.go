package main

import (
	"slices"
	"strings"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/report"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/verify"
)

var statusCells = map[verify.Status]cell{
	verify.Held:        {"held", good},
	verify.Broken:      {"BROKEN", bad},
	verify.NotPromised: {"n/a", faint},
	verify.NotChecked:  {"-", faint},
}

const scenarioWidth, timerWidth = 20, 18

// printVerdicts prints a row for each run, and says what the words mean.
func printVerdicts(out *printer, cases []report.Case) {
	rows := [][]cell{cells(bold, append([]string{"scenario", "timer", "error", "back"}, propertyNames()...)...)}
	legend := "error: the worst. back: the worst step back. n/a: not promised under this scenario."
	unchecked := false
	for _, c := range cases {
		for _, run := range c.Runs {
			row := cells(plain, clip(c.Scenario.Name, scenarioWidth), clip(run.Timer, timerWidth))
			if run.NoVerdict != "" {
				rows = append(rows, append(row, noVerdictCell(run.NoVerdict)))
				continue
			}
			row = append(row, cells(plain, text.Rounded(run.Verdict.WorstError), text.Rounded(run.Verdict.WorstBackStep))...)
			for _, result := range run.Results() {
				row = append(row, statusCells[result.Status])
			}
			rows, unchecked = append(rows, row), unchecked || slices.Contains(row, statusCells[verify.NotChecked])
		}
	}
	out.table("", "llrr", rows)
	if out.blank(); unchecked {
		legend += " -: not checked."
	}
	out.paragraph(faint, "", legend)
}

// noVerdictCell has as much of the cause as fits in a row. The summary has all of it.
func noVerdictCell(cause string) cell {
	const room = columns - scenarioWidth - timerWidth - len("    ")
	line, _, _ := strings.Cut("no verdict: "+cause, "\n")
	return cell{text.Shorten(line, room), bad}
}
