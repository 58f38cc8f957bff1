package narrate_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/narrate"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

func TestEveryKindHasItsWords(t *testing.T) {
	told := map[string]bool{}
	for line, want := range map[string]string{
		"leap clock=wall read=2 by=-1s":           "the date went back 1 s at its second read",
		"leap clock=wall read=22 at=5ms by=1h":    "the date jumped forward 1 hour, 5 ms after its 22nd read",
		"leap clock=both read=111 by=400d":        "the counter and the tick jumped forward 400 days at their 111th reads",
		"leap at=2s by=-1500ms for=3m":            "the counter went back 1.5 s at 2 s into the run, which was undone 3 minutes later",
		"leap by=1s every=2s for=9s seed=1":       "the counter jumped forward 1 s at the start, and again every 2 s or so for 9 s",
		"glitch clock=tick at=1s by=-40ms":        "the tick read 40 ms behind for one read at 1 s into the run",
		"stall clock=wall at=1s":                  "the date stood still from 1 s into the run",
		"stall at=1s for=20ms every=1s":           "the counter stood still for 20 ms at 1 s into the run, and again every 1 s",
		"late-ticks at=1s for=2s":                 "the tick stood still for 2 s at 1 s into the run, and then caught up",
		"rate factor=0.5":                         "the counter ran at 0.5 times the true speed from the start",
		"drift clock=wall ppm=-500 for=1s":        "the date ran 500 parts in a million slow for 1 s from the start",
		"reset clock=wall at=1s":                  "the date went back to 1970 at 1 s into the run",
		"reset at=1s":                             "the counter started again from zero at 1 s into the run",
		"wrap clock=tick at=1s":                   "the tick wrapped around at 1 s into the run",
		"migrate at=1s offsets=[0s,1s]":           "the thread moved between 2 cores whose counters disagree at 1 s into the run",
		"slew at=1s ppm=500":                      "NTP ran the clocks 500 parts in a million fast from 1 s into the run",
		"leap clock=wall read=1 by=2m on=n1":      "on n1, the date jumped forward 2 minutes at its first read",
		"refuse-pin":                              "pinning to a core failed from the start",
		"suspend at=1s for=8h counter_stops=true": "the machine slept for 8 hours at 1 s into the run, and the counter did not count that time",
		"preempt at=1s by=30ms reads=3":           "the thread was held up for 30 ms within 3 reads at 1 s into the run",
		"slow by=5us":                             "every call of a clock took 5 us from the start",
	} {
		s, err := scenario.ParseLine(line)
		require.NoError(t, err)
		assert.Equal(t, want, narrate.Fault(s.Faults[0]), line)
		told[s.Faults[0].Kind()] = true
	}
	for _, kind := range faults.Kinds() {
		assert.Contains(t, told, kind.Zero.Kind())
	}
}

func TestSentence(t *testing.T) {
	back := []faults.Fault{faults.Leap{Clock: faults.Wall, Read: 2, By: -time.Second}}
	leapDay := source.Machine{Date: time.Date(2028, 2, 29, 12, 0, 0, 0, time.UTC), Uptime: 1 << 31 * time.Millisecond}

	assert.Empty(t, narrate.Sentence(source.Machine{}, nil))
	assert.Equal(t, "The date went back 1 s at its second read.", narrate.Sentence(source.Machine{}, back))
	assert.Equal(t, "The date began at 12:00:00 UTC on Tuesday 29 February 2028; the machine had been up for 24.9 days.",
		narrate.Sentence(leapDay, nil))
	assert.Regexp(t, `^The date went back[^;]*(;[^;]*){3}; and 96 more faults\.$`, narrate.Sentence(source.Machine{}, slices.Repeat(back, 100)))
}
