package scenario_test

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
)

func times(r scenario.Reads, now func() time.Duration) (all []time.Duration) {
	for step := range (scenario.Scenario{Reads: r}).Steps(now) {
		if step.Reset {
			step.At = -step.At
		}
		all = append(all, step.At)
	}
	return all
}

func TestSchedules(t *testing.T) {
	type list = []time.Duration // resets are shown as negative
	require.Equal(t, list{10, 20, 30}, times(scenario.Reads{Every: 10, For: 35}, nil))
	require.Equal(t, list{10, 20, 130, 140}, times(scenario.Reads{Every: 10, For: 200, Burst: 2, Idle: 100}, nil))
	require.Equal(t, list{3, 7, -7, 9}, times(scenario.Reads{At: list{3, 7, 9}, Resets: list{7}}, nil))
	require.Equal(t, list{10, 15, 20, 99}, times(scenario.Reads{Every: 10, For: 20, At: list{15, 99}}, nil))
	require.Equal(t, list{5, 40, 50}, times(scenario.Reads{Every: 10, For: 50, At: list{5}}, func() time.Duration { return 31 }))
	require.Len(t, times(scenario.Reads{}, nil), 20_000)

	jittered := times(scenario.Reads{Every: 10, For: 1000, Jitter: 9}, nil)
	require.True(t, slices.IsSorted(jittered))
	require.NotEqual(t, times(scenario.Reads{Every: 10, For: 1000}, nil), jittered)
	for i, at := range jittered {
		require.InDelta(t, 10*i+5, at, 5)
	}
}

func TestTheDefaultRunOutlastsItsFaults(t *testing.T) {
	s := scenario.Scenario{Faults: []faults.Fault{faults.Reset{At: time.Minute}}}
	require.Equal(t, 75*sec, s.End())
}

func TestCatalogue(t *testing.T) {
	names := map[string]bool{}
	for _, s := range scenario.Catalogue() {
		require.NotEmpty(t, s.Story, s.Name)
		require.NotEmpty(t, s.Source, s.Name)
		require.False(t, names[s.Name], s.Name)
		names[s.Name] = true
	}
	_, ok := scenario.Named("q274323")
	require.True(t, ok)
	_, ok = scenario.Named("")
	require.False(t, ok)
}

func TestGeneratedScenariosAreValidAndCoverEveryKind(t *testing.T) {
	drawn := map[string]int{}
	for seed := range uint64(5000) {
		s := scenario.Random(seed)
		require.NoError(t, s.Validate(), "%s", s.Marshal())
		for _, f := range s.Faults {
			drawn[f.Kind()]++
		}
	}
	for _, kind := range faults.Kinds() {
		require.Greater(t, drawn[kind.Zero.Kind()], 100, kind.Zero.Kind())
	}
	require.NoError(t, scenario.Generate(func(uint64) uint64 { return 0 }).Validate())
	require.NoError(t, scenario.Generate(func(n uint64) uint64 { return n - 1 }).Validate())
}

// A saved scenario must give the same clock values on every platform, and in
// every later release.
func TestFormat1KeepsItsMeaning(t *testing.T) {
	s, err := parse(format1(t))
	require.NoError(t, err)
	fake, src, err := s.Build()
	require.NoError(t, err)
	sum := fnv.New64a()
	for step := range s.Steps(fake.Now) {
		fake.Advance(step.At - fake.Now())
		src.BeginRead()
		require.NoError(t, binary.Write(sum, binary.BigEndian, []uint64{src.Counter(), src.TickCount(), uint64(fake.Now())}))
	}
	require.Equal(t, uint64(0xa5846285e7de030e), sum.Sum64())
}
