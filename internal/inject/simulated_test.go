package inject_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/faultlist"
	"github.com/tickproof/tickproof/internal/inject"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
)

func TestASimulationShowsWhatAPlainSourceDoes(t *testing.T) {
	var stillReads, otherReads int
	for seed := range uint64(400) {
		s := scenario.Random(seed)
		fake, tl := compile(t, s)
		plain, simulation := inject.New(fake, fake.Now, tl), inject.Simulate(compile(t, s))
		n := 0
		for step := range s.Steps(fake.Now) {
			fake.Advance(step.At - fake.Now())
			plain.BeginRead()
			want := inject.Still{At: fake.Now(), Counter: plain.Counter(), Tick: plain.TickCount()}

			at, got := simulation.BeginStill(step.At)
			if got != nil {
				stillReads++
			} else {
				otherReads++
				got = &inject.Still{At: at, Counter: simulation.Counter(), Tick: simulation.TickCount()}
			}
			if *got != want || at != want.At {
				t.Fatalf("seed %d, read %d: got %+v at %v, want %+v", seed, n, *got, at, want)
			}
			if n++; n%50 == 0 { // this has to bring the fake up to true time
				require.Equal(t, plain.Date(), simulation.Date(), "seed %d, read %d", seed, n)
			}
		}
		require.Equal(t, fake.Now(), simulation.Now(), "seed %d", seed)
	}
	require.Greater(t, min(stillReads, otherReads), 100_000)
}

func compile(t *testing.T, s scenario.Scenario) (*source.Fake, *timeline.Timeline) {
	fake, err := source.NewFake(s.Machine)
	require.NoError(t, err)
	tl, err := faultlist.Compile(inject.Machine(fake, fake.Now), s.Faults...)
	require.NoError(t, err)
	return fake, tl
}
