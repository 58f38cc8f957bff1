//go:build linux && !purego

package register

// StatedFrequency returns CNTFRQ_EL0, which is what the firmware wrote there.
func StatedFrequency() uint64
