package faults

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/harm"
	"github.com/tickproof/tickproof/source"
)

// A Source is a [source.Source] with faults in it. It is safe for concurrent
// use if the source that it wraps is.
type Source struct {
	inner   source.Source
	pinner  source.Pinner  // the inner source's, or nil
	orderer source.Orderer // likewise
	fake    *source.Fake   // likewise
	now     func() time.Duration
	origin  [2]uint64 // what the inner clocks showed at true time 0, where needed

	mu       sync.Mutex
	unshared bool // see harm.Witness
	plan
	state
	pinned  int
	surplus uint64 // the inner counter less true time, when it last ran

	scheduled bool   // BeginRead is in use
	calls     [2]int // of each clock, in the present read
	triggered bool   // some trigger is active in it
	due       time.Duration
}

// state is what the faults come to between one event and the next.
type state struct {
	until   time.Duration
	jumped  [2]uint64
	core    int
	refused bool
	cost    time.Duration
	even    [2]bool // the clock keeps true pace, has one core, and costs nothing to call
}

// Inject wraps src in faults. The function now tells true time, and must never
// go back: a fake's own Now, or the real time since some start. Faults that
// make time pass are refused unless src is a [source.Fake]. The error for a
// fault is an [*Error].
func Inject(src source.Source, now func() time.Duration, faults ...Fault) (*Source, error) {
	if src == nil || now == nil {
		return nil, errors.New("faults: Inject needs a source and a function that tells true time")
	}
	s := &Source{inner: src, now: now, pinned: unpinned}
	s.frequency, s.traits = src.Frequency(), src.Traits()
	if err := source.Validate(s.frequency, s.traits); err != nil {
		return nil, fmt.Errorf("faults: unusable source: %w", err)
	}
	s.masks = [...]uint64{Counter: arith.Mask(s.traits.CounterBits), Tick: arith.Mask(s.traits.TickBits)}
	s.pinner, _ = src.(source.Pinner)
	s.orderer, _ = src.(source.Orderer)
	s.fake, s.simulated = src.(*source.Fake)

	for i, f := range faults {
		if f == nil {
			return nil, &Error{Index: i, Kind: "nil", Reason: "it is no fault"}
		}
		s.current = Error{Index: i, Kind: f.Kind()}
		if f.install(&s.plan); s.err != nil {
			return nil, s.err
		}
	}
	for c, read := range [...]func() uint64{Counter: src.Counter, Tick: src.TickCount} {
		clock := &s.clocks[c]
		clock.curve = newCurve(clock.paces)
		if len(clock.curve)+len(clock.holds)+len(clock.resets)+len(clock.wraps) > 0 {
			elapsed := s.units(Clock(c), now())
			s.origin[c] = read() - elapsed
			s.placeZeros(Clock(c), s.origin[c])
		}
	}
	s.surplus = s.origin[Counter]
	return s, nil
}

func (s *Source) lock() {
	if !s.unshared {
		s.mu.Lock()
	}
}

func (s *Source) unlock() {
	if !s.unshared {
		s.mu.Unlock()
	}
}

// BeginRead says that a timer is about to be read, for the faults that are
// placed by read, and waits out any suspend. Until its first call, every call
// of the counter starts a read.
func (s *Source) BeginRead() {
	s.lock()
	s.scheduled = true
	s.beginRead(s.catchUp())
	s.unlock()
}

// Counter implements [source.Source].
func (s *Source) Counter() uint64 {
	if s.onlyJumps(Counter) {
		return (s.fake.Counter() + s.jumped[Counter]) & s.masks[Counter]
	}
	return s.counter(false)
}

// onlyJumps reports whether a call in the harness has nothing to do but add the
// jumps so far, as is true of most.
func (s *Source) onlyJumps(c Clock) bool {
	return s.unshared && s.even[c] && !s.triggered && s.fake.Now() < s.until
}

// OrderedCounter implements [source.Orderer].
func (s *Source) OrderedCounter() uint64 { return s.counter(s.orderer != nil) }

func (s *Source) counter(ordered bool) uint64 {
	s.lock()
	defer s.unlock()
	now := s.beginCall(Counter)
	var value uint64
	if ordered {
		value = s.orderer.OrderedCounter()
	} else {
		value = s.inner.Counter()
	}
	skew := s.skew()
	if curve := s.clocks[Counter].curve; len(curve) > 0 || skew.speed != harm.TrueSpeed {
		// Swapping true time for the shown time, where adding a difference would
		// round twice, keeps a drifting counter from ever stepping back.
		shown, speed := curve.at(now)
		if speed != 0 {
			s.surplus = value - s.units(Counter, now)
		}
		value = s.surplus + s.units(Counter, skew.speed.Over(shown))
	}
	return s.endCall(Counter, value+skew.offset)
}

// TickCount implements [source.Source].
func (s *Source) TickCount() uint64 {
	if s.onlyJumps(Tick) {
		return (s.fake.TickCount() + s.jumped[Tick]) & s.masks[Tick]
	}
	return s.tickCount()
}

func (s *Source) tickCount() uint64 {
	s.lock()
	defer s.unlock()
	now := s.beginCall(Tick)
	value := s.inner.TickCount()
	if clock := &s.clocks[Tick]; len(clock.curve)+len(clock.holds) > 0 {
		// Going by the tick's own time keeps it moving in steps.
		units := s.units(Tick, now)
		units += uint64(arith.Step(s.origin[Tick]+units, value, s.masks[Tick]))
		own := time.Duration(units) * s.traits.TickUnit
		shown, _ := clock.curve.at(held(clock.holds, own))
		value += s.units(Tick, shown) - units
	}
	return s.endCall(Tick, value)
}

// held returns the time at which a clock stands, if it is being held at t.
func held(holds []span, t time.Duration) time.Duration {
	stands := t
	for _, hold := range holds {
		if hold.has(t) {
			stands = min(stands, hold.from)
		}
	}
	return stands
}

// Frequency implements [source.Source]. No fault changes what a source claims.
func (s *Source) Frequency() uint64 { return s.inner.Frequency() }

// CPUClock implements [source.Source].
func (s *Source) CPUClock() time.Duration { return s.inner.CPUClock() }

// Traits implements [source.Source].
func (s *Source) Traits() source.Traits { return s.inner.Traits() }

func (s *Source) beginRead(now time.Duration) {
	s.calls = [2]int{}
	if now < s.due && !s.triggered {
		return
	}
	s.due, s.triggered = arith.Forever, false
	for _, tr := range s.triggers {
		tr.beginRead(now)
		s.due, s.triggered = min(s.due, tr.due), s.triggered || tr.active
	}
}

// beginCall returns the true time of a clock call, after any preemption.
func (s *Source) beginCall(c Clock) time.Duration {
	if !s.scheduled || s.triggered {
		s.betweenCalls(c)
	}
	s.calls[c]++
	return s.catchUp()
}

func (s *Source) betweenCalls(c Clock) {
	if !s.scheduled && (c == Counter || s.calls[Tick] > 0 || s.calls[Counter] == 0) {
		s.beginRead(s.catchUp())
	}
	if earlier := s.calls[Counter] + s.calls[Tick]; s.triggered && earlier > 0 {
		for _, p := range s.pauses {
			if p.hits(earlier) {
				s.fake.Advance(p.length)
			}
		}
	}
}

func (s *Source) endCall(c Clock, value uint64) uint64 {
	if s.triggered {
		for _, g := range s.clocks[c].glitches {
			if g.hits(s.calls[c]) {
				value += g.by
			}
		}
	}
	if s.cost > 0 {
		s.fake.Work(s.cost)
	}
	return (value + s.jumped[c]) & s.masks[c]
}

// catchUp brings the state up to true time, and returns that.
func (s *Source) catchUp() time.Duration {
	now := s.now()
	if now >= s.until {
		return s.wake(now)
	}
	return now
}

// wake lets time pass until the machine is not asleep, and takes the state then.
func (s *Source) wake(now time.Duration) time.Duration {
	for i := 0; i < len(s.sleeps); i++ {
		if sleep := s.sleeps[i]; sleep.has(now) {
			s.fake.Advance(sleep.to - now)
			now, i = sleep.to, -1 // which may be within another
		}
	}
	s.state = s.stateAt(now)
	return now
}

func (p *plan) stateAt(now time.Duration) state {
	st := state{until: arith.Forever}
	during := func(s span) bool {
		_, next := s.edges(now)
		st.until = min(st.until, next)
		return s.has(now)
	}
	for c := range p.clocks {
		sum, next := p.clocks[c].jumped(now)
		st.jumped[c], st.until = sum, min(st.until, next)
	}
	if p.cores != nil {
		moves, _, next := p.cores.moves.shownBy(now)
		st.core, st.until = p.cores.allowed[moves%uint64(len(p.cores.allowed))], min(st.until, next)
	}
	for _, refusal := range p.refusals {
		st.refused = during(refusal) || st.refused
	}
	for _, c := range p.costs {
		if during(c.span) {
			st.cost = arith.Add(st.cost, c.each)
		}
	}
	for _, sleep := range p.sleeps {
		during(sleep)
	}
	for c, clock := range p.clocks {
		st.even[c] = st.cost == 0 && len(clock.curve)+len(clock.holds) == 0 && (Clock(c) == Tick || p.cores == nil)
	}
	return st
}
