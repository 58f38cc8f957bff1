//go:build linux && !purego

package source

const (
	counterName        = "RDTSC"
	counterClocksource = "tsc"
	counterBits        = 64
)

// counterFrequency has to measure: many processors do not state it.
func counterFrequency() uint64 { return measureFrequency() }
