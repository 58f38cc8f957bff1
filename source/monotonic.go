//go:build !windows

package source

import (
	"time"

	"github.com/tickproof/tickproof/internal/goruntime"
)

// monotonic is the system's monotonic clock as both counter and tick. It goes
// through the runtime because x/sys would make a real system call, at ten
// times the cost.
type monotonic struct {
	goruntime.Clocks
	traits Traits
}

func newMonotonic(name, reason string) monotonic {
	m := monotonic{traits: oneClockTraits(name, reason)}
	m.traits.CostlyTick = true
	return m
}

// monotonicAlone is a monotonic whose counter no other has replaced.
type monotonicAlone struct {
	goruntime.OneClock
	monotonic
}

func newOS(reason string) Source {
	return &monotonicAlone{monotonic: newMonotonic("the monotonic clock", reason)}
}

func (*monotonic) Counter() uint64         { return uint64(goruntime.Nanos()) }
func (*monotonic) Frequency() uint64       { return uint64(time.Second) }
func (*monotonic) CPUClock() time.Duration { return processCPU() }
func (m *monotonic) Traits() Traits        { return m.traits }
