package scenario_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
)

// drawn returns the kinds that a choice generates, each with its clock if it names one.
func drawn(t *testing.T, choice scenario.Choice) string {
	seen := map[string]bool{}
	for seed := range uint64(400) {
		s := choice.Random(seed)
		require.NoError(t, s.Validate(), "%s", s.Marshal())
		require.True(t, choice.Admits(s), "%s", s.Marshal())
		for _, f := range s.Faults {
			words := append(strings.Fields(scenario.Describe(f)), "")
			if clock, ok := strings.CutPrefix(words[1], "clock="); ok {
				words[0] += ":" + clock
			}
			seen[words[0]] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(seen)), " ")
}

func TestAChoiceGeneratesWhatItNames(t *testing.T) {
	for list, want := range map[string]string{
		"honest":         "preempt refuse-pin slow suspend wrap:tick",
		"wall":           "drift:wall leap:wall rate:wall suspend",
		"calendar":       "",
		"calendar,wall":  "drift:wall leap:wall rate:wall suspend",
		"leap":           "leap leap:both leap:tick",
		"leap,wall":      "leap:wall",
		"stall,tick":     "stall:tick",
		"migrate, slow":  "migrate slow",
		"honest,migrate": "migrate preempt refuse-pin slow suspend wrap:tick",
		"tick":           "drift:tick glitch:tick late-ticks leap:tick rate:tick reset:tick stall:tick wrap:tick",
	} {
		choice, err := scenario.Choose(strings.Split(list, ","), "")
		require.NoError(t, err)
		require.Equal(t, want, drawn(t, choice), list)
	}
}

func TestClocksThatAreNeverReadAreLeftOut(t *testing.T) {
	require.NotContains(t, drawn(t, scenario.Choice{}), "wall")
	kinds := drawn(t, scenario.Choice{}.Without(faults.Tick))
	require.Contains(t, kinds, "leap:wall")
	require.NotContains(t, kinds, "tick")
}

func TestTheMachinesKeysAreOverridden(t *testing.T) {
	choice, err := scenario.Choose([]string{"honest"}, "uptime=0s call_cost=25ns counter_bits=32")
	require.NoError(t, err)
	healthy, _ := scenario.Named("healthy")
	for _, s := range []scenario.Scenario{choice.Random(1), choice.Random(2), choice.Apply(healthy)} {
		require.Zero(t, s.Machine.Uptime)
		require.Equal(t, 25*time.Nanosecond, s.Machine.CallCost)
		require.Equal(t, 32, s.Machine.CounterBits)
	}
	require.Equal(t, healthy.Machine.Frequency, choice.Apply(healthy).Machine.Frequency)
}

func TestTheRestOfTheMachineGoesWithTheKeysThatAreSet(t *testing.T) {
	for _, c := range [][2]string{{"honest", "frequency=1"}, {"all", "tick_unit=364d23h59m59.98s"}} {
		choice, err := scenario.Choose(c[:1], c[1])
		require.NoError(t, err)
		drawn(t, choice)
	}
}

func TestMistakesInAChoiceAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"onest", "", `did you mean "honest"?`},
		{"late-ticks,wall", "", "late-ticks is no fault of [wall]"},
		{"all", "uptim=1h", `did you mean "uptime"?`},
		{"all", "uptime", "not of the form key=value"},
		{"all", "tick_bits=65", "outside 1 to 64"},
	} {
		_, err := scenario.Choose(strings.Split(c[0], ","), c[1])
		require.ErrorContains(t, err, c[2])
	}
}
