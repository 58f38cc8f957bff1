// Package verifytest checks timers, and code that uses clocks, from Go tests.
//
// A failure prints the smallest scenario found, as a file that can be saved and
// given to tickproof replay. Runs are seeded; two flags of go test change them:
//
//	-tickproof.runs N   how many scenarios to generate (default 1000)
//	-tickproof.seed N   which ones (default 1)
//
// It is apart from package verify because it and rapid register flags.
package verifytest

import (
	"errors"
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

var (
	runs = flag.Int64("tickproof.runs", 1000, "how many scenarios verifytest generates")
	seed = flag.Uint64("tickproof.seed", 1, "the seed of the scenarios that verifytest generates")
)

// Check fails tb if the subject breaks one of its properties, in the catalogue
// or in generated scenarios.
func Check(tb testing.TB, sub verify.Subject) {
	tb.Helper()
	Hunt(tb, sub.Check)
}

// Hunt fails tb if check returns an error for a scenario of the catalogue, or
// for a generated one. The function must be safe for concurrent use.
func Hunt(tb testing.TB, check func(scenario.Scenario) error) {
	tb.Helper()
	for _, s := range scenario.Catalogue() {
		if smallest, failure := verify.Shrink(tb.Context(), check, s); failure != nil {
			fail(tb, failure, smallest)
			return
		}
	}
	if *runs <= 0 {
		return
	}
	found, err := verify.Hunt(tb.Context(), check, verify.HuntOptions{Seed: *seed, Runs: *runs})
	if err := errors.Join(err, found.Failure); err != nil {
		fail(tb, err, found.Scenario)
	}
}

func fail(tb testing.TB, failure error, s scenario.Scenario) {
	tb.Helper()
	tb.Errorf("%v\nin this scenario, which can be saved for tickproof replay:\n\n%s", failure, s.Marshal())
}

// Scenarios returns the generator of [verify.Hunt] for use with rapid. Every
// choice is drawn through rapid, so it can shrink them.
func Scenarios() *rapid.Generator[scenario.Scenario] {
	return rapid.Custom(func(t *rapid.T) scenario.Scenario {
		return scenario.Generate(func(n uint64) uint64 { return rapid.Uint64Range(0, n-1).Draw(t, "choice") })
	})
}
