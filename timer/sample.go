package timer

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

// A sample is one read of the tick between two of the counter. In that order
// the counter measures any preemption, which a coarse tick could not.
type sample struct {
	before, after uint64        // the counter
	ticked        time.Duration // how far the tick has gone forward since the previous sample
	steppedBack   time.Duration // and how far back

	// The counts since the previous sample and within this one, each by the shortest way. The rule fills them in.
	between, during int64

	// A blurred sample has no usable counter values. It took so long that the
	// tick moved by 2G or more, and ticked runs to its end.
	blurred bool
}

// A sampler reads the clocks, and unwraps the tick.
type sampler struct {
	src                         source.Source
	counterMask, tickMask       uint64
	tickUnit, tickStep          time.Duration
	counterWrap                 time.Duration
	narrow, oneClock, cheapTick bool

	started             bool
	lastTick            uint64
	ticked, steppedBack time.Duration // not yet handed out in a sample
}

func newSampler(src source.Source, frequency uint64, traits source.Traits, oneClock bool) sampler {
	return sampler{
		src:         src,
		counterMask: arith.Mask(traits.CounterBits),
		tickMask:    arith.Mask(traits.TickBits),
		tickUnit:    traits.TickUnit,
		tickStep:    traits.TickStep,
		counterWrap: arith.Duration(arith.Mask(traits.CounterBits), frequency),
		narrow:      traits.CounterBits < wideBits,
		oneClock:    oneClock,
		cheapTick:   traits.CoarseTick() && !traits.CostlyTick,
	}
}

func (s *sampler) take(out *sample) {
	seen := s.ticked
	switch {
	case s.oneClock:
		s.readTick()
		*out = sample{before: s.lastTick, after: s.lastTick, ticked: s.ticked, steppedBack: s.steppedBack}
	case s.narrow:
		s.takeNarrow(out)
	case s.cheapTick:
		s.takeWithinOneTick(out)
	default:
		s.readAll(out)
	}
	s.ticked -= out.ticked
	if out.steppedBack == 0 {
		return
	}
	s.steppedBack -= out.steppedBack

	// A tick that went both ways in this sample counts by where it ended.
	bothWays := min(out.ticked-seen, out.steppedBack)
	out.ticked -= bothWays
	out.steppedBack -= bothWays
}

func (s *sampler) readAll(out *sample) {
	out.before = s.src.Counter()
	s.readTick()
	out.after = s.src.Counter()
	out.ticked, out.steppedBack = s.ticked, s.steppedBack
}

// takeWithinOneTick saves a read of the counter. If the tick shows the same on
// both sides of one, it showed that at the very instant.
func (s *sampler) takeWithinOneTick(out *sample) {
	s.readTick()
	out.before = s.src.Counter()
	out.after = out.before
	if again := s.src.TickCount(); again != s.lastTick {
		s.seeTick(again)
		out.after = s.src.Counter()
	}
	out.ticked, out.steppedBack = s.ticked, s.steppedBack
}

// takeNarrow is for counters that can wrap while a read is preempted. It reads
// the tick outside the counter too, and tries again until the sample is short
// beside a wrap. If a wrap is at least 4G, a failed try takes at least G/4, so
// the tries run out only after the tick has moved by 4G. Then it is enough alone.
func (s *sampler) takeNarrow(out *sample) {
	const maxTries = 20
	s.readTick()
	start := s.ticked
	for range maxTries {
		ticked, steppedBack := s.ticked, s.steppedBack
		s.readAll(out)
		s.readTick()
		counted := min((out.after-out.before)&s.counterMask, (out.before-out.after)&s.counterMask)
		if counted <= s.counterMask/16 && s.ticked-ticked <= s.counterWrap/2 && s.steppedBack == steppedBack {
			return
		}
	}
	if s.ticked-start >= 2*s.tickStep && s.steppedBack == 0 {
		*out = sample{ticked: s.ticked, blurred: true}
	}
}

func (s *sampler) readTick() {
	if tick := s.src.TickCount(); tick != s.lastTick || !s.started {
		s.seeTick(tick)
	}
}

func (s *sampler) seeTick(tick uint64) {
	step := arith.Step(s.lastTick, tick, s.tickMask)
	switch {
	case !s.started:
		s.started = true
	case step > 0:
		s.ticked = arith.Add(s.ticked, arith.Times(uint64(step), s.tickUnit))
	case step < 0:
		s.steppedBack = arith.Add(s.steppedBack, arith.Times(uint64(-step), s.tickUnit))
	}
	s.lastTick = tick
}
