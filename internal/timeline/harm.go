package timeline

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// Harm is what the faults do to one clock over a stretch of true time. Each time
// is that of the latest such event, or [Never]. Glitches belong to a [Reader].
type Harm struct {
	Jumps // a change of core counts as one each way, since only a timer knows whether it pins

	Stalled          time.Duration // the end of a stall, which may be still to come
	SpeedChanged     time.Duration // other than for a stall
	Slowest, Fastest Speed         // outside stalls, and taking in TrueSpeed

	Least, Most time.Duration // how far its pace alone takes it, on the slowest core and the fastest

	Until time.Duration // nothing new happens to the clock before this
}

// NoHarm returns the harm done to an honest clock.
func NoHarm() Harm {
	return Harm{Jumps: Jumps{Last: Never}, Stalled: Never, SpeedChanged: Never, Slowest: TrueSpeed, Fastest: TrueSpeed, Until: arith.Forever}
}

// Add takes in the stretch that follows.
func (h *Harm) Add(next *Harm) {
	h.Jumps = Jumps{arith.Add(h.Gained, next.Gained), arith.Add(h.Lost, next.Lost), max(h.Last, next.Last)}
	h.Stalled, h.SpeedChanged = max(h.Stalled, next.Stalled), max(h.SpeedChanged, next.SpeedChanged)
	h.Slowest, h.Fastest = min(h.Slowest, next.Slowest), max(h.Fastest, next.Fastest)
	h.Least, h.Most, h.Until = arith.Add(h.Least, next.Least), arith.Add(h.Most, next.Most), next.Until
}

// Harm returns what is done to a clock after from, up to and including to.
func (tl *Timeline) Harm(c Clock, from, to time.Duration) Harm {
	k := &tl.clocks[c]
	_, nextJump := k.jumps.sum(to)
	return tl.harm(c, from, to, k.jumps.between(&k.Spec, from, to), nextJump)
}

func (tl *Timeline) harm(c Clock, from, to time.Duration, jumps Jumps, nextJump time.Duration) Harm {
	k, h := &tl.clocks[c], NoHarm()
	h.Jumps, h.Until = jumps, nextJump
	before, _ := tl.Paced(c, from)
	after, _ := tl.Paced(c, to)
	h.Least, h.Most = after-before, after-before
	if k.paced() {
		// A clock's pace goes by its own time, which is up to its lag off.
		h.addPaces(k, from-k.Lag, arith.Add(to, k.Lag))
	}
	if k.Suffers == Counter && tl.cores != nil {
		h.addCores(tl, k, from, to)
	}
	return h
}

func (h *Harm) addPaces(k *clock, from, to time.Duration) {
	stall := func(s Span) {
		if s.From <= to && s.To > from {
			h.Stalled = max(h.Stalled, arith.Add(s.To, k.Lag))
		}
	}
	next := k.holds.nextStart(to)
	for hold := range k.holds.during(from, to) {
		stall(*hold)
	}
	for _, stop := range k.curve.stops {
		stall(stop.around(to))
		next = min(next, stop.startAfter(to))
	}
	segments := k.curve.segments
	for i := k.curve.find(from); i < len(segments); i++ {
		s, end := segments[i], arith.Forever
		if s.from > to {
			next = min(next, s.from)
			break
		}
		if i+1 < len(segments) {
			end = segments[i+1].from
		}
		if s.speed == 0 {
			stall(Span{s.from, end})
			continue
		}
		if s.speed != TrueSpeed || s.since > from {
			h.SpeedChanged = max(h.SpeedChanged, s.since)
		}
		h.Slowest, h.Fastest = min(h.Slowest, s.speed), max(h.Fastest, s.speed)
	}
	if next != arith.Forever {
		h.Until = min(h.Until, next-k.Lag)
	}
}

func (h *Harm) addCores(tl *Timeline, k *clock, from, to time.Duration) {
	cores := tl.cores
	first := cores.Skews[cores.Allowed[0]]
	var behind, ahead time.Duration // of the first
	slowest, fastest, alike := first.Speed, first.Speed, true
	for _, core := range cores.Allowed {
		skew := cores.Skews[core]
		offset := k.Duration(skew.Offset - first.Offset)
		behind, ahead = min(behind, offset), max(ahead, offset)
		slowest, fastest, alike = min(slowest, skew.Speed), max(fastest, skew.Speed), alike && skew == first
	}
	moved := Never
	if !alike {
		moved = h.moves(tl, from, to)
	}
	if moved != Never {
		paced, _ := k.curve.at(to)
		apart := arith.Add(arith.Sub(ahead, behind), (fastest - slowest).Over(paced))
		h.Jumps = Jumps{arith.Add(h.Gained, apart), arith.Add(h.Lost, apart), max(h.Last, moved)}
	}
	if slowest != TrueSpeed || fastest != TrueSpeed {
		h.SpeedChanged, h.Least, h.Most = max(h.SpeedChanged, moved, 0), slowest.Over(h.Least), fastest.Over(h.Most)
		h.Slowest, h.Fastest = min(h.Slowest, h.Slowest.Times(slowest)), max(h.Fastest, h.Fastest.Times(fastest))
	}
}

// moves returns the last time in the stretch at which a thread may have changed
// cores. One that pins does so when pinning begins or ceases to be refused.
func (h *Harm) moves(tl *Timeline, from, to time.Duration) (last time.Duration) {
	before, _, _ := tl.cores.Moves.shownBy(from)
	count, last, next := tl.cores.Moves.shownBy(to)
	if count == before {
		last = Never
	}
	h.Until = min(h.Until, next, tl.refusals.nextStart(to))
	for refusal := range tl.refusals.during(from, to) {
		for _, edge := range [...]time.Duration{refusal.From, refusal.To} {
			if edge > to {
				h.Until = min(h.Until, edge)
			} else if edge > from {
				last = max(last, edge)
			}
		}
	}
	return last
}
