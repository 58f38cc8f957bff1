package verify

import (
	"fmt"
	"time"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/inject"
	"github.com/tickproof/tickproof/source"
)

const (
	freeCalls    = 100 // a timer that makes no more than these is not waiting
	afterSpin    = 16  // nor is one for so many calls after it turns to another clock
	longestStart = time.Minute
)

// A start lets simulated time pass for a timer that calibrates in New or Reset.
type start struct {
	fake          *source.Fake
	began, waited time.Duration
	seen          clockSet    // at the present instant
	lastAsked     [clocks]int // the call at which each clock was
	freeUntil     int

	// A Go timer may call time.Sleep, which only real time can show.
	lastCall    time.Time
	reallySlept bool
	followSleep bool
}

func (s *start) begin() {
	*s = start{fake: s.fake, began: s.fake.Now(), freeUntil: freeCalls, reallySlept: s.reallySlept, followSleep: s.followSleep}
}

// call comes before the nth call of a clock. Time moves only when the timer asks
// for one that it has seen already, so that a pair of clocks is of one instant.
func (s *start) call(c faults.Clock, n int) {
	now := time.Now()
	if slept := now.Sub(s.lastCall).Truncate(time.Millisecond); slept > 0 && !s.lastCall.IsZero() && n <= freeCalls {
		s.reallySlept = true
		if s.followSleep {
			s.sleep(slept)
		}
	}
	if n-s.lastAsked[c] > afterSpin {
		s.freeUntil = max(s.freeUntil, n+afterSpin)
	}
	s.lastCall, s.lastAsked[c] = now, n
	if s.seen.has(c) {
		s.seen = 0
		if n > s.freeUntil {
			s.fake.Work(s.step())
		}
	}
	s.seen |= 1 << c
}

// step is at most 0.05% of the wait so far, and stops at each whole millisecond
// and each edge of the tick, which are what timers wait for.
func (s *start) step() time.Duration {
	m, now := s.fake.Machine(), s.fake.Now()
	step := max(time.Microsecond, s.waited/2000)
	if step < time.Millisecond {
		step = min(step, time.Millisecond-(now-s.began)%time.Millisecond)
	}
	if step < m.TickPeriod {
		step = min(step, inject.TillTheTick(&m, now))
	}
	s.wait(step)
	return step
}

func (s *start) sleep(d time.Duration) {
	if d > 0 {
		s.seen = 0
		s.wait(d)
		s.fake.Advance(d)
	}
}

// wait counts what the timer itself waits, which preemption and suspends are not.
func (s *start) wait(d time.Duration) {
	s.waited += min(d, longestStart+1)
	if s.waited > longestStart {
		panic(fmt.Errorf("%w: it has not started after %.0f s", errWaiting, longestStart.Seconds()))
	}
}
