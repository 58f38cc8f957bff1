//go:build linux && (amd64 || arm64) && !purego

package source

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/internal/register"
)

// hardware is the processor's own counter, with the monotonic clock as its tick.
type hardware struct {
	register.Mark
	monotonic
	frequency uint64
}

func chooseSystem() Source { return chooseByKernel(register.Clocksource()) }

// chooseByKernel trusts the counter only if the kernel does. The processor's
// own flags are not enough: cores that claim an invariant counter have been
// found 1.6 s apart.
func chooseByKernel(clocksource string, err error) Source {
	if err != nil {
		return newOS("the kernel's clocksource is unknown: " + err.Error())
	}
	if clocksource != counterClocksource {
		return newOS("the kernel's clocksource is " + clocksource + ", not " + counterClocksource)
	}
	frequency := counterFrequency()
	if frequency == 0 {
		return newOS("the hardware counter's frequency could not be measured")
	}
	h := &hardware{monotonic: newMonotonic(counterName+" against the monotonic clock", "the kernel's clocksource is "+clocksource), frequency: frequency}
	h.traits.CounterBits = counterBits
	return h
}

func (*hardware) Counter() uint64        { return register.Read() }
func (*hardware) OrderedCounter() uint64 { return register.ReadInOrder() }
func (h *hardware) Frequency() uint64    { return h.frequency }

// CPUClock is most of the cost of starting a timer, and this is a quarter
// cheaper than getrusage. The call cannot block, so the scheduler need not know.
func (*hardware) CPUClock() time.Duration {
	var now unix.Timespec
	_, _, _ = unix.RawSyscall(unix.SYS_CLOCK_GETTIME, unix.CLOCK_PROCESS_CPUTIME_ID, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}

// measureFrequency times the counter against the monotonic clock, or returns 0.
// The two ends are good to some tens of nanoseconds, so the result is good to
// about 100 ppm, well inside what a timer slews away.
func measureFrequency() uint64 {
	const (
		span     = 500 * time.Microsecond
		maxTurns = 1 << 16 // so that a stopped clock cannot hang the program
	)
	firstCount, firstNanos := readTogether()
	for range maxTurns {
		if goruntime.Nanos()-firstNanos < int64(span) {
			continue
		}
		count, nanos := readTogether()
		if count <= firstCount {
			break
		}
		return arith.MulDiv(count-firstCount, uint64(time.Second), uint64(nanos-firstNanos))
	}
	return 0
}

// readTogether returns both clocks at one instant. It keeps the quickest of
// several tries, which is one that was not preempted.
func readTogether() (count uint64, nanos int64) {
	quickest := ^uint64(0)
	for range 16 {
		before, now, after := register.ReadInOrder(), goruntime.Nanos(), register.ReadInOrder()
		if took := after - before; took < quickest {
			quickest, count, nanos = took, before+took/2, now
		}
	}
	return count, nanos
}
