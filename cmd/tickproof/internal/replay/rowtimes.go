package replay

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/diagnosis"
	"github.com/tickproof/tickproof/internal/unwrap"
	"github.com/tickproof/tickproof/trace"
	"github.com/tickproof/tickproof/verify"
)

// The faults named in a trace are timed by its trusted clock, with what that clock
// lost put back. This file gives the rows, and the readings taken at them, the same
// times. Each is a sum of measured steps: the faults only say whose step to take.

// Blur is how far a row's time may be from that of the fault which it first shows.
func (in Input) Blur() time.Duration {
	if in.Trace == nil {
		return 0
	}
	h := in.Trace.Header
	return max(h.Traits.TickStep, h.WallStep/8) + 20*time.Microsecond
}

// Follow is [Input.Run], but where a trace's trusted clock has faults of its own,
// the times and errors of the readings are free of them. The outcomes are the same.
func (in Input) Follow(sub verify.Subject, observe func(verify.Reading)) (verify.Verdict, error) {
	if in.Trace == nil || !in.TrustedIsFaulty() {
		return in.Run(sub, observe)
	}
	next, stop := iter.Pull2(in.rows)
	defer stop()
	var worst time.Duration
	breaks := map[int64]verify.Reading{}
	verdict, err := in.Run(sub, func(r verify.Reading) {
		if !r.Zero {
			row, _, _ := next() // Run meets any error too, and then gives no verdict
			lost := row.At - r.Call
			r.Call, r.Return, r.Error = row.At, arith.Add(r.Return, lost), arith.Sub(r.Error, lost)
		}
		worst = max(worst, r.Error.Abs())
		if r.Breaks {
			breaks[r.Index] = r
		}
		if observe != nil {
			observe(r)
		}
	})
	verdict.WorstError = worst
	for i, result := range verdict.Results {
		if r, ok := breaks[result.Reading.Index]; ok && result.Status == verify.Broken {
			verdict.Results[i].Reading = r
		}
	}
	return verdict, err
}

// TrustedIsFaulty reports whether a fault is named in the clock that a trace is judged against.
func (in Input) TrustedIsFaulty() bool { return len(in.faultsOf(in.Clocks()[0])) > 0 }

// rows yields a trace's rows, and then the error that ends it early, if any does.
func (in Input) rows(yield func(Glance, error) bool) {
	file, err := os.Open(in.Trace.path)
	if err != nil {
		yield(Glance{}, err)
		return
	}
	defer func() { _ = file.Close() }() // it was only read
	reader, err := trace.NewReader(file, in.Trace.path, in.Trace.options)
	if err != nil {
		yield(Glance{}, err)
		return
	}
	keeper := in.newTimekeeper()
	for {
		s, err := reader.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				yield(Glance{}, err)
			}
			return
		}
		if !yield(keeper.place(s), nil) {
			return
		}
	}
}

// A timekeeper gives each row its time.
type timekeeper struct {
	odometer
	clocks []faults.Clock
	spans  [faults.Wall + 1][]span // when each clock is faulty
	blur   time.Duration

	rows int64
	now  time.Duration
}

type span struct{ from, to time.Duration }

func (in Input) newTimekeeper() *timekeeper {
	k := &timekeeper{clocks: in.Clocks(), blur: in.Blur()}
	k.Clocks = unwrap.Clocks{Frequency: in.Trace.Header.Frequency, Traits: in.Trace.Header.Traits}
	for _, clock := range k.clocks {
		k.spans[clock] = spansOf(in.faultsOf(clock), in.Trace.Length/time.Duration(max(1, in.Trace.Rows-1)))
	}
	return k
}

func (k *timekeeper) place(s trace.Sample) Glance {
	k.rows++
	if k.rows == 1 {
		k.last = s
	}
	before := k.elapsed
	k.advance(s, k.Ticked(k.last.Tick, s.Tick))
	var steps ByClock
	for _, clock := range k.clocks {
		steps[clock] = arith.Sub(k.elapsed[clock], before[clock])
	}
	if k.rows > 1 {
		steps[faults.Wall] = arith.Sub(steps[faults.Wall], s.Stepped)
		k.now = arith.Add(k.now, k.passed(steps, s.Wall.IsZero()))
	}

	glance := Glance{Index: k.rows, At: k.now, Date: s.Wall}
	for _, clock := range k.clocks {
		glance.Ahead[clock] = arith.Sub(k.elapsed[clock], k.now)
	}
	return glance
}

// passed returns the trusted clock's step, or another's where the trusted one is at fault.
// With no other to ask, a step back is taken to have been instant.
func (k *timekeeper) passed(steps ByClock, dateless bool) time.Duration {
	trusted := k.clocks[0]
	own := steps[trusted]
	for _, witness := range k.clocks[1:] {
		other := steps[witness]
		if other < 0 || witness == faults.Wall && dateless {
			continue
		}
		if own < 0 {
			return other
		}
		step := span{k.now, arith.Add(k.now, min(own, other))}
		fault := distance(k.spans[trusted], step)
		if fault <= arith.Add(k.blur, (own-other).Abs()) && fault < distance(k.spans[witness], step) {
			return other
		}
	}
	return max(0, own)
}

// faultsOf returns the faults named in a clock. An honest wrap is none.
func (in Input) faultsOf(clock faults.Clock) []faults.Fault {
	return slices.DeleteFunc(slices.Clone(in.Scenario.Faults), func(f faults.Fault) bool {
		_, wraps := f.(faults.Wrap)
		return wraps || diagnosis.ClockOf(f) != clock
	})
}

// spansOf joins the spans of faults that are in order of time. Rows are about gap apart.
func spansOf(list []faults.Fault, gap time.Duration) (spans []span) {
	for _, f := range list {
		from, to := f.Span()
		if glitch, ok := f.(faults.Glitch); ok {
			to = arith.Add(to, arith.Times(uint64(max(1, glitch.Reads)), gap))
		}
		if last := len(spans) - 1; last >= 0 && from <= spans[last].to {
			spans[last].to = max(spans[last].to, to)
		} else {
			spans = append(spans, span{from, to})
		}
	}
	return spans
}

// distance returns how far s is from the nearest of the spans.
func distance(spans []span, s span) time.Duration {
	next, _ := slices.BinarySearchFunc(spans, s.from, func(c span, t time.Duration) int { return cmp.Compare(c.to, t) })
	nearest := arith.Forever
	if next > 0 {
		nearest = s.from - spans[next-1].to
	}
	if next < len(spans) {
		nearest = min(nearest, max(0, spans[next].from-s.to))
	}
	return nearest
}
