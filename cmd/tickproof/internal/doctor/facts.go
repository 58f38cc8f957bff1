package doctor

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/tickproof/tickproof/internal/text"
)

// valueWidth leaves 20 of 100 columns for the label.
const valueWidth = 80

// Facts returns the measurements as labels and values, in plain words. A value
// that carries on from the line above has no label.
func (r Report) Facts() [][2]string {
	var facts [][2]string
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, [2]string{label, text.Shorten(value, valueWidth)})
		}
	}
	add("source", cmp.Or(r.Source, "unnamed"))
	add("chosen because", r.Reason)
	add("clocksource", r.Clocksource)
	add("watched", fmt.Sprintf("%s, %s", text.Rounded(r.Watched), count(r.Samples, "sample")))
	add("frequency", fmt.Sprintf("%d Hz claimed", r.ClaimedFrequency))
	add("", r.measuredFrequency())
	add("resolution", measured(r.Resolution))
	add("cost of a read", fmt.Sprintf("counter %s, tick %s, timer %s", measured(r.CounterCost), measured(r.TickCost), measured(r.ElapsedCost)))
	add("tick's lag", fmt.Sprintf("%s seen, up to %s stated", text.Rounded(r.TickLag), text.Rounded(r.TickStep)))
	add("skew of cores", r.skew())
	add("steps back", fmt.Sprintf("counter %d, tick %d", r.CounterStepsBack, r.TickStepsBack))

	label := "faults"
	for _, f := range r.Faults {
		add(label, f)
		label = ""
	}
	if len(r.Faults) == 0 {
		add(label, "none")
	}
	if r.FaultsOmitted > 0 {
		add("", fmt.Sprintf("and %d more", r.FaultsOmitted))
	}
	return facts
}

func measured(d time.Duration) string {
	if d == 0 {
		return "not measured"
	}
	return text.Rounded(d)
}

func (r Report) measuredFrequency() string {
	if r.FrequencyUncertainty == 0 {
		return "not measured"
	}
	claimed := float64(r.ClaimedFrequency)
	off, uncertainty := (float64(r.MeasuredFrequency)-claimed)/claimed, float64(r.FrequencyUncertainty)/claimed
	spell := func(share float64) string { return strconv.FormatFloat(share*1e6, 'f', 1, 64) + " ppm" }
	if max(off, -off, uncertainty) >= 0.002 {
		spell = func(share float64) string { return strconv.FormatFloat(share*100, 'f', 2, 64) + "%" }
	}
	way := "fast"
	if off < 0 {
		off, way = -off, "slow"
	}
	return fmt.Sprintf("%d Hz measured: %s %s, give or take %s", r.MeasuredFrequency, spell(off), way, spell(uncertainty))
}

func (r Report) skew() string {
	if r.SkewUncertainty == 0 {
		return "not measured"
	}
	if r.Skew <= r.SkewUncertainty {
		return fmt.Sprintf("none seen across %d cores; under %s", r.Cores, text.Rounded(r.Skew+r.SkewUncertainty))
	}
	return fmt.Sprintf("%s across %d cores, give or take %s", text.Rounded(r.Skew), r.Cores, text.Rounded(r.SkewUncertainty))
}
