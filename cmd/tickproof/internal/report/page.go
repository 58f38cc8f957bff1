package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tickproof/tickproof/faults"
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

// A section is a case, and its row of the table.
type section struct {
	Case
	ID      string
	Marks   []mark
	Raw     *Curve // the counter, thinned to fit
	Figures []figure
	Alone   bool // the page has no other
}

// A mark is a fault on the time axis.
type mark struct {
	From, To time.Duration
	Words    string // for anyone
	Line     string // for --inject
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
		s := section{Case: c, ID: ids.add(slug(name)), Marks: marks(c.Scenario.Faults), Raw: c.Counter.clone(), Alone: len(r.Cases) == 1}
		curves = append(curves, s.Raw)
		for _, run := range c.Runs {
			run.Curve = run.Curve.clone()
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

func marks(list []faults.Fault) []mark {
	var marks []mark
	for _, f := range list {
		from, to := f.Span()
		marks = append(marks, mark{from, to, narrate.Fault(f), scenario.Describe(f)})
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
