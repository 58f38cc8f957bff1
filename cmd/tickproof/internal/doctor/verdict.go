package doctor

import (
	"fmt"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/diagnosis"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
)

const maxListed = 10 // faults

// judge completes a report that has its measurements.
func (r *Report) judge(found diagnosis.Report, pinError error) {
	r.Faults, r.Problems, r.Notes = []string{}, []string{}, []string{} // never null in JSON
	r.judgeFaults(found)
	r.judgeClocks()
	r.judgeCores(pinError)
	if r.Clocksource != "" {
		r.note("Linux derives every clock from one clocksource, so a fault in that cannot be seen here.")
	}

	switch {
	case len(r.Problems) > 0:
		r.Judged = true
		r.Verdict = "These clocks are not sound: they misbehaved while they were watched."
	case r.FrequencyUncertainty == 0:
		r.problem("The tick hardly moved, so the counter could not be held against it.")
		r.Verdict = "Nothing could be judged in the time; watch for longer."
	default:
		r.Judged, r.Sound = true, true
		r.Verdict = fmt.Sprintf("These clocks look sound: nothing went wrong in %s. A rarer fault would not show.", text.Rounded(r.Watched))
	}
}

func (r *Report) problem(sentence string) { r.Problems = append(r.Problems, sentence) }
func (r *Report) note(sentence string)    { r.Notes = append(r.Notes, sentence) }

func (r *Report) judgeFaults(found diagnosis.Report) {
	r.FaultsOmitted = found.Omitted
	harmful := found.Omitted
	for _, f := range found.Scenario.Faults {
		if len(r.Faults) < maxListed {
			r.Faults = append(r.Faults, scenario.Describe(f))
		} else {
			r.FaultsOmitted++
		}
		switch f := f.(type) {
		case faults.Wrap:
			r.note(fmt.Sprintf("The %v wrapped, which does no harm to a timer that allows for it.", f.Clock))
		case faults.LateTicks:
			r.TickLag = max(r.TickLag, f.For)
		default:
			harmful++
		}
	}
	if harmful > 0 {
		r.problem(fmt.Sprintf("The counter and the tick disagreed: %s.", count(harmful, "fault")))
	}
}

func (r *Report) judgeClocks() {
	if r.CounterStepsBack > 0 {
		r.problem(fmt.Sprintf("The counter stepped back %s.", count(r.CounterStepsBack, "time")))
	}
	if r.TickStepsBack > 0 {
		r.problem(fmt.Sprintf("The tick stepped back %s.", count(r.TickStepsBack, "time")))
	}
	late := fmt.Sprintf("The tick lagged by %s, where a timer's bound counts on %s", text.Rounded(r.TickLag), text.Rounded(r.TickStep))
	switch {
	case r.TickLag > max(mostLateness, r.TickStep):
		r.problem(late + ".")
	case r.TickLag > r.TickStep:
		r.note(late + "; load can do that.")
	}
	off := max(r.MeasuredFrequency, r.ClaimedFrequency) - min(r.MeasuredFrequency, r.ClaimedFrequency)
	if len(r.Problems) == 0 && r.FrequencyUncertainty > 0 && off-min(off, r.FrequencyUncertainty) > arith.MulDiv(r.ClaimedFrequency, 500, 1e6) {
		r.note("The counter is over 500 ppm from its claimed frequency, so a timer may not be smooth.")
	}
}

func (r *Report) judgeCores(pinError error) {
	if r.Skew > r.SkewUncertainty {
		r.problem(fmt.Sprintf("The cores' counters are %s apart.", text.Rounded(r.Skew)))
	}
	switch {
	case pinError != nil && r.SkewUncertainty == 0:
		r.note("The cores were not compared: " + pinError.Error() + ".")
	case pinError != nil:
		r.note("Some visits to a core failed: " + pinError.Error() + ".")
	case r.Cores == 1:
		r.note("Only one core was visited, so there were none to compare.")
	}
}

func count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
