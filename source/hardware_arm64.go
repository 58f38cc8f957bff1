//go:build linux && !purego

package source

import "github.com/tickproof/tickproof/internal/register"

const (
	counterName        = "CNTVCT_EL0"
	counterClocksource = "arch_sys_counter"
	counterBits        = 56 // the least that the architecture allows
)

// counterFrequency prefers the exact figure in CNTFRQ_EL0. That is only what
// the firmware wrote, so it must agree with a measurement to within 1%.
func counterFrequency() uint64 {
	stated, measured := register.StatedFrequency(), measureFrequency()
	if max(stated, measured)-min(stated, measured) <= measured/100 {
		return stated
	}
	return measured
}
