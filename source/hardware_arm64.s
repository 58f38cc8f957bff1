//go:build linux && !purego

#include "textflag.h"

// func readCounter() uint64
TEXT ·readCounter(SB), NOSPLIT, $0-8
	MRS  CNTVCT_EL0, R0
	AND  $0x00ffffffffffffff, R0
	MOVD R0, ret+0(FP)
	RET

// func readOrderedCounter() uint64
TEXT ·readOrderedCounter(SB), NOSPLIT, $0-8
	ISB  $15
	MRS  CNTVCT_EL0, R0
	AND  $0x00ffffffffffffff, R0
	MOVD R0, ret+0(FP)
	RET

// func readFrequency() uint64
TEXT ·readFrequency(SB), NOSPLIT, $0-8
	MRS  CNTFRQ_EL0, R0
	MOVD R0, ret+0(FP)
	RET
