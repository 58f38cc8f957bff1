package timer

import (
	"strconv"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
)

// A Correction is one disagreement between the clocks.
type Correction struct {
	Kind Kind
	Size time.Duration // by how much, give or take the tick's step
	At   time.Duration // the reading given in its place
}

// A Kind says how the clocks disagreed, not which one was wrong.
type Kind int

// The kinds of correction.
const (
	CounterAhead  Kind = iota + 1 // the counter leapt or ran fast, or the tick stalled
	CounterBehind                 // the counter stepped back, stalled or ran slow, or the tick leapt
	TickBack                      // the tick stepped back, and the counter carried the timer across
)

func (k Kind) String() string {
	switch k {
	case CounterAhead:
		return "counter ahead"
	case CounterBehind:
		return "counter behind"
	case TickBack:
		return "tick back"
	}
	return "Kind(" + strconv.Itoa(int(k)) + ")"
}

// Stats tell what a timer has seen.
type Stats struct {
	Source string // which clocks it reads
	Reason string // why those

	ClaimedFrequency uint64 // the counter's rate as the source states it
	Frequency        uint64 // the rate in use: the learnt one, once the claim has proved false
	FastPath         bool   // whether reads may skip the check at present

	CounterAhead, CounterBehind, TickBack Tally // the corrections, by kind

	PinFailures int64 // pins that were refused, or could not be undone
}

// Corrections returns how many there have been, of all kinds.
func (s Stats) Corrections() int64 {
	return s.CounterAhead.Count + s.CounterBehind.Count + s.TickBack.Count
}

// A Tally sums up the corrections of one kind.
type Tally struct {
	Count          int64
	Total, Largest time.Duration
}

func (s *Stats) add(c Correction) {
	tally := [...]*Tally{CounterAhead: &s.CounterAhead, CounterBehind: &s.CounterBehind, TickBack: &s.TickBack}[c.Kind]
	tally.Count++
	tally.Total = arith.Add(tally.Total, c.Size)
	tally.Largest = max(tally.Largest, c.Size)
}
