package faults

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// Harm is what the faults have done to one clock over a stretch of true time.
// A checker works out from it which promises apply. Each time is that of the
// latest such event, or [Never].
type Harm struct {
	Jumped   time.Duration // a leap forward, a glitch or a change of core
	SetBack  time.Duration // a leap back or a reset
	SetBacks uint64        // how many of those
	Stalled  time.Duration // the end of a stall, which may be still to come
	Respeed  time.Duration // a change of speed, other than for a stall

	Slowest, Fastest Speed // outside stalls

	Until time.Duration // nothing more happens to the clock before this
}

// Harm sums up what has been done to the counter or the tick from since to now.
func (s *Source) Harm(c Clock, since time.Duration) Harm {
	s.lock()
	defer s.unlock()
	t := tally{since: since, now: s.now()}
	t.Harm = Harm{Never, Never, 0, Never, Never, TrueSpeed, TrueSpeed, arith.Forever}
	if c == Tick {
		// The tick's pace goes by its own time, which is up to a step off.
		t.blur = s.traits.TickStep
		t.clock(&s.clocks[Tick])
		return t.Harm
	}
	t.clock(&s.clocks[Counter])
	if s.cores != nil {
		t.cores(s.cores, s.refusals)
	}
	return t.Harm
}

type tally struct {
	Harm
	since, now, blur time.Duration
}

// note takes in the last and the next time that something happens.
func (t *tally) note(latest *time.Duration, last, next time.Duration) {
	if last >= t.since {
		*latest = max(*latest, last)
	}
	t.Until = min(t.Until, next)
}

// begun reports whether a span has begun, and had not ended by since.
func (t *tally) begun(s span) bool {
	if from := s.from - t.blur; t.now < from {
		t.Until = min(t.Until, from)
		return false
	}
	return arith.Add(s.to, t.blur) > t.since
}

func (t *tally) clock(c *clockPlan) {
	for _, j := range c.jumps {
		count, last, next := j.upTo(t.now)
		before, _, _ := j.upTo(t.since)
		switch {
		case count == before:
			t.Until = min(t.Until, next)
		case j.back:
			t.SetBacks += count - before
			t.note(&t.SetBack, last, next)
		default:
			t.note(&t.Jumped, last, next)
		}
	}
	for _, g := range c.glitches {
		if g.active {
			t.note(&t.Jumped, t.now, t.now)
		} else {
			t.note(&t.Jumped, g.activeTo, g.due)
		}
	}
	for _, hold := range c.holds {
		t.stall(hold)
	}
	t.speeds(c.curve)
}

func (t *tally) stall(s span) {
	if t.begun(s) {
		t.Stalled = max(t.Stalled, arith.Add(s.to, t.blur))
	}
}

func (t *tally) speeds(c curve) {
	running := TrueSpeed
	for i := c.find(t.since - t.blur); i < len(c); i++ {
		s := span{c[i].from, arith.Forever}
		if i+1 < len(c) {
			s.to = c[i+1].from
		}
		switch {
		case !t.begun(s):
			return
		case c[i].speed == 0:
			t.stall(s)
		case c[i].speed != running:
			running = c[i].speed
			t.Respeed = max(s.from, t.since)
			t.Slowest, t.Fastest = min(t.Slowest, running), max(t.Fastest, running)
		}
	}
}

// cores takes the worst case, since only the timer knows whether it pins.
func (t *tally) cores(c *cores, refusals []span) {
	moved := Never
	if len(c.allowed) > 1 {
		_, last, next := c.moves.upTo(t.now)
		t.note(&moved, last, next)
		for _, refusal := range refusals {
			last, next := refusal.edges(t.now)
			t.note(&moved, last, next)
		}
	}
	t.Jumped = max(t.Jumped, moved)

	slowest, fastest := t.Slowest, t.Fastest
	for _, core := range c.allowed {
		if speed := c.skews[core].speed; speed != TrueSpeed {
			t.Respeed = max(t.Respeed, moved, t.since)
			t.Slowest, t.Fastest = min(t.Slowest, slowest.times(speed)), max(t.Fastest, fastest.times(speed))
		}
	}
}
