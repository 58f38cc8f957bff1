package verify

import (
	"cmp"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/harm"
	"github.com/tickproof/tickproof/source"
)

// terms are what is promised at the present read. Each string says why a
// promise does not apply, and is empty if it does.
type terms struct {
	zero       Reading
	highest    time.Duration // of the readings since zero
	resolution time.Duration

	unbounded string
	leeway    time.Duration // on top of the bound

	unsmooth    string
	tolerance   tolerance
	grain       time.Duration // 2 counts + 2 µs
	steppedBack bool          // the tick did, in this read, which is worth a correction

	unrecovered     string
	recoveredAt     time.Duration
	recoveredWithin tolerance

	excused  bool // by the fast path's exception
	cutShort string
}

// A tolerance is one part in so many.
type tolerance time.Duration

const (
	noDrift    tolerance = 1000
	drifting   tolerance = 500
	afterStall tolerance = 100
	afterRate  tolerance = 50
)

// The contract's figures.
const (
	honestDrift  = harm.TrueSpeed / 2000
	denseGap     = time.Millisecond
	coarsestTick = 20 * time.Millisecond
	settleJump   = 3 * time.Second
	settleSlowly = 10 * time.Second
)

func contractBound(t source.Traits) time.Duration { return 2*t.TickStep + 5*time.Microsecond }

// A simulation works out the terms from what the faults have done.
type simulation struct {
	witness harm.Witness
	probe   *probe
	terms   *terms
	wrap    time.Duration // of the counter, at its claimed rate

	counter, tick harm.Summary
	previous      Reading
	lost          string // why the tick cannot be followed, where its summary does not say
	harmed        bool
	sparse        bool // since the first harm

	steps                   uint64        // of the tick back, that the timer has seen
	stepLeeway, driftLeeway time.Duration // for those
}

func newSimulation(witness harm.Witness, p *probe, t *terms) *simulation {
	counts := arith.Mask(p.traits.CounterBits)
	return &simulation{witness: witness, probe: p, terms: t, wrap: arith.Duration(max(counts, counts+1), p.frequency)}
}

func (s *simulation) begin(zero *Reading) {
	*s = simulation{witness: s.witness, probe: s.probe, terms: s.terms, wrap: s.wrap, previous: *zero}
	s.assess()
	if s.tick.SetBacks > 0 {
		s.lost = "the tick stepped back while the timer started"
	}
	s.harmed = s.anyHarm()
	s.settle()
}

func (s *simulation) update(r *Reading) {
	s.terms.steppedBack = s.probe.sawLower
	changed := r.Return >= min(s.counter.Until, s.tick.Until)
	if changed {
		s.assess()
	}
	if s.lost == "" && (s.probe.neglected || r.Call-s.previous.Return > s.probe.longestTickGap) {
		s.lost, changed = "the tick went unread for half its wrap", true
	}
	if s.lost == "" && s.tick.SetBacks > s.steps {
		s.stepBack(r)
		changed = true
	}
	if !s.sparse && (s.harmed || changed && s.anyHarm()) {
		since := s.previous
		if jumped := max(s.counter.Jumped, s.counter.SetBack); !s.harmed && jumped > since.Return {
			since = Reading{Call: jumped, Return: jumped}
		}
		s.harmed, s.sparse = true, max(r.Call-since.Call, r.Return-since.Return) > denseGap
		changed = changed || s.sparse
	}
	if changed {
		s.settle()
	}
	s.previous.Call, s.previous.Return = r.Call, r.Return
}

func (s *simulation) assess() {
	s.counter = s.witness.ToCounter(s.terms.zero.Call)
	s.tick = s.witness.ToTick(s.terms.zero.Call)
}

// stepBack deals with a step back of the tick that is not yet accounted for.
// Only one that the timer sees as a lower tick can be carried across, and only
// if the counter cannot have wrapped unseen meanwhile.
func (s *simulation) stepBack(r *Reading) {
	gap, took, tookBefore := r.Return-s.probe.earlierTickCall, r.Return-r.Call, s.previous.Return-s.previous.Call
	switch {
	case s.tick.SetBacks > s.steps+1:
		s.lost = "the tick stepped back twice between reads"
	case !s.probe.sawTick || s.probe.tickReturn < s.tick.SetBack:
		// The timer has yet to look.
	case !s.probe.sawLower:
		s.lost = "the tick stepped back unseen, which looks like a stall"
	case gap >= s.wrap/2-s.wrap/1000 || max(took, tookBefore) >= s.wrap/17:
		s.lost = "the tick stepped back when it was needed to count the counter's wraps"
	default:
		// Only the counter measured the gap, so no timer can do better than its
		// whole counts and its drift. Either end may be anywhere within its read.
		s.steps++
		step, counts := s.probe.traits.TickStep, arith.Duration(2, s.probe.frequency)
		if counts > step {
			s.stepLeeway += counts
		}
		s.driftLeeway = arith.Add(s.driftLeeway, 2*step+counts+gap/1999+took+tookBefore)
	}
}

func (s *simulation) drifts() bool { return s.counter.SpeedChanged != harm.Never }

func (s *simulation) offRate() bool {
	return s.counter.Slowest < harm.TrueSpeed-honestDrift || s.counter.Fastest > harm.TrueSpeed+honestDrift
}

func (s *simulation) counterLies() bool {
	return max(s.counter.Jumped, s.counter.SetBack, s.counter.Stalled) != harm.Never || s.offRate()
}

func (s *simulation) anyHarm() bool { return s.counterLies() || s.tick.Stalled != harm.Never }

// wrapsTooSoon goes by the faster of the counter's claimed and real rates.
func (s *simulation) wrapsTooSoon(least time.Duration) bool {
	return arith.MulDiv(uint64(s.wrap), uint64(harm.TrueSpeed), uint64(s.counter.Fastest)) < uint64(least)
}

func why(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

func (s *simulation) settle() {
	t, step := s.terms, s.probe.traits.TickStep
	irregular := cmp.Or(s.lost,
		why(s.tick.Jumped != harm.Never, "the tick leapt or glitched"),
		why(s.tick.SpeedChanged != harm.Never, "the tick ran at the wrong rate"),
		why(s.tick.SetBacks > 0 && s.counterLies(), "both clocks lied"))
	tooNarrow := why(s.wrapsTooSoon(4*step), "the counter wraps within four steps of the tick")

	t.unbounded = cmp.Or(irregular, why(s.tick.Stalled != harm.Never, "the tick stalled"),
		why(s.tick.SetBacks > 0, tooNarrow))
	t.unsmooth = cmp.Or(t.unbounded, why(s.counterLies(), "the counter lied"), tooNarrow)
	t.grain = arith.Duration(2*uint64(harm.TrueSpeed), s.probe.frequency)/time.Duration(s.counter.Slowest) + 2*time.Microsecond + s.stepLeeway
	t.leeway, t.tolerance = s.stepLeeway, noDrift
	if s.drifts() {
		t.leeway, t.tolerance = arith.Add(s.stepLeeway, s.driftLeeway), drifting
	}

	t.unrecovered = cmp.Or(irregular, why(!s.harmed, "there was no fault to recover from"), tooNarrow,
		why(s.tick.SetBacks > 0, "the tick stepped back"),
		why(step > coarsestTick, "the tick's step is over 20 ms"),
		why(s.sparse, "reads were over 1 ms apart"),
		why(s.counter.Slowest < harm.TrueSpeed/3 || s.counter.Fastest > 3*harm.TrueSpeed,
			"the counter's rate was outside 1/3 to 3 times"))
	t.recoveredAt, t.recoveredWithin = arith.Add(max(s.counter.Jumped, s.counter.SetBack), settleJump), drifting
	if stalled := max(s.counter.Stalled, s.tick.Stalled); stalled != harm.Never {
		t.recoveredAt, t.recoveredWithin = max(t.recoveredAt, arith.Add(stalled, settleSlowly)), afterStall
	}
	if s.offRate() {
		t.recoveredAt, t.recoveredWithin = max(t.recoveredAt, arith.Add(s.counter.SpeedChanged, settleSlowly)), afterRate
	}
}
