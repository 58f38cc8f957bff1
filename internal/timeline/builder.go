package timeline

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// MaxRepeatingStops is how many stalls and suspends of one clock may repeat.
const MaxRepeatingStops = 64

// A Builder gathers the few things that a timeline knows how to do. Package
// faults takes each kind of fault apart into them, and checks its figures.
type Builder struct {
	Machine
	// End is the true time after which the things that are added next do nothing more.
	End time.Duration

	drafts   []draft // by clock
	cores    *Cores
	sleeps   []stretches
	repeated []stretches // those of the sleeps that repeat
	refusals []Span
	costs    []cost
	pauses   []mark
}

type draft struct {
	clock
	leaps  []jump
	paces  []pace
	stops  []stretches
	held   []Span
	resets []time.Duration
	wraps  bool
	wrapAt time.Duration
}

// NewBuilder starts a timeline for m.
func NewBuilder(m Machine) *Builder {
	b := &Builder{Machine: m, End: arith.Forever, drafts: make([]draft, len(m.Clocks))}
	for c, spec := range m.Clocks {
		b.drafts[c].Spec = spec
	}
	return b
}

// each yields the clocks that suffer the faults of c.
func (b *Builder) each(c Clock) iter.Seq[*draft] {
	return func(yield func(*draft) bool) {
		for i := range b.drafts {
			if b.drafts[i].Suffers == c && !yield(&b.drafts[i]) {
				return
			}
		}
	}
}

// cut returns what End leaves of a span, and whether that is anything.
func (b *Builder) cut(s Span) (_ Span, left bool) {
	return Span{s.From, min(s.To, b.End)}, s.From < b.End
}

func (b *Builder) appendMark(list []mark, reads Reads, by uint64) []mark {
	times, left := reads.endedAt(b.End)
	if !left {
		return list
	}
	reads.Times = times
	return append(list, mark{reads, by, b.End != arith.Forever})
}

// Leap moves a clock at each of the times. If read is not 0, they count from
// that read of the clock.
func (b *Builder) Leap(c Clock, times Times, by time.Duration, read int64) {
	for d := range b.each(c) {
		j := jump{Times: times, by: d.Units(by), size: d.Duration(d.Units(by))}
		if read == 0 {
			d.leaps = appendJump(d.leaps, j, b.End)
		} else {
			d.waiting = append(d.waiting, waitingJump{j, read, b.End})
		}
	}
}

// Glitch makes a clock wrong in some reads.
func (b *Builder) Glitch(c Clock, reads Reads, by time.Duration) {
	for d := range b.each(c) {
		d.glitches = b.appendMark(d.glitches, reads, d.Units(by))
	}
}

// Pace multiplies a clock's speed.
func (b *Builder) Pace(c Clock, s Span, speed Speed) {
	for d := range b.each(c) {
		b.pace(d, s, speed)
	}
}

// Slew multiplies the speed of every clock that NTP steers.
func (b *Builder) Slew(s Span, speed Speed) {
	for i := range b.drafts {
		if d := &b.drafts[i]; d.Suffers != Counter || d.Steered {
			b.pace(d, s, speed)
		}
	}
}

func (b *Builder) pace(d *draft, s Span, speed Speed) {
	if s, left := b.cut(s); left {
		d.paces = append(d.paces, pace{s, speed})
	}
}

// Stall stops a clock, and again at each period of every, if that is not 0. It
// fails if the clock has too many stops that repeat, or one that this would meet.
func (b *Builder) Stall(c Clock, s Span, every time.Duration) (ok bool) {
	s, left := b.cut(s)
	return !left || b.stop(c, stretches{s, every, b.End}, false)
}

func (b *Builder) stop(c Clock, s stretches, asleep bool) (ok bool) {
	for d := range b.each(c) {
		switch {
		case asleep && d.CountsSleep:
		case s.every == 0:
			d.paces = append(d.paces, pace{s.first, 0})
		case !addRepeating(&d.stops, s):
			return false
		}
	}
	return true
}

func addRepeating(list *[]stretches, s stretches) (ok bool) {
	others := slices.DeleteFunc(slices.Clone(*list), func(other stretches) bool { return !s.coexists(other) })
	if len(others) >= MaxRepeatingStops || slices.ContainsFunc(others, s.meets) {
		return false
	}
	*list = append(*list, s)
	return true
}

// Sleep suspends the machine, and stops some of its clocks meanwhile. It repeats
// and fails as Stall does.
func (b *Builder) Sleep(s Span, every time.Duration, stopped ...Clock) (ok bool) {
	s, left := b.cut(s)
	if !left {
		return true
	}
	sleep := stretches{s, every, b.End}
	b.sleeps = append(b.sleeps, sleep)
	return (every == 0 || addRepeating(&b.repeated, sleep)) &&
		!slices.ContainsFunc(stopped, func(c Clock) bool { return !b.stop(c, sleep, true) })
}

// Hold stops a clock, which then catches up all at once.
func (b *Builder) Hold(c Clock, s Span) {
	for d := range b.each(c) {
		if s, left := b.cut(s); left {
			d.held = append(d.held, s)
		}
	}
}

// Reset starts a clock again from zero.
func (b *Builder) Reset(c Clock, at time.Duration) {
	for d := range b.each(c) {
		if at <= b.End {
			d.resets = append(d.resets, at)
		}
	}
}

// Wrap sets a clock to reach the top of its width at a time. It fails if that
// has been done already.
func (b *Builder) Wrap(c Clock, at time.Duration) (ok bool) {
	for d := range b.each(c) {
		ok, d.wraps, d.wrapAt = !d.wraps, true, at
	}
	return ok
}

// SetCores fails if the machine has its cores already.
func (b *Builder) SetCores(cores *Cores) (ok bool) {
	moves, left := cores.Moves.endedAt(b.End)
	if !left {
		moves = Once(arith.Forever)
	}
	cores.Moves = moves
	ok, b.cores = b.cores == nil, cores
	return ok
}

// RefusePin makes pinning fail.
func (b *Builder) RefusePin(s Span) {
	if s, left := b.cut(s); left {
		b.refusals = append(b.refusals, s)
	}
}

// Slow makes each call of a clock take longer.
func (b *Builder) Slow(s Span, by time.Duration) {
	if s, left := b.cut(s); left {
		b.costs = append(b.costs, cost{s, by})
	}
}

// Preempt lets time pass between the calls of some reads.
func (b *Builder) Preempt(reads Reads, by time.Duration) {
	b.pauses = b.appendMark(b.pauses, reads, uint64(by))
}

// Build returns the timeline. The builder may not be used again.
func (b *Builder) Build() *Timeline {
	tl := &Timeline{
		clocks: make([]clock, len(b.drafts)), cores: b.cores, pauses: byStart(b.pauses),
		sleeps: newIndex(b.sleeps), refusals: newIndex(b.refusals), costs: newIndex(b.costs),
	}
	for c := range b.drafts {
		d := &b.drafts[c]
		slices.SortStableFunc(d.waiting, func(a, b waitingJump) int { return cmp.Compare(a.read, b.read) })
		d.glitches, d.jumps, d.curve, d.holds = byStart(d.glitches), newJumps(d.leaps), newCurve(d.paces, d.stops), newIndex(d.held)
		if d.paced() || d.wraps || len(d.resets) > 0 {
			d.origin = d.Origin()
			d.placeZeros()
		}
		tl.clocks[c] = d.clock
	}
	return tl
}

func byStart(marks []mark) []mark {
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.From, b.From) })
	return marks
}

// placeZeros turns a clock's wrap and resets into the jumps that have their effect.
func (d *draft) placeZeros() {
	valueAt := func(t time.Duration) uint64 {
		shown, _ := d.curve.at(t)
		jumped, _ := d.jumps.sum(t)
		return d.origin + d.Units(shown) + d.start + jumped
	}
	if d.wraps {
		d.start = -valueAt(d.wrapAt)
	}
	if len(d.resets) == 0 {
		return
	}
	slices.Sort(d.resets)
	list := slices.Clone(d.leaps)
	var earlier uint64
	for _, at := range d.resets {
		by := d.Units(d.Lag) - valueAt(at) // a clock that lags would otherwise start below zero
		if at > 0 {                        // at 0, the earlier ones have yet to show
			by -= earlier
		}
		earlier += by
		list = append(list, jump{Times: Once(at), by: by, size: d.Duration(by)})
	}
	d.jumps = newJumps(list)
}
