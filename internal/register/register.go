// Package register reads the processor's own counter, on the platforms where
// package source offers it, and asks whether Linux keeps time by it.
package register

// Mark is embedded in a source whose Counter is Read. A timer then calls Read
// directly, which saves an eighth of a read in a tight loop.
type Mark struct{}

func (Mark) marked() {}

// IsCounterOf reports whether src embeds Mark. One that wraps such a source in an
// interface does not, as it may change what the counter shows.
func IsCounterOf(src interface{ Counter() uint64 }) bool {
	_, ok := src.(interface{ marked() })
	return ok
}
