//go:build linux && amd64

package ptrace

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/cmd/tickproof/internal/world"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
)

const never = world.Never

// A linuxClock is a clock by the number that programs give to the kernel.
type linuxClock struct {
	id      int32
	suffers timeline.Clock
}

var (
	realtime  = linuxClock{unix.CLOCK_REALTIME, timeline.Wall}
	monotonic = linuxClock{unix.CLOCK_MONOTONIC, timeline.Counter}
	boottime  = linuxClock{unix.CLOCK_BOOTTIME, timeline.Boot}
	raw       = linuxClock{unix.CLOCK_MONOTONIC_RAW, timeline.Raw}
	tai       = linuxClock{unix.CLOCK_TAI, timeline.Wall}

	linuxClocks = []linuxClock{
		realtime, monotonic, boottime, raw, tai,
		{unix.CLOCK_REALTIME_COARSE, timeline.Wall},
		{unix.CLOCK_REALTIME_ALARM, timeline.Wall},
		{unix.CLOCK_MONOTONIC_COARSE, timeline.Counter},
		{unix.CLOCK_BOOTTIME_ALARM, timeline.Boot},
	}
)

func clocksOf(followed []timeline.Clock) []linuxClock {
	return slices.DeleteFunc(slices.Clone(linuxClocks), func(c linuxClock) bool { return !slices.Contains(followed, c.suffers) })
}

// forLengths returns the clock by which the kernel measures a length of time that
// is given on another. A step of the date does not move the end of a sleep.
func forLengths(id int32) int32 {
	if id == realtime.id {
		return monotonic.id
	}
	return id
}

// honest returns what the kernel's clock shows.
func (c linuxClock) honest() time.Duration {
	var ts unix.Timespec
	_ = unix.ClockGettime(c.id, &ts) // every kernel has the clocks that are asked here
	return time.Duration(ts.Nano())
}

// honestOrigins reads the date between two reads of the counter, again if it was
// preempted there: a file's time is placed by their difference.
func honestOrigins() (o world.Origins) {
	for {
		for _, c := range []linuxClock{monotonic, realtime, boottime, raw} {
			o[c.suffers] = c.honest()
		}
		if monotonic.honest()-o[timeline.Counter] < time.Millisecond/10 {
			return o
		}
	}
}

// ahead returns by how much c leads the machine's clock that it goes with.
func (t *tracer) ahead(c linuxClock) time.Duration {
	if c == tai {
		return t.taiLead
	}
	return 0
}

// deadline returns what the machine's clock shows when c has reached a value or,
// if that is not absolute, when so much time has passed.
func (t *tracer) deadline(m *machine, c linuxClock, value time.Duration, absolute bool) time.Duration {
	if absolute {
		return value - t.ahead(c)
	}
	return arith.Add(m.Shows(c.suffers), value)
}
