package inject

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/source"
)

// A Simulation is a [Source] on a fake, whose true time it moves from read to read.
//
// Most reads are still: they take no time, and have no fault within them. Their
// clocks are worked out once, and the fake is moved only if something asks it.
type Simulation struct {
	*Source
	machine source.Machine

	still        Still
	stillUntil   time.Duration // so long every read is still, and the tick does not move
	counterStart uint64        // what the counter would have shown at true time 0
}

// A Still is a read that takes no time, and what the clocks show throughout it.
type Still struct {
	At            time.Duration
	Counter, Tick uint64
}

// Simulate returns a fake under a timeline that was compiled for its [Machine].
func Simulate(fake *source.Fake, tl *timeline.Timeline) *Simulation {
	s := &Simulation{machine: fake.Machine()}
	s.Source = New(fake, s.Now, tl)
	s.simulated = true
	return s
}

// Now returns true time.
func (s *Simulation) Now() time.Duration {
	s.fake.Advance(s.still.At - s.fake.Now())
	return s.fake.Now()
}

// BeginAt lets true time reach at, and begins a read. It returns when that was,
// which is later if the time has passed or the machine is asleep.
func (s *Simulation) BeginAt(at time.Duration) time.Duration {
	s.fake.Advance(at - s.fake.Now())
	if !s.scheduled || s.special || s.Now() >= min(s.moment.Until, s.reader.Quiet()) {
		s.BeginRead()
	}
	return s.fake.Now()
}

// BeginStill is BeginAt. If the read is still, Counter and TickCount must not be
// called in it: it returns their values too. The times may not go back.
func (s *Simulation) BeginStill(at time.Duration) (time.Duration, *Still) {
	if at < s.fake.Now() || at >= s.stillUntil {
		return s.findStill(s.BeginAt(at))
	}
	s.still.At = at
	s.still.Counter = (s.counterStart + arith.Counts(at, s.machine.Frequency)) & s.clocks[timeline.Counter].mask
	return at, &s.still
}

func (s *Simulation) findStill(now time.Duration) (time.Duration, *Still) {
	if s.machine.CallCost > 0 || !s.plain(&s.clocks[timeline.Counter]) || !s.plain(&s.clocks[timeline.Tick]) {
		return now, nil
	}
	s.still = Still{now, s.Counter(), s.TickCount()}
	s.counterStart = s.still.Counter - arith.Counts(now, s.machine.Frequency)
	s.stillUntil = min(s.moment.Until, s.reader.Quiet(), arith.Add(now, TillTheTick(&s.machine, now)))
	return now, &s.still
}

// TillTheTick returns how long it is until a fake's tick next moves.
func TillTheTick(m *source.Machine, now time.Duration) time.Duration {
	return m.TickPeriod - time.Duration((uint64(m.Uptime)+uint64(now))%uint64(m.TickPeriod))
}
