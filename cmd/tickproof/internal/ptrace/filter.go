//go:build linux && amd64

package ptrace

import (
	"slices"

	"golang.org/x/sys/unix"
)

// A rule picks out system calls to stop, and says what to do with them.
type rule struct {
	call   uint64
	when   []condition
	handle func(*tracer, *thread)
}

// A condition holds if some bits of an argument have a value or, with no mask,
// if the argument is not 0.
type condition struct {
	arg         int
	mask, value uint32
}

func equals(arg int, value int32) condition { return condition{arg, ^uint32(0), uint32(value)} }

func notZero(arg int) condition { return condition{arg: arg} }

func (r rule) matches(regs *registers) bool {
	return r.call == regs.call() && !slices.ContainsFunc(r.when, func(c condition) bool {
		if c.mask == 0 {
			return regs.arg(c.arg) == 0
		}
		return uint32(regs.arg(c.arg))&c.mask != c.value
	})
}

// filterFlags keep older kernels from slowing the program with the defences of a sandbox.
const filterFlags = unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW

// compileFilter returns a seccomp program that stops the calls which match a rule.
func compileFilter(rules []rule) []unix.SockFilter {
	const (
		callOffset, archOffset, argsOffset = 0, 4, 16 // in struct seccomp_data

		load   = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		jumpEq = unix.BPF_JMP | unix.BPF_JEQ
		toNext = 0xff // stands for the jump to the next rule
	)
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	program := []unix.SockFilter{{Code: load, K: archOffset}, {Code: jumpEq, K: auditArch, Jt: 1}, allow}
	for _, r := range rules {
		block := []unix.SockFilter{{Code: load, K: callOffset}, {Code: jumpEq, K: uint32(r.call), Jf: toNext}}
		for _, c := range r.when {
			low := uint32(argsOffset + 8*c.arg)
			if c.mask == 0 {
				block = append(block, []unix.SockFilter{
					{Code: load, K: low}, {Code: jumpEq, Jf: 2}, {Code: load, K: low + 4}, {Code: jumpEq, Jt: toNext},
				}...)
			} else {
				block = append(block, []unix.SockFilter{
					{Code: load, K: low}, {Code: unix.BPF_ALU | unix.BPF_AND, K: c.mask}, {Code: jumpEq, K: c.value, Jf: toNext},
				}...)
			}
		}
		for i := range block {
			for _, jump := range []*uint8{&block[i].Jt, &block[i].Jf} {
				if *jump == toNext {
					*jump = uint8(len(block) - i)
				}
			}
		}
		program = append(append(program, block...), unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_TRACE})
	}
	return append(program, allow)
}
