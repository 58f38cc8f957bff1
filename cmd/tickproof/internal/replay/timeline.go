package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/verify"
)

// A Phase runs from the start of some faults to the start of the next.
type Phase struct {
	From   time.Duration
	Faults []faults.Fault // none in the first phase
}

// Phases divides the input at each fault's start.
func (in Input) Phases() []Phase {
	start := func(f faults.Fault) time.Duration {
		from, _ := f.Span()
		return from
	}
	phases := []Phase{{}}
	for _, f := range slices.SortedStableFunc(slices.Values(in.Scenario.Faults), func(a, b faults.Fault) int {
		return cmp.Compare(start(a), start(b))
	}) {
		if start(f) > phases[len(phases)-1].From {
			phases = append(phases, Phase{From: start(f)})
		}
		last := &phases[len(phases)-1]
		last.Faults = append(last.Faults, f)
	}
	return phases
}

// Conduct is what a timer did in one phase.
type Conduct struct {
	Reads, Corrections      int64
	WorstError, LastError   time.Duration // signed
	BackStep, LongestFreeze time.Duration
}

// A Timeline follows one timer through the phases, in memory that does not grow
// with the run.
type Timeline struct {
	Conduct []Conduct        // by phase
	Around  []verify.Reading // the first to break a property, and those beside it

	phases      []Phase
	phase       int
	blur        time.Duration
	highest     time.Duration
	frozen      verify.Reading // the first of the latest equal readings
	broken      bool
	stillToKeep int
}

const beside = 3 // readings kept on each side of a break

// NewTimeline returns an empty timeline of the input's phases.
func (in Input) NewTimeline() *Timeline {
	phases := in.Phases()
	return &Timeline{phases: phases, Conduct: make([]Conduct, len(phases)), blur: in.Blur()}
}

// Observe takes in the next reading.
func (t *Timeline) Observe(r verify.Reading) {
	t.keep(r)
	if r.Zero {
		t.highest, t.frozen = 0, r
		return
	}
	for t.phase+1 < len(t.phases) && r.Return >= t.phases[t.phase+1].From-t.blur {
		t.phase++
	}
	c := &t.Conduct[t.phase]
	c.Reads++
	c.Corrections += r.Corrections
	c.LastError = r.Error
	if r.Error.Abs() > c.WorstError.Abs() {
		c.WorstError = r.Error
	}
	c.BackStep, t.highest = max(c.BackStep, arith.Sub(t.highest, r.Value)), max(t.highest, r.Value)
	if r.Value != t.frozen.Value {
		t.frozen = r
	}
	c.LongestFreeze = max(c.LongestFreeze, r.Call-t.frozen.Return)
}

func (t *Timeline) keep(r verify.Reading) {
	switch {
	case t.stillToKeep > 0:
		t.stillToKeep--
	case t.broken:
		return
	case len(t.Around) > beside:
		t.Around = slices.Delete(t.Around, 0, 1)
	}
	t.Around = append(t.Around, r)
	if r.Breaks && !t.broken {
		t.broken, t.stillToKeep = true, beside
	}
}
