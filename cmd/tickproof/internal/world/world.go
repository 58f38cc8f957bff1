// Package world keeps the machines of one run: their clocks, their timers, their
// file times, and the one queue of all their deadlines. It knows nothing of
// processes and reads no clock. Its user tells it what real time has passed.
//
// Real time and true time both start with the first program. True time, in which
// faults are placed, gets ahead in two ways: a suspend that every machine shares
// passes at once, and idle time may be skipped.
package world

import (
	"sort"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

// Never is the time of what is not going to happen.
const Never = arith.Forever

// Origins are what the clocks show at true time 0.
type Origins [timeline.Raw + 1]time.Duration

// A World is some machines that share true time.
type World struct {
	scenario scenario.Scenario // whose faults every machine suffers, but for those that are on another
	honest   Origins
	first    *Machine
	named    map[string]bool
	queue    queue
	given    map[time.Duration]struct{} // see files.go

	now, real time.Duration
	gains     []gain // in order

	shared           *timeline.Timeline // holds the suspends that pass at once
	nextSleep, slept time.Duration
}

// A gain is an instant of real time at which true time jumped, and how far ahead it then was.
type gain struct{ real, ahead time.Duration }

// New returns a world at time 0, and its first machine. If that has a name, its
// suspends take their time, like those of any machine that has peers.
func New(name string, s scenario.Scenario, honest Origins) (*World, *Machine, error) {
	w := &World{scenario: s, honest: honest, named: map[string]bool{}, given: map[time.Duration]struct{}{}, nextSleep: Never}
	first, err := w.Start(name, scenario.Scenario{})
	if err != nil {
		return nil, nil, err
	}
	w.first = first
	if name == "" {
		w.shared, w.nextSleep = first.reader.Timeline, first.reader.Asleep(0)
	}
	return w, first, nil
}

// Now returns true time.
func (w *World) Now() time.Duration { return w.now }

// Awake returns true time, less the suspends that passed at once. It is what a
// clock with no fault would have counted.
func (w *World) Awake() time.Duration { return w.now - w.slept }

// Advance brings the world to a real time, and rings the alarms that are due, in order.
func (w *World) Advance(realTime time.Duration) {
	w.now, w.real = arith.Add(realTime, w.ahead()), realTime
	for w.nextSleep != Never && w.nextSleep <= w.now {
		wakes := w.shared.Awake(w.nextSleep)
		w.gain(w.nextSleep-w.ahead(), wakes-w.nextSleep)
		w.slept, w.nextSleep = w.slept+wakes-w.nextSleep, w.shared.Asleep(wakes)
	}
	w.Ring()
}

// Due returns the real time at which Advance next has something to do.
func (w *World) Due() time.Duration {
	if w.queue.next() == Never {
		return Never
	}
	return w.realTimeAt(w.queue.next())
}

// realTimeAt returns when a true time will come, or else when a suspend cuts in.
func (w *World) realTimeAt(t time.Duration) time.Duration {
	t = min(t, w.nextSleep)
	if t == Never {
		return Never
	}
	return t - w.ahead()
}

// horizon keeps skips from running a date out of its 64 bits. A wait that is as
// long as this is how programs say "for ever".
const horizon = 100 * 365 * 24 * time.Hour

// CanSkip reports whether there is a deadline or a fault ahead.
func (w *World) CanSkip() bool { return w.queue.next()-w.slept < horizon }

// Skip is Advance, for a world in which everything waits. True time then moves on to
// the next deadline or fault, unless one has come meanwhile and may have woken something.
func (w *World) Skip(realTime time.Duration) {
	due := w.Due()
	w.Advance(realTime)
	if due > realTime && w.CanSkip() {
		w.gain(w.real, max(0, min(w.queue.next(), w.nextSleep)-w.now))
		w.Advance(w.real)
	}
}

func (w *World) ahead() time.Duration {
	if len(w.gains) == 0 {
		return 0
	}
	return w.gains[len(w.gains)-1].ahead
}

func (w *World) gain(realTime, by time.Duration) {
	w.gains = append(w.gains, gain{realTime, arith.Add(w.ahead(), by)})
	w.now = arith.Add(w.now, by)
}

// trueTimeOf returns what true time it was at an earlier real time.
func (w *World) trueTimeOf(realTime time.Duration) time.Duration {
	i := sort.Search(len(w.gains), func(i int) bool { return w.gains[i].real > realTime })
	if i == 0 {
		return realTime
	}
	return arith.Add(realTime, w.gains[i-1].ahead)
}

// realTimeOf is the inverse of trueTimeOf, for a true time that was not jumped over.
func (w *World) realTimeOf(t time.Duration) time.Duration {
	i := sort.Search(len(w.gains), func(i int) bool { return w.gains[i].real+w.gains[i].ahead > t })
	if i == 0 {
		return t
	}
	return t - w.gains[i-1].ahead
}
