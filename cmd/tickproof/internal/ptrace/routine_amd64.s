//go:build linux

#include "go_asm.h"
#include "textflag.h"

#define SECOND $1000000000

// The frame. Its size keeps the stack aligned for a call.
#define seconds 0(SP)
#define nanoseconds 8(SP)
#define first 16(SP)
#define second 24(SP)
#define function 32(SP)
#define shared 40(SP)
#define clock 48(SP)
#define begun 56(SP)
#define FRAME $72

// routine runs in the traced program, and never here. It is copied to the page, so it
// may refer to nothing outside itself. It keeps the C calling convention.
//
//	DI, SI  the arguments of the function that it stands in for
//	R10     which function that is
//	AX      the kernel's clock_gettime
//	R11     its own address
TEXT routine<>(SB), NOSPLIT|NOFRAME, $0
	ANDQ  $-const_pageSize, R11
	XORL  R8, R8                       // CLOCK_REALTIME, unless the function takes a clock
	CMPL  R10, $const_asClockGettime
	JNE   followed
	MOVL  DI, R8
	CMPL  R8, $const_clockIDs
	JCC   kernel
	MOVQ  page_followed(R11), R9
	BTQ   R8, R9
	JCS   followed

kernel:
	JMP AX

followed:
	SUBQ FRAME, SP
	MOVQ DI, first
	MOVQ SI, second
	MOVQ R10, function
	MOVQ R11, shared
	MOVQ R8, clock
	MOVQ page_version(R11), R9
	MOVQ R9, begun

	MOVL   $1, DI                      // CLOCK_MONOTONIC
	MOVQ   SP, SI
	CALL   AX
	IMUL3Q SECOND, seconds, AX
	ADDQ   nanoseconds, AX

	// The piece holds if the tracer was not writing meanwhile, and it has not run out.
	MOVQ   shared, R11
	IMUL3Q $piece__size, clock, DI
	LEAQ   page_pieces(R11)(DI*1), DI
	MOVQ   piece_from(DI), R8
	MOVQ   piece_length(DI), R9
	MOVQ   piece_value(DI), R10
	MOVQ   piece_speed(DI), CX
	MOVQ   page_version(R11), DX
	CMPQ   DX, begun
	JNE    ask
	TESTL  $1, DX
	JNE    ask
	SUBQ   R8, AX
	CMPQ   AX, R9
	JCC    ask

	CMPQ CX, SECOND
	JEQ  paced
	MULQ CX
	MOVL SECOND, CX
	DIVQ CX

paced:
	ADDQ R10, AX

answer:
	// Split AX into seconds in DX and nanoseconds in CX, by multiplying with a reciprocal.
	MOVQ   AX, CX
	SHRQ   $9, AX
	MOVQ   $19342813113834067, DX
	MULQ   DX
	SHRQ   $11, DX
	IMUL3Q SECOND, DX, AX
	SUBQ   AX, CX

	MOVQ first, DI
	MOVQ second, SI
	MOVQ function, R10
	ADDQ FRAME, SP
	XORL AX, AX
	CMPL R10, $const_asGettimeofday
	JEQ  gettimeofday
	JHI  time
	MOVQ DX, 0(SI)
	MOVQ CX, 8(SI)
	RET

gettimeofday:
	TESTQ  SI, SI
	JEQ    noZone
	MOVQ   AX, 0(SI)

noZone:
	TESTQ  DI, DI
	JEQ    done
	IMUL3Q $274877907, CX, CX          // 2^38/1000
	SHRQ   $38, CX
	MOVQ   DX, 0(DI)
	MOVQ   CX, 8(DI)

done:
	RET

time:
	MOVQ  DX, AX
	TESTQ DI, DI
	JEQ   done
	MOVQ  DX, 0(DI)
	RET

ask:
	MOVL $const_askCall, AX
	MOVQ clock, DI
	XORL SI, SI
	MOVL $const_magic, DX
	SYSCALL
	JMP  answer

// func routineCode() *[routineSize]byte
TEXT ·routineCode(SB), NOSPLIT, $0-8
	LEAQ routine<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
