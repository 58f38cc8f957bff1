//go:build !unix && !windows

package source

import "time"

// runtimeStep allows for browsers, which coarsen their clocks on purpose.
const runtimeStep = time.Millisecond

// processCPU stays at zero: Go offers no CPU clock on these targets.
func processCPU() time.Duration { return 0 }
