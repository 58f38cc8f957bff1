package lease_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickproof/tickproof/examples/lease"
	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

// A clockMaker is World.Clock or World.GuardedClock.
type clockMaker func(*verify.World, scenario.Scenario) (func() time.Time, error)

// oneHolder has two clients on sound machines compete for a lease, from a
// server that suffers the scenario.
func oneHolder(serverClock clockMaker, s scenario.Scenario) error {
	var world verify.World
	faulty, err := serverClock(&world, s)
	sound, err2 := world.Clock(scenario.Scenario{})
	if err := errors.Join(err, err2); err != nil {
		return fmt.Errorf("%w: %w", verify.ErrNoVerdict, err)
	}
	server, first, second := &lease.Server{Now: faulty}, &lease.Client{Now: sound}, &lease.Client{Now: sound}
	for world.Elapsed() < 20*time.Second {
		for _, client := range []*lease.Client{first, second} {
			if !client.Holds() {
				client.Acquire(server)
			}
		}
		if first.Holds() && second.Holds() {
			return fmt.Errorf("two holders at %v", world.Elapsed())
		}
		world.Advance(100 * time.Millisecond)
	}
	return nil
}

func Example() {
	leap, _ := scenario.Named("q274323")
	fmt.Println("unguarded:", oneHolder((*verify.World).Clock, leap))
	fmt.Println("guarded:  ", oneHolder((*verify.World).GuardedClock, leap))
	// Output:
	// unguarded: two holders at 5.1s
	// guarded:   <nil>
}

// Nobody has to think of the leap: a hunt finds one.
func Example_hunt() {
	for _, serverClock := range []clockMaker{(*verify.World).Clock, (*verify.World).GuardedClock} {
		found, err := verify.Hunt(context.Background(), func(s scenario.Scenario) error {
			// No timer can help if the tick lies too, so keep to leaps of the counter.
			s.Faults = slices.DeleteFunc(slices.Clone(s.Faults), func(f faults.Fault) bool {
				leap, ok := f.(faults.Leap)
				return !ok || leap.Clock != faults.Counter
			})
			s.Machine = source.Machine{Frequency: s.Machine.Frequency}
			return oneHolder(serverClock, s)
		}, verify.HuntOptions{Seed: 1, Runs: 1000})
		if err != nil {
			panic(err)
		}
		fmt.Println("found:", found.Failure != nil, "with faults:", len(found.Scenario.Faults))
	}
	// Output:
	// found: true with faults: 1
	// found: false with faults: 0
}
