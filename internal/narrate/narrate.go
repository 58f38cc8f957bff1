// Package narrate says what a scenario does in plain words, for a reader who has
// never seen a scenario file: "the date went back 1 s at its second read".
package narrate

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/source"
)

const mostInSentence = 4

// Sentence says how a program's machine starts and what befalls it, with a capital
// and a full stop. It is empty if there is nothing to say.
func Sentence(m source.Machine, list []faults.Fault) string {
	clauses := Start(m)
	for _, f := range list[:min(len(list), mostInSentence)] {
		clauses = append(clauses, Fault(f))
	}
	if more := len(list) - mostInSentence; more > 0 {
		clauses = append(clauses, "and "+plural(more, "more fault"))
	}
	if len(clauses) == 0 {
		return ""
	}
	sentence := strings.Join(clauses, "; ")
	return strings.ToUpper(sentence[:1]) + sentence[1:] + "."
}

// Start has a clause each for the machine's date and uptime, if they are set.
func Start(m source.Machine) (clauses []string) {
	if !m.Date.IsZero() {
		clauses = append(clauses, "the date began at "+m.Date.Format("15:04:05.999 MST on Monday 2 January 2006"))
	}
	if m.Uptime > 0 {
		clauses = append(clauses, "the machine had been up for "+length(m.Uptime))
	}
	return clauses
}

// Fault says what a fault did, as a clause in the past tense. Its figures are rounded.
func Fault(f faults.Fault) string {
	if name := faultlist.On(f); name != "" {
		return "on " + name + ", " + what(f)
	}
	return what(f)
}

func what(f faults.Fault) string {
	switch f := f.(type) {
	case faults.Leap:
		return leap(f)
	case faults.Glitch:
		size := length(f.By) + sign(f.By, " ahead", " behind")
		return clock(f.Clock) + " read " + size + " for " + plural(max(1, f.Reads), "read") + at(f.At) + repeats(f.Every, f.For, f.Seed)
	case faults.Stall:
		return clock(f.Clock) + " stood still" + during(f.At, f.For) + repeats(f.Every, 0, 0)
	case faults.LateTicks:
		if f.For == 0 {
			return "the tick stood still" + during(f.At, 0)
		}
		return "the tick stood still" + during(f.At, f.For) + ", and then caught up"
	case faults.Rate:
		return clock(f.Clock) + " ran at " + strconv.FormatFloat(f.Factor, 'f', -1, 64) + " times the true speed" + during(f.At, f.For)
	case faults.Drift:
		return clock(f.Clock) + " ran " + pace(f.PPM) + during(f.At, f.For)
	case faults.Slew:
		return "NTP ran the clocks " + pace(f.PPM) + during(f.At, f.For)
	case faults.Reset:
		if f.Clock == faults.Wall {
			return "the date went back to 1970" + at(f.At)
		}
		return clock(f.Clock) + " started again from zero" + at(f.At)
	case faults.Wrap:
		return clock(f.Clock) + " wrapped around" + at(f.At)
	case faults.Migrate:
		cores := max(len(f.Offsets), len(f.PPM))
		return fmt.Sprintf("the thread moved between %d cores whose counters disagree", cores) + at(f.At) + repeats(f.Every, f.For, f.Seed)
	case faults.RefusePin:
		return "pinning to a core failed" + during(f.At, f.For)
	case faults.Suspend:
		return "the machine slept" + during(f.At, f.For) + repeats(f.Every, 0, 0) + stopped(f)
	case faults.Preempt:
		return "the thread was held up for " + length(f.By) + " within " + plural(max(1, f.Reads), "read") + at(f.At) + repeats(f.Every, f.For, f.Seed)
	case faults.Slow:
		return "every call of a clock took " + length(f.By) + during(f.At, f.For)
	}
	return "there was a fault of the kind " + f.Kind()
}

func leap(f faults.Leap) string {
	when := at(f.At)
	if f.Read > 0 {
		read := "its " + ordinal(f.Read) + " read"
		if f.Clock == faults.Both {
			read = "their " + ordinal(f.Read) + " reads"
		}
		when = " at " + read
		if f.At > 0 {
			when = ", " + length(f.At) + " after " + read
		}
	}
	clause := clock(f.Clock) + sign(f.By, " jumped forward ", " went back ") + length(f.By) + when
	if f.Every == 0 && f.For != 0 {
		return clause + ", which was undone " + length(f.For) + " later"
	}
	return clause + repeats(f.Every, f.For, f.Seed)
}

func stopped(f faults.Suspend) string {
	switch {
	case f.CounterStops && f.TickStops:
		return ", and only the date counted that time"
	case f.CounterStops:
		return ", and the counter did not count that time"
	case f.TickStops:
		return ", and the tick did not count that time"
	}
	return ""
}

func clock(c faults.Clock) string {
	switch c {
	case faults.Wall:
		return "the date"
	case faults.Both:
		return "the counter and the tick"
	default:
		return "the " + c.String()
	}
}

func pace(ppm int) string {
	return plural(max(ppm, -ppm), "part") + " in a million" + sign(ppm, " fast", " slow")
}

func at(t time.Duration) string {
	if t == 0 {
		return " at the start"
	}
	return " at " + length(t) + " into the run"
}

// during words a span, whose length is 0 if it never ends.
func during(from, lasting time.Duration) string {
	var clause string
	if lasting > 0 {
		clause = " for " + length(lasting)
	}
	switch {
	case from == 0:
		return clause + " from the start"
	case lasting == 0:
		return " from " + length(from) + " into the run"
	}
	return clause + at(from)
}

func repeats(every, lasting time.Duration, seed int64) string {
	if every == 0 {
		return ""
	}
	clause := ", and again every " + length(every)
	if seed != 0 {
		clause += " or so"
	}
	if lasting > 0 {
		clause += " for " + length(lasting)
	}
	return clause
}

func sign[T int | time.Duration](n T, positive, negative string) string {
	if n < 0 {
		return negative
	}
	return positive
}
