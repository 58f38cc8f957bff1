package hunt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
)

// Coverage says what a hunt tried, what it set aside and what it left out, in sentences.
func (r Report) Coverage() (sentences []string) {
	var tried []string
	for _, c := range r.Tried {
		tried = append(tried, fmt.Sprint(c.Name, " ", c.N))
	}
	if len(tried) > 0 {
		sentences = append(sentences, "By what they tried: "+strings.Join(tried, ", ")+".")
	}
	if len(r.Machines) > 0 {
		sentences = append(sentences, "Only the named machines were faulted: "+strings.Join(r.Machines, ", ")+".")
	}
	for _, c := range r.SetAside {
		sentences = append(sentences, fmt.Sprintf("Set aside: %d, because %s.", c.N, c.Name))
	}
	for _, what := range r.LeftOut {
		sentences = append(sentences, "Left out: "+what+".")
	}
	return sentences
}

// topic names what a scenario tries.
func (p *plan) topic(s scenario.Scenario) string {
	switch {
	case p.isDated(s):
		return "dates"
	case s.Machine.Uptime != p.home.Machine.Uptime:
		return "uptimes"
	case len(s.Faults) == 0:
		return "the machine as given"
	}
	topic := map[string]string{"leap": "steps", "glitch": "glitches"}[s.Faults[0].Kind()]
	if topic == "" {
		topic = s.Faults[0].Kind() + "s"
	}
	if slices.Contains(faultlist.Keys(s.Faults[0]), "clock") && faultlist.Clock(s.Faults[0]) == faults.Counter {
		return topic + " of the counter"
	}
	return topic
}

func (h *programHunt) leaveOut(format string, args ...any) {
	h.LeftOut = append(h.LeftOut, fmt.Sprintf(format, args...))
}

// noteLimits says what the choice asks for, and this program is not given.
func (h *programHunt) noteLimits() {
	if len(h.unsuffered) > 0 {
		h.leaveOut("%s and faults of the tick, which cannot be given to %s", strings.Join(h.unsuffered, ", "), h.noun())
	}
	if h.has(faults.Suspend{}) && h.longestSuspend < month {
		h.leaveOut("suspends of over %s, which take too long while other machines run on", text.Rounded(h.longestSuspend))
	}
	for _, t := range h.targets {
		if gaps := len(t.wall.gaps); gaps > mostSteps*mostManySteps && h.has(faults.Leap{Clock: faults.Wall}) {
			h.leaveOut("a step in every gap between reads; the fixed list meets about %d of the %d", mostSteps*mostManySteps, gaps)
			break
		}
	}
}

// noteUntried says what a short budget has cut from the fixed list.
func (h *programHunt) noteUntried() {
	untried := h.list[min(int64(len(h.list)), h.search.Result.Runs):]
	var topics []string
	for _, s := range untried {
		if topic := h.topic(s); !slices.Contains(topics, topic) {
			topics = append(topics, topic)
		}
	}
	if len(untried) > 0 {
		h.leaveOut("%d of the %d scenarios of the fixed list (%s), since the hunt ended first", len(untried), len(h.list), strings.Join(topics, ", "))
	}
}
