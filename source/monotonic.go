//go:build !windows

package source

import (
	"time"

	"github.com/tickproof/tickproof/internal/goruntime"
)

// monotonic is the system's monotonic clock as both counter and tick. It goes
// through the runtime because x/sys would make a real system call, at ten
// times the cost.
type monotonic struct{ reason string }

func newOS(reason string) Source { return &monotonic{reason} }

func (*monotonic) Counter() uint64         { return uint64(goruntime.Nanos()) }
func (*monotonic) TickCount() uint64       { return uint64(goruntime.Nanos()) }
func (*monotonic) Frequency() uint64       { return uint64(time.Second) }
func (*monotonic) CPUClock() time.Duration { return processCPU() }

func (m *monotonic) Traits() Traits {
	traits := oneClock("the monotonic clock", m.reason)
	traits.CostlyTick = true
	return traits
}
