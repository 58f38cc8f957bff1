package diagnosis

import (
	"cmp"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/trace"
)

// anyLag is a tick step so long that the tick vouches for nothing.
const anyLag = 365 * 24 * time.Hour

// A row is a sample with each clock as the time since the first row.
type row struct {
	trace.Sample
	counts  int64
	elapsed [faults.Wall + 1]time.Duration
	bracket time.Duration // from the first read of the tick to the second
}

// A view holds one clock against another, by showing them to a finder as its
// counter and its tick.
type view struct {
	*finder
	judged, trusted faults.Clock

	// A clock alone is held against its own steps forward, so only steps back show.
	before               row
	forward, longestBack time.Duration
	countsNamed          int64 // that the counter has lost in the steps named so far
	firstStep            int64 // its row
}

func newView(h trace.Header, judged, trusted faults.Clock) *view {
	shown := trace.Header{Frequency: uint64(time.Second), Traits: source.Traits{CounterBits: 64, TickBits: 64, TickUnit: 1}}
	if judged == faults.Counter {
		shown.Frequency = h.Frequency
	}
	switch {
	case judged == trusted:
		shown.Traits.TickStep = anyLag
	case trusted == faults.Tick:
		shown.Traits.TickStep = min(arith.Add(h.WallStep, h.Traits.TickStep), anyLag)
	default:
		shown.Traits.TickStep = min(arith.Add(h.WallStep, arith.Duration(1, h.Frequency)), anyLag)
	}
	v := &view{finder: newFinder(shown), judged: judged, trusted: trusted}
	v.excusesDelays = true
	if judged == trusted {
		v.timeUnit = time.Microsecond
	}
	return v
}

func (v *view) add(r row) {
	now := r.elapsed[v.trusted]
	s := trace.Sample{Counter: uint64(r.elapsed[v.judged]), Core: trace.NoCore}
	if v.judged == v.trusted {
		v.followAlone(r)
		now, s.Counter = v.forward, uint64(v.forward)
	}
	if v.judged == faults.Counter {
		s.Counter, s.Core = uint64(r.counts+v.countsNamed), r.Core
	}
	s.Tick, s.TickAfter = uint64(now), uint64(now)
	v.finder.add(s, r.bracket)
}

// followAlone names a step back just as the rows show it, and hides it from the
// finder. Where cores are known, the finder must tell a step from their skew.
func (v *view) followAlone(r row) {
	step := arith.Sub(r.elapsed[v.judged], v.before.elapsed[v.judged])
	if step < 0 {
		v.firstStep = cmp.Or(v.firstStep, v.next.row+1)
		v.longestBack = max(v.longestBack, step.Abs())
		if v.judged != faults.Counter || r.Core == trace.NoCore {
			v.namer.keep(faults.Leap{At: min(v.forward, horizon), By: max(step, -arith.Forever)})
			v.countsNamed += v.before.counts - r.counts
		}
	}
	v.forward, v.before = arith.Add(v.forward, max(0, step)), r
}

// finish returns the faults as those of the real clocks. Rows come and go with
// the program that logged them, so none is placed by read: a scenario with no
// such fault can be injected into any program.
func (v *view) finish() (found []faults.Fault, length time.Duration) {
	shown, length := v.finder.finish()
	clock := map[faults.Clock]faults.Clock{faults.Counter: v.judged, faults.Tick: v.trusted}
	gap := max(1, threeFigures(length/time.Duration(max(1, v.last.row-1))))
	for _, f := range shown {
		switch f := f.(type) {
		case faults.Leap:
			f.Clock = clock[f.Clock]
			found = append(found, f)
		case faults.Stall:
			f.Clock = clock[f.Clock]
			found = append(found, f)
		case faults.Rate:
			f.Clock = clock[f.Clock]
			found = append(found, f)
		case faults.Glitch:
			found = append(found, faults.Leap{Clock: clock[f.Clock], At: f.At, By: f.By, For: min(arith.Times(uint64(max(1, f.Reads)), gap), horizon)})
		case faults.LateTicks:
			found = append(found, faults.Stall{Clock: v.trusted, At: f.At, For: f.For}, faults.Leap{Clock: v.trusted, At: f.At + f.For, By: f.For})
		case faults.Migrate:
			found = append(found, f)
		}
	}
	return found, length
}
