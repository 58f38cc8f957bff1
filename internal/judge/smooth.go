package judge

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/text"
)

type smooth struct {
	intervals intervals
	reason    string
}

func (s *smooth) begin(*Reading) { s.intervals = intervals{} }

func (s *smooth) check(r *Reading, t *Terms) string {
	switch {
	case t.Unsmooth != "" || t.fooled:
		s.reason = cmp.Or(s.reason, t.Unsmooth, fastPathFooled)
		return ""
	case r.Corrections > 0 && !t.mayDisagree:
		return "it reported a correction, though both clocks were honest"
	}
	return s.intervals.check(r, t, t.tolerance)
}

func (s *smooth) waived(*Terms) string { return s.reason }

// intervals judges the interval between every two reads in constant memory. It
// keeps only the two earlier reads against which a new one would look worst.
type intervals struct {
	started        bool
	furthestBehind end // makes an interval look longest
	furthestAhead  end // makes it look shortest
}

// An end is one end of an interval.
type end struct {
	index           int64
	value, trueTime time.Duration
}

func (iv *intervals) check(r *Reading, t *Terms, within tolerance) string {
	behind, ahead := &iv.furthestBehind, &iv.furthestAhead
	if !iv.started || iv.supersededBy(r) {
		iv.started, *behind, *ahead = true, r.atCall(), r.atReturn()
		return ""
	}
	longest, shortest := arith.Sub(r.Value, behind.value), arith.Sub(r.Value, ahead.value)
	gained, lost := within.gain(longest, r.Return-behind.trueTime), within.loss(shortest, r.Call-ahead.trueTime)
	if gained > t.grain {
		return misread(*behind, r.atReturn(), within, t.grain)
	}
	if lost > t.grain {
		return misread(*ahead, r.atCall(), within, t.grain)
	}
	if r.Call != r.Return { // as the start of an interval, the read's other end counts
		gained, lost = within.gain(longest, r.Call-behind.trueTime), within.loss(shortest, r.Return-ahead.trueTime)
	}
	if gained < 0 {
		*behind = r.atCall()
	}
	if lost < 0 {
		*ahead = r.atReturn()
	}
	return ""
}

// supersededBy is a short cut for most reads. One that has kept pace with both ends
// breaks nothing, and takes their place.
func (iv *intervals) supersededBy(r *Reading) bool {
	from := &iv.furthestBehind
	length := r.Call - from.trueTime
	slack := length >> 10 // just under the least tolerance
	return r.Call == r.Return && from.value == iv.furthestAhead.value && from.trueTime == iv.furthestAhead.trueTime &&
		(r.Value|from.value) >= 0 && r.Value-from.value > length-slack && r.Value-from.value-slack < length
}

func (r *Reading) atCall() end   { return end{r.Index, r.Value, r.Call} }
func (r *Reading) atReturn() end { return end{r.Index, r.Value, r.Return} }

// gain is by how much an interval shows more than the tolerance allows, or negative.
func (within tolerance) gain(shown, length time.Duration) time.Duration {
	if shown < length {
		return -1
	}
	return shown - length - length/time.Duration(within)
}

// loss is the same for one that shows less.
func (within tolerance) loss(shown, length time.Duration) time.Duration {
	return arith.Sub(length-length/time.Duration(within), shown)
}

func misread(from, to end, within tolerance, slack time.Duration) string {
	return fmt.Sprintf("since read %d it shows %s where %s passed, which is off by more than %g%% + %s", from.index,
		text.Duration(arith.Sub(to.value, from.value)), text.Duration(to.trueTime-from.trueTime), 100/float64(within), text.Duration(slack))
}
