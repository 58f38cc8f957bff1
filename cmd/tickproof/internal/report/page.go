package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/narrate"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

// curveBytes is what the curves of one page share. In base 64, and with the text
// of the whole catalogue, it comes to less than 2 MB.
const curveBytes = 1_100_000

// meanings say what each property promises, to a reader who has only the page.
var meanings = map[verify.Property]string{
	verify.Monotonic: "No reading is negative or lower than an earlier one, and no read panics or waits.",
	verify.Bounded:   "Every reading is within the timer's bound of the time that has really passed.",
	verify.Live:      "The reading never stands still for longer than twice that bound.",
	verify.Smooth:    "While the clocks are honest, every interval is right to about 0.2%, with no jumps.",
	verify.Recovers:  "A few seconds after a fault, intervals are measured well again.",
}

// A page is what the template shows.
type page struct {
	*Result
	Timers   []string // the columns of the table; every case has the same
	Sections []section
}

// A section is a case whose curves are thinned to fit, and its row of the table.
type section struct {
	Case
	ID      string
	Marks   []mark
	Figures []figure
	Alone   bool // the page has no other
}

// A mark is a fault on the time axis.
type mark struct {
	From, To time.Duration
	Words    string // for anyone
	Line     string // for --inject
	After    string // the last date that a trace shows before it, if any
}

// A figure is a run whose curve is thinned to fit.
type figure struct {
	Run
	ID, Scenario string
}

func newPage(r *Result) *page {
	p, ids := &page{Result: r}, anchors{"top": true}
	var curves []*Curve
	for i, c := range r.Cases {
		name := c.Scenario.Name
		s := section{Case: c, ID: ids.add(slug(name)), Marks: marks(c), Alone: len(r.Cases) == 1}
		breaks := sharedBreaks(c.Runs)
		s.Clocks = c.Clocks.clone(breaks)
		curves = append(curves, s.Clocks.Counter, s.Clocks.Tick, s.Clocks.Wall)
		for _, run := range c.Runs {
			run.Curve = run.Curve.clone(breaks)
			curves = append(curves, run.Curve)
			s.Figures = append(s.Figures, figure{run, ids.add(s.ID + "--" + slug(run.Timer)), name})
			if i == 0 {
				p.Timers = append(p.Timers, run.Timer)
			}
		}
		p.Sections = append(p.Sections, s)
	}
	fit(curves, curveBytes)
	return p
}

// sharedBreaks returns the reads at which the first few promises broke. Every curve of
// the case keeps those, to show what the others did there.
func sharedBreaks(runs []Run) (breaks []int64) {
	const most = 10
	for _, run := range runs {
		if run.Curve != nil {
			breaks = append(breaks, run.Curve.breaks...)
		}
	}
	return breaks[:min(len(breaks), most)]
}

func marks(c Case) []mark {
	var marks []mark
	for _, f := range c.Scenario.Faults {
		from, to := f.Span()
		marks = append(marks, mark{from, to, narrate.Fault(f), scenario.Describe(f), timeOfDay(c.Clocks.before[from])})
	}
	return marks
}

// anchors are the targets of links. They are made of names, so that a link still
// leads to the same run when the page is made again with more scenarios or timers.
type anchors map[string]bool

func (taken anchors) add(name string) string {
	id := name
	for n := 2; id == "" || taken[id]; n++ {
		id = fmt.Sprint(name, "-", n)
	}
	taken[id] = true
	return id
}

var notInSlug = regexp.MustCompile(`[^\pL\pN_]+`)

func slug(name string) string {
	return strings.Trim(notInSlug.ReplaceAllString(fmt.Sprintf("%.80s", name), "-"), "-")
}
