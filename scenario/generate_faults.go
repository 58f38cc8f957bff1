package scenario

import (
	"slices"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/dice"
)

type drawer func(*generator) faults.Fault

// drawers has an entry for each kind of fault, the plainest first.
var drawers = []drawer{
	func(g *generator) faults.Fault {
		f := faults.Leap{Clock: g.clock(), At: g.instant(), By: g.jump()}
		f.Every, f.For, f.Seed = g.repeats()
		if f.Every == 0 && g.Sometimes(5) {
			f.For = g.lasting()
		}
		return f
	},
	func(g *generator) faults.Fault {
		f := faults.Glitch{Clock: g.clock(), At: g.instant(), By: g.jump(), Reads: dice.OneOf(g.Dice, 0, 0, 2, 7), Call: dice.OneOf(g.Dice, 0, 0, 1, 2)}
		f.Every, f.For, f.Seed = g.repeats()
		return f
	},
	func(g *generator) faults.Fault {
		f := faults.Stall{Clock: g.clock(), At: g.instant(), For: g.lasting()}
		f.Every = g.again(f.For)
		return f
	},
	func(g *generator) faults.Fault {
		return faults.Drift{Clock: g.clock(), At: dice.OneOf(g.Dice, 0, g.instant()), PPM: g.ppm()}
	},
	func(g *generator) faults.Fault {
		f := faults.Rate{Clock: g.clock(), At: g.instant(), For: dice.OneOf(g.Dice, 0, 0, g.lasting())}
		// Whole parts in a million, and one division, are the same on every platform.
		off := g.Spread(400, dice.OneOf[time.Duration](g.Dice, 666_000, 5000))
		f.Factor = float64(dice.OneOf(g.Dice, 500_000, 3e6, 333_334, 1e6+off, 1e6-off, 1e6+off, 1e6-off, 1000, 41_666_667)) / 1e6
		return f
	},
	func(g *generator) faults.Fault {
		f := faults.Migrate{At: g.instant(), Offsets: []time.Duration{0, g.jump()}}
		f.Every, f.For, f.Seed = g.repeats()
		if g.Sometimes(3) {
			f.Offsets = append(f.Offsets, g.jump())
			f.Allowed = [][]int{nil, {1, 2}, {2}}[g.Dice(3)]
		}
		if g.Sometimes(3) {
			for range f.Offsets {
				f.PPM = append(f.PPM, g.ppm())
			}
		}
		return f
	},
	func(g *generator) faults.Fault {
		return faults.RefusePin{At: dice.OneOf(g.Dice, 0, g.instant()), For: dice.OneOf(g.Dice, 0, g.lasting())}
	},
	func(g *generator) faults.Fault { return faults.Reset{Clock: g.clock(), At: g.instant()} },
	func(g *generator) faults.Fault {
		return faults.Wrap{Clock: faults.Clock(g.Dice(3)), At: g.instant()}
	},
	func(g *generator) faults.Fault { return faults.LateTicks{At: g.instant(), For: g.lasting()} },
	func(g *generator) faults.Fault {
		f := faults.Preempt{At: g.instant(), By: g.length(time.Minute), Reads: dice.OneOf(g.Dice, 0, 0, 2, 5), Call: int(g.Dice(5))}
		f.Every, f.For, f.Seed = g.repeats()
		return f
	},
	func(g *generator) faults.Fault {
		return faults.Slow{At: g.instant(), For: dice.OneOf(g.Dice, 0, g.lasting()), By: g.length(50 * ms)}
	},
	func(g *generator) faults.Fault {
		f := faults.Suspend{At: g.instant(), For: g.length(30 * day), CounterStops: g.Sometimes(2), TickStops: g.Sometimes(4)}
		f.Every = g.again(f.For)
		return f
	},
	func(g *generator) faults.Fault {
		return faults.Slew{At: dice.OneOf(g.Dice, 0, g.instant()), For: dice.OneOf(g.Dice, 0, g.lasting()), PPM: dice.OneOf(g.Dice, g.ppm(), 83_333, -83_333)}
	},
	// A step back of the tick has promises of its own, and would be too rare otherwise.
	func(g *generator) faults.Fault {
		f := faults.Leap{Clock: faults.Tick, At: g.instant(), By: -g.jump().Abs()}
		f.Every, f.For, f.Seed = g.repeats()
		return f
	},
}

// drawFaults draws from least to most faults, of some of the kinds.
func (g *generator) drawFaults(least, most int) {
	all := drawers
	if g.choice.admits(faults.Leap{Clock: faults.Wall}, g.Machine) || g.choice.admits(faults.Drift{Clock: faults.Wall}, g.Machine) {
		all = slices.Concat(wallDrawers, drawers)
	}
	enabled := slices.DeleteFunc(slices.Clone(all), func(drawer) bool { return g.Sometimes(2) })
	for len(g.Faults) < least || len(enabled) > 0 && len(g.Faults) < most && g.Dice(uint64(most-min(2*len(g.Faults), most*5/8))) > 0 {
		if !g.addFault(enabled) && (len(g.Faults) >= least || !g.addFault(all)) {
			return
		}
	}
}

// addFault goes round the drawers until one gives a fault that will do.
func (g *generator) addFault(from []drawer) (ok bool) {
	for range 4 {
		first := g.Dice(uint64(max(1, len(from))))
		for i := range from {
			f := from[(int(first)+i)%len(from)](g)
			if !g.choice.admits(f, g.Machine) || g.settling && spoilsRecovery(f) && !g.Sometimes(12) {
				continue
			}
			// Some pairs do not go together, such as two migrations.
			more := Scenario{Machine: g.Machine, Faults: append(slices.Clip(g.Faults), f)}
			if _, _, err := more.Build(); err == nil {
				g.Faults = more.Faults
				return true
			}
		}
	}
	return false
}

// spoilsRecovery reports whether f is no fault to recover from, or one after
// which no recovery is promised.
func spoilsRecovery(f faults.Fault) bool {
	switch f := f.(type) {
	case faults.Leap:
		return f.Clock != faults.Counter && (f.By < 0 || f.Every == 0 && f.For != 0)
	case faults.Rate:
		return f.Clock != faults.Counter || f.Factor < 1.0/3 || f.Factor > 3
	case faults.Glitch, faults.Reset:
		return clockOf(f) != faults.Counter
	case faults.Stall, faults.LateTicks, faults.Migrate:
		return false
	}
	return true
}

// clock is one of those chosen, or else mostly the counter, since that is the one
// that timers must withstand.
func (g *generator) clock() faults.Clock {
	if named := g.choice.clocks; len(named) > 0 && !g.choice.all {
		return named[g.Dice(uint64(len(named)))]
	}
	if !g.choice.neverRead(faults.Wall) && g.Sometimes(3) {
		return faults.Wall
	}
	return faults.Clock(max(0, int(g.Dice(14))-11))
}

// jump draws a size of either sign that both clocks can show.
func (g *generator) jump() time.Duration {
	least := arith.Duration(1, g.frequency) + 1
	return dice.OneOf[time.Duration](g.Dice, 1, -1) * max(least, g.length(dice.OneOf(g.Dice, 10*time.Second, 3*ms, 10*year)))
}

func (g *generator) ppm() int {
	return dice.OneOf(g.Dice, 1, -1) * dice.OneOf(g.Dice, 500, 500, 1+int(g.Dice(500)))
}

func (g *generator) lasting() time.Duration { return g.length(max(g.faultsEnd, 2)) }

// again draws the period of a stall or a suspend, which is mostly none.
func (g *generator) again(length time.Duration) time.Duration {
	if g.settling || !g.Sometimes(6) {
		return 0
	}
	return length + g.Spread(g.Reads.Every/2+1, g.faultsEnd)
}

func (g *generator) repeats() (every, length time.Duration, seed int64) {
	if !g.Sometimes(3) {
		return 0, 0, 0
	}
	every = g.Spread(g.Reads.Every/2+1, g.faultsEnd)
	if g.settling || g.Sometimes(2) {
		length = 1 + g.UpTo(g.faultsEnd)
	}
	if g.Sometimes(2) {
		seed = 1 + g.seed()
	}
	return every, length, seed
}
