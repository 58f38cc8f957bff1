//go:build unix

package source

import (
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/register"
)

// runtimeStep is the most that Go's monotonic clock lags.
func runtimeStep() time.Duration { return stepOf(clocksourceAtFirstUse()) }

// stepOf allows a microsecond for hardware, which is the coarsest that these
// systems normally use. Linux can also fall back on counting its timer
// interrupts, of which there are 100 to 1,000 a second.
func stepOf(clocksource string) time.Duration {
	if strings.HasSuffix(clocksource, "jiffies") {
		return 10 * time.Millisecond
	}
	return time.Microsecond
}

var firstClocksource atomic.Pointer[string]

// clocksourceAtFirstUse lets first callers race, where a sync.Once would make
// timer.Now wait.
func clocksourceAtFirstUse() string {
	if firstClocksource.Load() == nil {
		name, _ := register.Clocksource()
		firstClocksource.CompareAndSwap(nil, &name)
	}
	return *firstClocksource.Load()
}

// processCPU uses getrusage, which unlike CLOCK_PROCESS_CPUTIME_ID is there on
// every Unix.
func processCPU() time.Duration {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
