// Package seeded makes rapid draw the same cases on every run of a test that
// imports it. The flags -rapid.seed (0 is random) and -rapid.checks still override it.
package seeded

import (
	"flag"
	"os"

	_ "pgregory.net/rapid" // registers the flags
)

func init() {
	if os.Getenv("RAPID_SEED") != "" {
		return
	}
	if err := flag.Set("rapid.seed", "274323"); err != nil {
		panic(err)
	}
}
