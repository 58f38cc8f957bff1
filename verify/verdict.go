package verify

import (
	"fmt"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/text"
)

// A Property is one promise of the contract. G is the tick's step.
type Property string

// The properties.
const (
	// Monotonic: no reading is negative or below an earlier one, and no read
	// panics or waits for a clock. Always promised.
	Monotonic Property = "monotonic"
	// Bounded: every reading is within the bound of true elapsed time. Each lie of the
	// tick widens that limit by its size; a reading that needs this is not promised.
	Bounded Property = "bounded"
	// Live: two equal readings are at most twice the bound apart. It allows for a
	// lying tick in the same way.
	Live Property = "live"
	// Smooth: every interval is right within 0.2% + 2 counts + 2 µs (0.1% with no
	// drift), and no correction is reported. Promised while neither clock jumps
	// or stalls, they agree to 500 ppm, and the counter takes at least 4G to wrap.
	Smooth Property = "smooth"
	// Recovers: smooth again 3 s after a leap or glitch; within 1% 10 s after a
	// stall; within 2% 10 s after a change of rate. Promised with a regular tick
	// of up to 20 ms, and reads at most 1 ms apart.
	Recovers Property = "recovers"
)

// Properties lists them all, in the order of a verdict's results.
func Properties() []Property { return []Property{Monotonic, Bounded, Live, Smooth, Recovers} }

// A Status is what became of a property in one run.
type Status string

// The statuses.
const (
	Held        Status = "held"
	Broken      Status = "broken"
	NotPromised Status = "not promised" // its conditions failed at some point; it held until then
	NotChecked  Status = "not checked"  // the subject is not held to it
)

// A Reading is one read of a timer, or the New or Reset that sets its zero.
type Reading struct {
	Index        int64         // counts reads from 1; a zero has the index of the read before it
	Zero         bool          // this is New or Reset
	Call, Return time.Duration // in true time
	Value        time.Duration
	Error        time.Duration // how far Value is from the nearest that true elapsed time can have been
	Bound        time.Duration // how far it may be; 0 where no bound is promised
	Corrections  int64         // how many the timer reported in this read
	Breaks       bool          // it is the first to break some property
}

// A Result is the outcome for one property.
type Result struct {
	Property Property
	Status   Status
	Detail   string  // how it was broken, or why it was not promised
	Reading  Reading // the first to break it
}

// A Verdict is the outcome of one run.
type Verdict struct {
	Results       []Result // one for each of [Properties]
	Reads         int64
	Corrections   int64
	Bound         time.Duration // as declared
	WorstError    time.Duration // the largest in size, promised or not
	WorstBackStep time.Duration
}

// Result returns the outcome for one property.
func (v Verdict) Result(p Property) Result {
	for _, r := range v.Results {
		if r.Property == p {
			return r
		}
	}
	return Result{Property: p, Status: NotChecked}
}

// Err returns the earliest [*Violation], or nil if no property was broken.
func (v Verdict) Err() error {
	var first *Violation
	for _, r := range v.Results {
		if r.Status == Broken && (first == nil || r.Reading.Index < first.Reading.Index) {
			first = &Violation{r}
		}
	}
	if first == nil {
		return nil
	}
	return first
}

// Judged reports whether any property was held or broken. A run in which none
// applied in full has not passed.
func (v Verdict) Judged() bool { return slices.ContainsFunc(v.Results, Result.judged) }

func (r Result) judged() bool { return r.Status == Held || r.Status == Broken }

// conclusion is Err, or else an ErrNotJudged with its cause.
func (v Verdict) conclusion() error {
	waived := slices.IndexFunc(v.Results, func(r Result) bool { return r.Status == NotPromised })
	if v.Judged() || waived < 0 {
		return v.Err()
	}
	return fmt.Errorf("%w: %s did not apply, as %s", ErrNotJudged, v.Results[waived].Property, v.Results[waived].Detail)
}

// A Violation is a broken property, as an error.
type Violation struct{ Result } //nolint:errname // the word that the docs and the report use

func (v *Violation) Error() string {
	return fmt.Sprintf("%s is broken at read %d, true time %s: %s",
		v.Property, v.Reading.Index, text.Duration(v.Reading.Call), v.Detail)
}
