//go:build linux && amd64

package ptrace

import (
	"iter"
	"maps"
	"time"

	"golang.org/x/sys/unix"
)

// To find a report from any thread, the kernel sweeps through them all. So in a
// crowd, threads are asked by their numbers: those that were lately set going or,
// in a burst of reports, each one.
type crowd struct {
	likely    map[int]struct{}
	lastSweep time.Duration
}

const (
	burst         = 16
	sweepTimeEach = 25 * time.Nanosecond
)

func (t *tracer) isCrowded() bool { return len(t.threads) >= 500 }

func (t *tracer) expect(tid int) {
	if t.isCrowded() {
		t.crowd.likely[tid] = struct{}{}
	}
}

// collectLikely tries for as long as a sweep would take. It leaves a tenth of the
// time to sweeps, so that no other thread is kept waiting.
func (t *tracer) collectLikely() (got bool) {
	if len(t.crowd.likely) == 0 {
		return false
	}
	sweep := time.Duration(len(t.threads)) * sweepTimeEach
	for end := min(t.realTime()+sweep, t.crowd.lastSweep+10*sweep); t.realTime() < end; {
		if t.collectEach(maps.Keys(t.crowd.likely)) {
			return true
		}
	}
	t.crowd = crowd{map[int]struct{}{}, t.realTime()}
	return false
}

func (t *tracer) collectEach(tids iter.Seq[int]) (gotAny bool) {
	for tid := range tids {
		if got, _ := t.collect(unix.P_PID, tid, unix.WNOHANG); got {
			gotAny = true
			delete(t.crowd.likely, tid)
		}
	}
	return gotAny
}
