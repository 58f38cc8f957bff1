//go:build linux && !purego

package source

const (
	counterName        = "CNTVCT_EL0"
	counterClocksource = "arch_sys_counter"
	counterBits        = 56 // the least that the architecture allows
)

func readFrequency() uint64

// counterFrequency prefers the exact figure in CNTFRQ_EL0. That is only what
// the firmware wrote, so it must agree with a measurement to within 1%.
func counterFrequency() uint64 {
	stated, measured := readFrequency(), measureFrequency()
	if max(stated, measured)-min(stated, measured) <= measured/100 {
		return stated
	}
	return measured
}
