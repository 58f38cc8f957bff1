package sim

import (
	"testing"

	"github.com/tickproof/tickproof/internal/hunt"
)

var Patched = patched

// Find is Hunt, but it returns what Hunt would say.
func Find(t *testing.T, property func(*Clock) error, options ...Option) (found hunt.Report, report string, err error) {
	h := newHunt(t, property, options)
	found, err = h.find()
	return found, h.report(found), err
}

// Inject sets the flag until the test ends.
func Inject(t *testing.T, names ...string) {
	injectFlag = names
	t.Cleanup(func() { injectFlag = nil })
}
