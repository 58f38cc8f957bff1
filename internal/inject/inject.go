// Package inject makes a source's clocks follow a timeline. It takes no lock,
// which would be a quarter of the cost of a simulated read: the harness uses it
// as it is, and faults.Source adds one.
package inject

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/source"
)

// Machine describes the clocks of src, whose true time now tells.
func Machine(src source.Source, now func() time.Duration) timeline.Machine {
	traits := src.Traits()
	clocks := []timeline.Spec{
		timeline.Counter: {Suffers: timeline.Counter, Frequency: src.Frequency(), Bits: traits.CounterBits},
		timeline.Tick:    {Suffers: timeline.Tick, Unit: traits.TickUnit, Bits: traits.TickBits, Lag: traits.TickStep},
		timeline.Wall:    {Suffers: timeline.Wall, Unit: 1, Bits: 64},
	}
	wall := func() uint64 { return uint64(date(src).UnixNano()) }
	for c, read := range []func() uint64{timeline.Counter: src.Counter, timeline.Tick: src.TickCount, timeline.Wall: wall} {
		clocks[c].Origin = func() uint64 {
			elapsed := clocks[c].Units(now())
			return read() - elapsed
		}
	}
	boot := clocks[timeline.Counter]
	boot.CountsSleep, boot.Origin = true, func() uint64 { return 0 } // only its pace is asked for
	_, simulated := src.(*source.Fake)
	return timeline.Machine{Clocks: append(clocks, boot), Simulated: simulated}
}

func date(src source.Source) time.Time {
	if dater, ok := src.(source.Dater); ok {
		return dater.Date()
	}
	return time.Now().Round(0)
}

// A Source is a [source.Source] with faults in it, for one goroutine at a time.
type Source struct {
	source.Source                // the honest one
	pinner        source.Pinner  // the same, or nil
	orderer       source.Orderer // likewise
	fake          *source.Fake   // likewise
	now           func() time.Duration
	simulated     bool // now is the fake's

	reader  *timeline.Reader
	clocks  []clock
	moment  timeline.Moment // its Until covers the clocks' jumps and sleep too
	allowed source.CoreSet  // of the timeline's cores
	pinned  int
	surplus uint64 // the honest counter less true time, when it last ran

	scheduled bool // BeginRead is in use
	special   bool // the present read is glitched or preempted
	calls     int  // in the present read
}

type clock struct {
	mask   uint64
	jumped uint64
	even   bool // a call has nothing to do but add the jumps, as is true of most
	calls  int  // in the present read
}

// New returns src under a timeline that was compiled for its [Machine].
func New(src source.Source, now func() time.Duration, tl *timeline.Timeline) *Source {
	s := &Source{Source: src, now: now, reader: tl.NewReader(), pinned: unpinned, surplus: tl.Origin(timeline.Counter)}
	s.pinner, _ = src.(source.Pinner)
	s.orderer, _ = src.(source.Orderer)
	s.fake, _ = src.(*source.Fake)
	s.clocks = make([]clock, tl.Clocks())
	for c := range s.clocks {
		s.clocks[c].mask = tl.Spec(timeline.Clock(c)).Mask()
	}
	if cores := tl.Cores(); cores != nil {
		s.allowed = source.Cores(cores.Allowed...)
	}
	return s
}

// BeginRead says that a timer is about to be read, and waits out any suspend.
// Until its first call, every call of the counter starts a read.
func (s *Source) BeginRead() {
	s.scheduled = true
	s.beginRead()
}

func (s *Source) beginRead() {
	before := s.reader.Timeline
	s.special = s.reader.Begin(s.catchUp())
	if s.reader.Timeline != before {
		s.moment.Until = 0
	}
	if s.special || !s.scheduled {
		s.calls = 0
		for c := range s.clocks {
			s.clocks[c].calls = 0
		}
	}
}

func (s *Source) plain(k *clock) bool { return k.even && !s.special && s.fake.Now() < s.moment.Until }

// Counter implements [source.Source].
func (s *Source) Counter() uint64 {
	if k := &s.clocks[timeline.Counter]; s.plain(k) {
		return (s.fake.Counter() + k.jumped) & k.mask
	}
	return s.counter(s.Source.Counter)
}

// OrderedCounter implements [source.Orderer].
func (s *Source) OrderedCounter() uint64 {
	if s.orderer == nil {
		return s.Counter()
	}
	return s.counter(s.orderer.OrderedCounter)
}

func (s *Source) counter(honest func() uint64) uint64 {
	now := s.beginCall(timeline.Counter)
	value, skew := honest(), s.skew()
	if s.reader.Paces(timeline.Counter) || skew.Speed != timeline.TrueSpeed {
		// Swapping true time for the shown time, where adding a difference would
		// round twice, keeps a drifting counter from ever stepping back.
		spec := s.reader.Spec(timeline.Counter)
		shown, speed := s.reader.Paced(timeline.Counter, now)
		if speed != 0 {
			s.surplus = value - spec.Units(now)
		}
		value = s.surplus + spec.Units(skew.Speed.Over(shown))
	}
	return s.endCall(timeline.Counter, value+skew.Offset)
}

// TickCount implements [source.Source].
func (s *Source) TickCount() uint64 {
	if k := &s.clocks[timeline.Tick]; s.plain(k) {
		return (s.fake.TickCount() + k.jumped) & k.mask
	}
	now := s.beginCall(timeline.Tick)
	return s.endCall(timeline.Tick, s.reader.Stepped(timeline.Tick, s.Source.TickCount(), now))
}

// Date implements [source.Dater].
func (s *Source) Date() time.Time {
	now := s.beginCall(timeline.Wall)
	honest := date(s.Source)
	shown, _ := s.reader.Paced(timeline.Wall, now)
	return honest.Add(time.Duration(s.endCall(timeline.Wall, uint64(arith.Sub(shown, now)))))
}

// beginCall returns the true time of a clock call, after any preemption.
func (s *Source) beginCall(c timeline.Clock) time.Duration {
	k := &s.clocks[c]
	if !s.scheduled && (c == timeline.Counter || k.calls > 0 || s.clocks[timeline.Counter].calls == 0) {
		s.beginRead()
	}
	if s.special && s.calls > 0 && s.fake != nil {
		s.fake.Advance(s.reader.Pause(s.calls))
	}
	s.calls++
	k.calls++
	return s.catchUp()
}

func (s *Source) endCall(c timeline.Clock, value uint64) uint64 {
	k := &s.clocks[c]
	if s.special {
		value += s.reader.Glitch(c, k.calls)
	}
	if s.moment.CallCost > 0 {
		s.fake.Work(s.moment.CallCost)
	}
	return (value + k.jumped) & k.mask
}

// catchUp brings the state up to true time, and returns that.
func (s *Source) catchUp() time.Duration {
	now := s.now()
	if now >= s.moment.Until {
		return s.wake(now)
	}
	return now
}

// wake lets time pass until the machine is not asleep, and takes the state then.
func (s *Source) wake(now time.Duration) time.Duration {
	tl := s.reader
	if awake := tl.Awake(now); awake > now {
		s.fake.Advance(awake - now)
		now = awake
	}
	s.moment = tl.At(now)
	s.moment.Until = min(s.moment.Until, tl.Asleep(now))
	for i := range s.clocks {
		c, k := timeline.Clock(i), &s.clocks[i]
		jumped, next := tl.Jumped(c, now)
		k.jumped, s.moment.Until = jumped, min(s.moment.Until, next)
		k.even = s.simulated && s.scheduled && s.moment.CallCost == 0 && !tl.Paces(c) && (c != timeline.Counter || tl.Cores() == nil)
	}
	return now
}
