package scenario

import (
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
)

// drawers has an entry for each kind of fault, the plainest first.
var drawers = []func(*generator) faults.Fault{
	func(g *generator) faults.Fault {
		f := faults.Leap{Clock: g.clock(), At: g.instant(), By: g.jump()}
		f.Every, f.For, f.Seed = g.repeats()
		return f
	},
	func(g *generator) faults.Fault {
		f := faults.Glitch{Clock: g.clock(), At: g.instant(), By: g.jump(), Reads: oneOf(g, 0, 0, 2, 7), Call: oneOf(g, 0, 0, 1, 2)}
		f.Every, f.For, f.Seed = g.repeats()
		return f
	},
	func(g *generator) faults.Fault {
		return faults.Stall{Clock: g.clock(), At: g.instant(), For: g.lasting()}
	},
	func(g *generator) faults.Fault {
		return faults.Drift{At: oneOf(g, 0, g.instant()), PPM: g.ppm()}
	},
	func(g *generator) faults.Fault {
		f := faults.Rate{Clock: g.clock(), At: g.instant(), For: oneOf(g, 0, 0, g.lasting())}
		// Whole parts in a million, and one division, are the same on every platform.
		off := g.spread(400, oneOf[time.Duration](g, 666_000, 5000))
		f.Factor = float64(oneOf(g, 500_000, 3e6, 333_334, 1e6+off, 1e6-off, 1e6+off, 1e6-off, 1000, 41_666_667)) / 1e6
		return f
	},
	func(g *generator) faults.Fault {
		f := faults.Migrate{At: g.instant(), Offsets: []time.Duration{0, g.jump()}}
		f.Every, f.For, f.Seed = g.repeats()
		if g.sometimes(3) {
			f.Offsets = append(f.Offsets, g.jump())
			f.Allowed = [][]int{nil, {1, 2}, {2}}[g.choose(3)]
		}
		if g.sometimes(3) {
			for range f.Offsets {
				f.PPM = append(f.PPM, g.ppm())
			}
		}
		return f
	},
	func(g *generator) faults.Fault {
		return faults.RefusePin{At: oneOf(g, 0, g.instant()), For: oneOf(g, 0, g.lasting())}
	},
	func(g *generator) faults.Fault { return faults.Reset{Clock: g.clock(), At: g.instant()} },
	func(g *generator) faults.Fault {
		return faults.Wrap{Clock: faults.Clock(g.choose(3)), At: g.instant()}
	},
	func(g *generator) faults.Fault { return faults.LateTicks{At: g.instant(), For: g.lasting()} },
	func(g *generator) faults.Fault {
		f := faults.Preempt{At: g.instant(), By: g.length(time.Minute), Reads: oneOf(g, 0, 0, 2, 5), Call: int(g.choose(5))}
		f.Every, f.For, f.Seed = g.repeats()
		return f
	},
	func(g *generator) faults.Fault {
		return faults.Slow{At: g.instant(), For: oneOf(g, 0, g.lasting()), By: g.length(50 * ms)}
	},
	func(g *generator) faults.Fault {
		return faults.Suspend{At: g.instant(), For: g.length(30 * day), CounterStops: g.sometimes(2), TickStops: g.sometimes(4)}
	},
	// A step back of the tick has promises of its own, and would be too rare otherwise.
	func(g *generator) faults.Fault {
		f := faults.Leap{Clock: faults.Tick, At: g.instant(), By: -g.jump().Abs()}
		f.Every, f.For, f.Seed = g.repeats()
		return f
	},
}

func (g *generator) drawFaults() {
	var enabled []func(*generator) faults.Fault
	for _, draw := range drawers {
		if !g.sometimes(2) {
			enabled = append(enabled, draw)
		}
	}
	for len(enabled) > 0 && len(g.Faults) < 8 && g.choose(uint64(8-min(2*len(g.Faults), 5))) > 0 {
		// Some pairs do not go together, such as two migrations.
		before := g.Faults
		g.Faults = append(g.Faults, enabled[g.choose(uint64(len(enabled)))](g))
		if _, _, err := g.Build(); err != nil {
			g.Faults = before
			return
		}
	}
}

// clock is mostly the counter, since a lying tick ends most promises.
func (g *generator) clock() faults.Clock {
	return faults.Clock(max(0, int(g.choose(14))-11))
}

// jump draws a size of either sign that both clocks can show.
func (g *generator) jump() time.Duration {
	least := arith.Duration(1, g.frequency) + 1
	return oneOf[time.Duration](g, 1, -1) * max(least, g.length(oneOf(g, 10*time.Second, 3*ms, 10*year)))
}

func (g *generator) ppm() int {
	return oneOf(g, 1, -1) * oneOf(g, 500, 500, 1+int(g.choose(500)))
}

func (g *generator) lasting() time.Duration { return g.length(max(g.faultsEnd, 2)) }

func (g *generator) repeats() (every, length time.Duration, seed int64) {
	if !g.sometimes(3) {
		return 0, 0, 0
	}
	every = g.spread(g.Reads.Every/2+1, g.faultsEnd)
	if g.settling || g.sometimes(2) {
		length = 1 + g.upTo(g.faultsEnd)
	}
	if g.sometimes(2) {
		seed = 1 + g.seed()
	}
	return every, length, seed
}
