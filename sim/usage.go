package sim

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/tickproof/tickproof/internal/timeline"
)

// usage is what a hunt learns of how a property used its clock. Outside a hunt,
// it keeps no reads and has no limit. The clock's lock guards all but the calls.
type usage struct {
	calls     atomic.Int64
	mostCalls int64

	keepReads bool
	reads     []time.Duration // their true times
	faulted   bool            // a fault was in force at a read
}

// noteCall ends a goroutine that is past the limit. One that spins on the clock
// never lets the bubble's time move, and nothing else could stop it.
func (u *usage) noteCall() {
	if u.calls.Add(1); u.overran() {
		runtime.Goexit()
	}
}

func (u *usage) overran() bool { return u.mostCalls > 0 && u.calls.Load() > u.mostCalls }

func (u *usage) noteRead(now time.Duration, r *timeline.Reader) {
	u.faulted = u.faulted || r.Faulted() || r.Asleep(0) < now
	if u.keepReads {
		u.reads = append(u.reads, now)
	}
}

// noteSearch counts a search for the end of a wait that gave up. Each is slow, and
// a counter that steps back for ever would have them go on for ever.
func (u *usage) noteSearch() { u.calls.Add(1000) }
