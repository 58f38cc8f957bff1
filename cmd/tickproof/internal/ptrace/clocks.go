//go:build linux && amd64

package ptrace

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

const never = arith.Forever

// A linuxClock is a clock by the number that programs give to the kernel.
type linuxClock struct {
	id, base int32 // base shows the same time, finely, and every machine has it
	suffers  timeline.Clock
}

var (
	realtime  = linuxClock{unix.CLOCK_REALTIME, unix.CLOCK_REALTIME, timeline.Wall}
	monotonic = linuxClock{unix.CLOCK_MONOTONIC, unix.CLOCK_MONOTONIC, timeline.Counter}

	linuxClocks = []linuxClock{
		realtime,
		{unix.CLOCK_REALTIME_COARSE, unix.CLOCK_REALTIME, timeline.Wall},
		{unix.CLOCK_REALTIME_ALARM, unix.CLOCK_REALTIME, timeline.Wall},
		{unix.CLOCK_TAI, unix.CLOCK_TAI, timeline.Wall},
		monotonic,
		{unix.CLOCK_MONOTONIC_COARSE, unix.CLOCK_MONOTONIC, timeline.Counter},
		{unix.CLOCK_MONOTONIC_RAW, unix.CLOCK_MONOTONIC_RAW, timeline.Counter},
		{unix.CLOCK_BOOTTIME, unix.CLOCK_BOOTTIME, timeline.Boot},
		{unix.CLOCK_BOOTTIME_ALARM, unix.CLOCK_BOOTTIME, timeline.Boot},
	}
)

// honest returns what the kernel's clock shows.
func (c linuxClock) honest() time.Duration {
	var ts unix.Timespec
	_ = unix.ClockGettime(c.base, &ts) // every kernel has the base clocks
	return time.Duration(ts.Nano())
}

// clocks are those of the faulty machine. Beside true time they go by real time,
// which also starts with the program, but leaves out the suspends.
type clocks struct {
	*timeline.Reader
	start   time.Time
	origins [unix.CLOCK_TAI + 1]time.Duration // what each base shows at true time 0

	slept, nextSleep time.Duration // of true time
}

func startClocks(s scenario.Scenario) (*clocks, error) {
	k := &clocks{start: time.Now()}
	for _, c := range linuxClocks {
		if k.origins[c.base] = c.honest(); c.suffers != timeline.Wall {
			k.origins[c.base] = cmp.Or(s.Machine.Uptime, k.origins[c.base])
		}
	}
	if date := s.Machine.Date; !date.IsZero() {
		taiAhead := (k.origins[unix.CLOCK_TAI] - k.origins[unix.CLOCK_REALTIME]).Round(time.Second)
		k.origins[unix.CLOCK_REALTIME] = time.Duration(date.UnixNano())
		k.origins[unix.CLOCK_TAI] = k.origins[unix.CLOCK_REALTIME] + taiAhead
	}
	machine := timeline.Program(k.origins[unix.CLOCK_MONOTONIC], time.Unix(0, int64(k.origins[unix.CLOCK_REALTIME])))
	machine.Clocks[timeline.Boot].Origin = func() uint64 { return uint64(k.origins[unix.CLOCK_BOOTTIME]) }
	tl, err := faults.Compile(machine, s.Faults...)
	if err != nil {
		return nil, err
	}
	k.Reader, k.nextSleep = tl.NewReader(), tl.Asleep(0)
	return k, nil
}

func (k *clocks) realTime() time.Duration { return time.Since(k.start) }

// now returns true time, having passed through any suspend that was due.
func (k *clocks) now() time.Duration {
	realTime := k.realTime()
	for k.nextSleep != never && k.nextSleep-k.slept <= realTime {
		wakes := k.Awake(k.nextSleep)
		k.slept, k.nextSleep = k.slept+wakes-k.nextSleep, k.Asleep(wakes)
	}
	return arith.Add(realTime, k.slept)
}

// realTimeAt returns when a true time will come. If too many suspends lie before
// it, it returns an earlier time, and sure is false.
func (k *clocks) realTimeAt(t time.Duration) (realTime time.Duration, sure bool) {
	const mostSuspends = 1000
	if t == never {
		return never, true
	}
	slept, sleep := k.slept, k.nextSleep
	for range mostSuspends {
		if t <= sleep {
			return t - slept, true
		}
		wakes := k.Awake(sleep)
		if t <= wakes {
			return sleep - slept, true
		}
		slept, sleep = slept+wakes-sleep, k.Asleep(wakes)
	}
	return sleep - slept, false
}

// value returns a time of the timeline's as c shows it. No Linux clock is negative.
func (k *clocks) value(c linuxClock, shown time.Duration) time.Duration {
	return max(0, arith.Add(k.origins[c.base], shown))
}

// left returns how far c is from a deadline.
func (k *clocks) left(c linuxClock, deadline, now time.Duration) time.Duration {
	return deadline - k.value(c, k.Shows(c.suffers, now))
}

// expiry returns the real time at which c reaches a deadline or, if that cannot
// be told yet, the real time at which to ask again. The other one is never.
func (k *clocks) expiry(c linuxClock, deadline, now time.Duration) (expires, review time.Duration) {
	if deadline == never {
		return never, never
	}
	if k.left(c, deadline, now) <= 0 {
		return now - k.slept, never
	}
	reached, sureOfTrue := k.Reaches(c.suffers, deadline-k.origins[c.base], now)
	realTime, sureOfReal := k.realTimeAt(reached)
	if sureOfTrue && sureOfReal {
		return realTime, never
	}
	return never, realTime
}

// nextChange returns the real time at which c next jumps or changes its pace.
func (k *clocks) nextChange(c linuxClock, now time.Duration) time.Duration {
	harm := k.Harm(c.suffers, now, now)
	change := min(harm.Until, k.nextSleep)
	if harm.Stalled > now {
		change = min(change, harm.Stalled)
	}
	realTime, _ := k.realTimeAt(change)
	return realTime
}

// forKernel returns what the kernel's own c will show at a real time. The order
// of the two reads makes it err late.
func (k *clocks) forKernel(c linuxClock, realTime time.Duration) time.Duration {
	from := k.realTime()
	return arith.Add(realTime, c.honest()-from)
}
