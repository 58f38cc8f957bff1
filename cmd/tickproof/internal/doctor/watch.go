package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/diagnosis"
	"github.com/tickproof/tickproof/internal/sample"
	"github.com/tickproof/tickproof/internal/unwrap"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

const (
	pause = time.Millisecond // between rounds, so as not to load the machine
	burst = 3                // samples on each visit, so that a glitch has neighbours
)

var errCannotPin = errors.New("this source cannot pin to a core")

// A watcher takes samples, and hands them to each of the measurements.
type watcher struct {
	src  source.Source
	opts Options
	clocks

	pinner   source.Pinner
	cores    []int // the first is home
	pinError error // the latest

	analysis  *diagnosis.Analysis
	late      lateness
	frequency frequency
	skew      skew
	costs     costs

	last                  trace.Sample
	samples               int64
	counterBack, tickBack int64
	watched               time.Duration
}

func newWatcher(src source.Source, h trace.Header, opts Options) *watcher {
	c := clocks{&unwrap.Clocks{Frequency: h.Frequency, Traits: h.Traits}}
	w := &watcher{src: src, opts: opts, clocks: c, analysis: diagnosis.NewAnalysis(h), frequency: frequency{clocks: c}, skew: skew{}}
	w.late = lateness{clocks: c, pass: func(s trace.Sample, late time.Duration) {
		w.frequency.add(s, late)
		w.analysis.Add(s, late)
	}}

	if pinner, ok := src.(source.Pinner); ok {
		w.pinner, w.cores = pinner, slices.Collect(pinner.AllowedCores().All())
	}
	if len(w.cores) == 0 {
		w.cores, w.pinError = []int{trace.NoCore}, errCannotPin
	}
	return w
}

// watch goes round the cores until the time is up, calling at home between each
// and the next.
func (w *watcher) watch(ctx context.Context) error {
	start := time.Now()
	over := func() bool {
		w.watched = time.Since(start)
		return w.watched >= w.opts.For || ctx.Err() != nil
	}
	for {
		home, err := w.visit(w.cores[0])
		for _, core := range w.cores[1:] {
			if err != nil || over() {
				break
			}
			home, err = w.roundTrip(home, core)
		}
		if err != nil {
			return err
		}
		if err := w.costs.measure(w.src); err != nil {
			return err
		}
		if over() {
			w.late.finish()
			return nil
		}
		time.Sleep(pause)
	}
}

// roundTrip goes to a core and back, and returns the new samples from home.
func (w *watcher) roundTrip(left [burst]trace.Sample, core int) (back [burst]trace.Sample, err error) {
	away, err := w.visit(core)
	if err != nil {
		return back, err
	}
	if back, err = w.visit(w.cores[0]); err == nil {
		w.skew.add(left[burst-1], away[burst/2], back[0], w.clocks)
	}
	return back, err
}

// visit takes samples on a core, or wherever the thread is if it cannot be pinned.
func (w *watcher) visit(core int) (samples [burst]trace.Sample, err error) {
	var previous source.CoreSet
	if core != trace.NoCore {
		if previous, err = w.pinner.Pin(core); err != nil {
			core, w.pinError = trace.NoCore, err
		}
	}
	for i := range samples {
		if w.opts.BeforeSample != nil {
			w.opts.BeforeSample()
		}
		samples[i] = trace.Sample(sample.Take(w.src, nil).Wrapped(w.src.Traits()))
		samples[i].Core = core
	}
	if core != trace.NoCore {
		if err := w.pinner.Unpin(previous); err != nil {
			return samples, fmt.Errorf("leaving core %d: %w", core, err)
		}
		w.skew.visit(core)
	}
	for _, s := range samples {
		w.countStepsBack(s)
		w.late.add(s)
	}
	return samples, nil
}

func (w *watcher) countStepsBack(s trace.Sample) {
	if w.samples++; w.samples == 1 {
		w.last = s
	}
	if w.samples > 1 && w.Ticks(w.last.TickAfter, s.Tick) < 0 || w.Ticks(s.Tick, s.TickAfter) < 0 {
		w.tickBack++
	}
	if w.counts(w.last, s) < 0 {
		w.counterBack++
	}
	w.last = s
}

func (w *watcher) fill(r *Report) {
	r.Watched, r.Samples = w.watched, w.samples
	r.ClaimedFrequency = w.Frequency
	r.MeasuredFrequency, r.FrequencyUncertainty = w.frequency.result()
	r.CounterCost, r.TickCost, r.ElapsedCost = w.costs.counter, w.costs.tick, w.costs.elapsed
	if w.costs.leastStep > 0 {
		r.Resolution = max(1, arith.Duration(uint64(w.costs.leastStep), w.Frequency))
	}
	r.TickStep, r.TickLag = w.Traits.TickStep, w.late.worst
	r.Cores = len(w.skew)
	r.Skew, r.SkewUncertainty = w.skew.result()
	r.CounterStepsBack, r.TickStepsBack = w.counterBack, w.tickBack
}
