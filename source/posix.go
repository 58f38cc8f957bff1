//go:build unix

package source

import (
	"time"

	"golang.org/x/sys/unix"
)

// runtimeStep covers the coarsest hardware that these systems normally build
// their monotonic clock on, which counts microseconds.
const runtimeStep = time.Microsecond

// processCPU uses getrusage, which unlike CLOCK_PROCESS_CPUTIME_ID is there on
// every Unix.
func processCPU() time.Duration {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
