// Package doctor answers "can I trust this machine's clocks?" in a few seconds.
//
// It samples the counter and the tick for the whole of that time, from core to
// core, and has package diagnose name the faults in the samples. It raises an
// alarm only for what a healthy machine cannot show, however busy it is. A
// sound verdict covers the time watched and no more, and no fault that both
// clocks share. The file docs/diagnosis.md describes the measurements.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/register"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

// Options say how [Examine] watches.
type Options struct {
	For          time.Duration // real time; default 3 s
	BeforeSample func()        // if not nil, called before each sample, on another goroutine
}

// Examine watches src. Cancelling ctx is no error: the report is then on what
// was seen so far, which is at least one sample.
func Examine(ctx context.Context, src source.Source, opts Options) (Report, error) {
	if opts.For < 0 {
		return Report{}, fmt.Errorf("the time to watch is %v, and may not be negative", opts.For)
	}
	opts.For = cmp.Or(opts.For, 3*time.Second)
	h := trace.Header{Frequency: src.Frequency(), Traits: src.Traits()}
	if err := source.Validate(h.Frequency, h.Traits); err != nil {
		return Report{}, fmt.Errorf("unusable source: %w", err)
	}
	w := newWatcher(src, h, opts)

	// The watcher has a goroutine to itself so that, should it fail to unpin, no
	// caller is left on one core.
	watched := make(chan error)
	go func() { watched <- w.watch(ctx) }()
	if err := <-watched; err != nil {
		return Report{}, err
	}

	r := Report{Source: h.Traits.Name, Reason: h.Traits.Reason}
	r.Clocksource, _ = register.Clocksource() // only Linux has one
	w.fill(&r)
	r.judge(w.analysis.Finish(), w.pinError)
	return r, nil
}
