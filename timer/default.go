package timer

import (
	"sync"
	"time"

	"github.com/tickproof/tickproof/internal/goruntime"
	"github.com/tickproof/tickproof/source"
)

var process struct {
	once  sync.Once
	clock *Clock
}

// Default returns the clock behind [Now], [Since] and [Until]: one on
// [source.System], with the fast path on where it pays. It keeps real time
// even inside a testing/synctest bubble. To follow a bubble's time, give
// [NewClock] a [source.Standard].
func Default() *Clock {
	process.once.Do(startDefault)
	return process.clock
}

func startDefault() {
	src := source.System()
	clock, err := newClock(src, options{fast: src.Traits().CostlyTick}, realNow)
	if err != nil {
		panic(err) // package source has broken its word
	}
	process.clock = clock
}

func realNow() time.Time {
	if now := time.Now(); hasMonotonic(now) {
		return now
	}
	return goruntime.Date()
}

// Now stands in for time.Now. See [Clock.Now].
func Now() time.Time { return Default().Now() }

// Since stands in for time.Since.
func Since(t time.Time) time.Duration { return Default().Since(t) }

// Until stands in for time.Until.
func Until(t time.Time) time.Duration { return Default().Until(t) }
