package faults

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/harm"
	"github.com/tickproof/tickproof/source"
)

func init() {
	harm.WitnessOf = func(src source.Source) harm.Witness { return witness{src.(*Source)} }
}

type witness struct{ *Source }

func (w witness) Unshare() { w.unshared = true }

func (w witness) ToCounter(since time.Duration) harm.Summary {
	t := w.newTally(since, 0)
	t.clock(&w.clocks[Counter])
	if w.cores != nil {
		t.cores(w.cores, w.refusals)
	}
	return t.Summary
}

func (w witness) ToTick(since time.Duration) harm.Summary {
	// The tick's pace goes by its own time, which is up to a step off.
	t := w.newTally(since, w.traits.TickStep)
	t.clock(&w.clocks[Tick])
	return t.Summary
}

func (w witness) newTally(since, blur time.Duration) tally {
	return tally{since: since, now: w.now(), blur: blur, Summary: harm.Summary{
		Jumped: harm.Never, SetBack: harm.Never, Stalled: harm.Never, SpeedChanged: harm.Never,
		Slowest: harm.TrueSpeed, Fastest: harm.TrueSpeed, Until: arith.Forever,
	}}
}

type tally struct {
	harm.Summary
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
		count, last, next := j.shownBy(t.now)
		before, _, _ := j.shownBy(t.since)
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
	running := harm.TrueSpeed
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
			t.SpeedChanged = max(s.from, t.since)
			t.Slowest, t.Fastest = min(t.Slowest, running), max(t.Fastest, running)
		}
	}
}

// cores takes the worst case, since only the timer knows whether it pins.
func (t *tally) cores(c *cores, refusals []span) {
	moved := harm.Never
	differs := func(core int) bool { return c.skews[core] != c.skews[c.allowed[0]] }
	if slices.ContainsFunc(c.allowed, differs) {
		_, last, next := c.moves.shownBy(t.now)
		t.note(&moved, last, next)
		for _, refusal := range refusals {
			last, next := refusal.edges(t.now)
			t.note(&moved, last, next)
		}
	}
	t.Jumped = max(t.Jumped, moved)

	slowest, fastest := t.Slowest, t.Fastest
	for _, core := range c.allowed {
		if speed := c.skews[core].speed; speed != harm.TrueSpeed {
			t.SpeedChanged = max(t.SpeedChanged, moved, t.since)
			t.Slowest, t.Fastest = min(t.Slowest, slowest.Times(speed)), max(t.Fastest, fastest.Times(speed))
		}
	}
}
