package verify

import (
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/timer"
	"github.com/tickproof/tickproof/timer/ogre"
)

// Builtins returns our timer in its three forms, and the baselines.
func Builtins() []Subject {
	return []Subject{
		{Name: "tickproof", Summary: "our timer, checking the tick on every read", New: ours()},
		{Name: "tickproof-fast", Summary: "our timer with the fast path, as Start runs it on Linux", New: ours(timer.FastPath()), Window: timer.Window},
		{Name: "tickproof-pinned", Summary: "our timer, pinned to the lowest allowed core", New: ours(timer.PinLowest())},
		{Name: "ogre", Summary: "the microseconds of Ogre 1.7: pinned, and corrected past 100 ms", New: newOgre, Resolution: time.Microsecond},
		{Name: "naive", Summary: "the counter alone", New: started(func(s source.Source) Timer { return &naive{src: s} })},
		{Name: "clamp", Summary: "the counter, but never below the last reading", New: started(func(s source.Source) Timer { return &clamp{naive: naive{src: s}} })},
		{Name: "tick", Summary: "the tick alone", New: started(func(s source.Source) Timer { return &tickOnly{src: s} })},
	}
}

// Builtin returns the one of [Builtins] that has this name.
func Builtin(name string) (Subject, bool) {
	for _, sub := range Builtins() {
		if sub.Name == name {
			return sub, true
		}
	}
	return Subject{}, false
}

type statser interface{ Stats() timer.Stats }

type byStats struct{ statser }

func (b byStats) Corrections() int64 { return b.Stats().Corrections() }

// guarded counts its corrections as they come, which is cheaper than byStats.
type guarded struct {
	*timer.Timer
	corrections int64
}

func (g *guarded) Corrections() int64 { return g.corrections }

func ours(opts ...timer.Option) func(source.Source) (Timer, error) {
	return func(src source.Source) (Timer, error) {
		g := new(guarded)
		count := timer.OnCorrection(func(timer.Correction) { g.corrections++ })
		var err error
		g.Timer, err = timer.New(src, append([]timer.Option{count}, opts...)...)
		return g, err
	}
}

type ogreMicros struct {
	*ogre.Timer
	tickStep time.Duration
}

func newOgre(src source.Source) (Timer, error) {
	return ogreMicros{ogre.New(src), src.Traits().TickStep}, nil
}

func (o ogreMicros) Elapsed() time.Duration {
	return time.Duration(o.Microseconds()) * time.Microsecond
}

// Bound is the 100 ms that Ogre lets pass, 1 ms of rounding, and the tick's step.
func (o ogreMicros) Bound() time.Duration { return 101*time.Millisecond + o.tickStep }

func started(build func(source.Source) Timer) func(source.Source) (Timer, error) {
	return func(src source.Source) (Timer, error) {
		t := build(src)
		t.Reset()
		return t, nil
	}
}

type naive struct {
	src              source.Source
	start, frequency uint64
}

func (n *naive) Reset() { n.start, n.frequency = n.src.Counter(), n.src.Frequency() }

func (n *naive) Elapsed() time.Duration {
	return arith.SignedDuration(int64(n.src.Counter()-n.start), n.frequency)
}

type clamp struct {
	naive
	last time.Duration
}

func (c *clamp) Reset() {
	c.naive.Reset()
	c.last = 0
}

func (c *clamp) Elapsed() time.Duration {
	c.last = max(c.last, c.naive.Elapsed())
	return c.last
}

type tickOnly struct {
	src    source.Source
	traits source.Traits
	start  uint64
}

func (t *tickOnly) Reset() { t.start, t.traits = t.src.TickCount(), t.src.Traits() }

func (t *tickOnly) Elapsed() time.Duration {
	return arith.Times((t.src.TickCount()-t.start)&arith.Mask(t.traits.TickBits), t.traits.TickUnit)
}
