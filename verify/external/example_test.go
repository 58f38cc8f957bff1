package external_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
	"github.com/tickproof/tickproof/verify/external"
)

// This takes the timer of examples/cpp, built as frame-timer, through the catalogue.
func ExampleSubject() {
	sub, err := external.Subject(context.Background(), []string{"./frame-timer"}, external.Options{})
	if err != nil {
		log.Fatal(err)
	}
	sub.Properties = []verify.Property{verify.Monotonic, verify.Bounded}

	for _, s := range scenario.Catalogue() {
		if err := sub.Check(s); err != nil {
			fmt.Printf("%s: %v\n", s.Name, err)
		}
	}
}
