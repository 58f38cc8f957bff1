package replay

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/unwrap"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

// ByClock has a length of time for the counter, the tick and the wall clock.
type ByClock [faults.Wall + 1]time.Duration

// A Glance is what the clocks themselves showed at one read, with no timer between.
type Glance struct {
	Index int64 // as of a timer's reading
	Zero  bool
	At    time.Duration
	Ahead ByClock   // of the time that has passed since the zero
	Date  time.Time // zero if this read has no wall clock
}

// Clocks returns those that the input has, the most trusted first.
func (in Input) Clocks() (clocks []faults.Clock) {
	if in.Trace == nil || !in.Trace.Header.NoTick {
		clocks = append(clocks, faults.Tick)
	}
	if in.Trace == nil || !in.Trace.Header.NoCounter {
		clocks = append(clocks, faults.Counter)
	}
	if in.Trace == nil || in.Trace.Header.HasWall() {
		clocks = append(clocks, faults.Wall)
	}
	return clocks
}

// Watch shows the clocks at each read of a scenario, or each row of a trace.
func (in Input) Watch(observe func(Glance)) error {
	if in.Trace == nil {
		return watchScenario(in, observe)
	}
	for glance, err := range in.rows {
		if err != nil {
			return err
		}
		observe(glance)
	}
	return nil
}

func watchScenario(in Input, observe func(Glance)) error {
	var seen sampler
	var meter odometer
	var zero, last verify.Reading
	clocks := in.Clocks()
	subject := verify.Subject{New: func(src source.Source) (verify.Timer, error) {
		seen.src = src
		seen.Reset()
		return &seen, nil
	}}
	_, err := verify.Run(subject, in.Scenario, func(r verify.Reading) {
		if r.Zero {
			zero = r
			meter = odometer{Clocks: unwrap.Clocks{Frequency: seen.src.Frequency(), Traits: seen.src.Traits()}, last: seen.Sample}
			meter.Traits.CounterBits = 64 // so that a narrow counter's wrap shows, as it does to a timer
		} else {
			meter.advance(seen.Sample, r.Call-last.Call)
		}
		last = r
		glance := Glance{Index: r.Index, Zero: r.Zero, At: r.Call, Date: seen.Wall}
		for _, clock := range clocks {
			glance.Ahead[clock] = errorOf(meter.elapsed[clock], zero, r)
		}
		observe(glance)
	})
	return err
}

// errorOf returns how far a value is from any time that can have passed from the zero to r.
func errorOf(value time.Duration, zero, r verify.Reading) time.Duration {
	return arith.Sub(value, min(max(value, r.Call-zero.Return), r.Return-zero.Call))
}

// A sampler takes a timer's place, to see the clocks as a timer would.
type sampler struct {
	trace.Sample
	src source.Source
}

func (s *sampler) Reset() { s.Elapsed() }

func (s *sampler) Elapsed() time.Duration {
	s.Counter, s.Tick = s.src.Counter(), s.src.TickCount()
	if dater, ok := s.src.(source.Dater); ok {
		s.Wall = dater.Date()
	}
	return 0
}

// An odometer adds up how far each clock has gone, forward and back.
type odometer struct {
	unwrap.Clocks
	last    trace.Sample
	elapsed ByClock

	// The counter's way is kept in two parts, so that it neither overflows nor is rounded twice.
	seconds time.Duration
	counts  int64
}

// advance goes on to the next sample. The time that has passed, roughly, tells how
// often a narrow clock has wrapped.
func (o *odometer) advance(s trace.Sample, passed time.Duration) {
	if o.Frequency > 0 {
		step, frequency := o.Counts(o.last.Counter, s.Counter, passed), int64(min(o.Frequency, 1<<61))
		o.counts += step % frequency
		o.seconds = arith.Add(o.seconds, arith.SignedDuration(step/frequency+o.counts/frequency, 1))
		o.counts %= frequency
		o.elapsed[faults.Counter] = arith.Add(o.seconds, arith.SignedDuration(o.counts, o.Frequency))
	}

	units := max(0, passed) / o.Traits.TickUnit
	ticked := arith.Add(units*o.Traits.TickUnit, o.Ticked(o.last.Tick+uint64(units), s.Tick))
	o.elapsed[faults.Tick] = arith.Add(o.elapsed[faults.Tick], ticked)

	switch {
	case s.Wall.IsZero(): // it was damaged
		s.Wall = o.last.Wall
	case o.last.Wall.IsZero():
		o.elapsed[faults.Wall] = o.elapsed[faults.Tick]
	default:
		o.elapsed[faults.Wall] = arith.Add(o.elapsed[faults.Wall], s.Wall.Sub(o.last.Wall))
	}
	o.last = s
}
