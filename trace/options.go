package trace

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tickproof/tickproof/source"
)

// A bare log's tick is GetTickCount, which moves every 15.625 ms and is rounded
// down to a whole unit.
const (
	bareTickUnit = time.Millisecond
	bareTickStep = 15625*time.Microsecond + bareTickUnit
)

// Options say what a file does not. A field that is not zero overrides the
// file's own header, with a warning if the two differ. Messages name each field
// by the command's flag for it: TickBits is --tick-bits.
type Options struct {
	Frequency             uint64        // default: estimated from the first rows
	CounterBits, TickBits int           // default 64 and 32, or 64 for a GetTickCount64 column
	TickUnit, TickStep    time.Duration // default 1 ms and 16.625 ms

	// The names of the columns, where they are not among the usual ones.
	CounterColumn, TickColumn, TickAfterColumn, CoreColumn string

	Warn func(string) // nil drops warnings
}

// apply returns a file's header under the options, with defaults for all that
// neither gives but the frequency.
func (o Options) apply(h Header, tickBits int, in *lines) (Header, error) {
	given := Header{Frequency: o.Frequency, Traits: source.Traits{
		CounterBits: o.CounterBits, TickBits: o.TickBits, TickUnit: o.TickUnit, TickStep: o.TickStep,
	}}
	own := h.settings()
	for i, s := range given.settings() {
		value, old := s.get(), own[i].get()
		if value == "" || value == old {
			continue
		}
		flag := "--" + strings.ReplaceAll(s.key, "_", "-")
		if own[i].set(value) != nil {
			return Header{}, fmt.Errorf("%s: %s is %s; give %s", in.name, flag, value, s.want)
		}
		if old != "" {
			in.warn(fmt.Sprintf("%s: %s %s overrides the trace's own %s", in.name, flag, value, old))
		}
	}
	t := &h.Traits
	t.CounterBits = cmp.Or(t.CounterBits, 64)
	t.TickBits = cmp.Or(t.TickBits, tickBits)
	t.TickUnit = cmp.Or(t.TickUnit, bareTickUnit)
	t.TickStep = cmp.Or(t.TickStep, bareTickStep)
	if err := source.Validate(cmp.Or(h.Frequency, 1), *t); err != nil {
		return Header{}, fmt.Errorf("%s: %w; set --tick-step or --tick-unit", in.name, err)
	}
	return h, nil
}
