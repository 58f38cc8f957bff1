package source

import (
	"sync"
	"time"
)

var system struct {
	once   sync.Once
	source Source
}

// System returns the best safe source of this machine: the hardware counter on
// Linux (amd64 and arm64) if the kernel itself keeps time by it, and [OS]
// otherwise. Its traits say which and why. The first call measures the
// hardware counter's frequency, for under a millisecond.
//
// The purego build tag leaves the hardware counter out.
func System() Source {
	system.once.Do(func() { system.source = chooseSystem() })
	return system.source
}

// OS returns the operating system's clocks, never the bare hardware counter.
// Its tick is the clock that time.Since reads, or on Windows the interrupt time.
// It is a [Dater], and on Linux and Windows a [Pinner].
func OS() Source { return newOS("the program asked for the operating system's clocks") }

func oneClockTraits(name, reason string) Traits {
	return Traits{
		CounterBits: 64, TickBits: 64, TickUnit: time.Nanosecond, TickStep: runtimeStep(),
		Name: name, Reason: reason,
	}
}
