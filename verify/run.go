package verify

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/internal/text"
)

// A run is one timer being read and judged.
type run struct {
	subject    Subject
	observe    func(Reading)
	probe      probe
	conditions conditions
	terms      terms

	timer     Timer
	corrector interface{ Corrections() int64 }
	failer    interface{ Err() error }
	inTimer   bool // so that its panics are told from the harness's
	err       error

	reading  Reading
	verdict  Verdict
	checkers [5]checker // in the order of Properties
	active   []int      // those that are checked, and not yet broken
}

// conditions keep a run's terms up to date.
type conditions interface {
	begin(zero *Reading)
	update(r *Reading)
}

// A checker judges one property, from the readings since the last zero.
type checker interface {
	begin(zero *Reading)
	// check returns how r breaks the property, or "".
	check(r *Reading, t *terms) string
	// waived returns why the property did not apply in full, or "".
	waived(t *terms) string
}

func newRun(sub Subject, m machine, now func() time.Duration, observe func(Reading)) *run {
	r := &run{subject: sub, observe: observe, probe: newProbe(m, now)}
	r.checkers = [...]checker{new(monotonic), new(bounded), new(live), new(smooth), new(recovers)}
	r.terms.resolution = sub.Resolution
	for i, p := range Properties() {
		result := Result{Property: p, Status: NotChecked}
		if len(sub.Properties) == 0 || slices.Contains(sub.Properties, p) {
			result.Status, r.active = Held, append(r.active, i)
		}
		r.verdict.Results = append(r.verdict.Results, result)
	}
	return r
}

// do runs the steps, and turns whatever ends them into a verdict or an error.
func (r *run) do(steps func() error) (Verdict, error) {
	err := r.subject.validate()
	if err == nil {
		err = r.contain(steps)
	}
	if closer, ok := r.timer.(io.Closer); ok {
		err = cmp.Or(err, r.err, closer.Close())
	}
	if err = cmp.Or(err, r.err); err != nil {
		return Verdict{}, fmt.Errorf("%w: %w", ErrNoVerdict, err)
	}
	for _, i := range r.active {
		if why := cmp.Or(r.terms.cutShort, r.checkers[i].waived(&r.terms)); why != "" {
			r.verdict.Results[i].Status, r.verdict.Results[i].Detail = NotPromised, why
		}
	}
	return r.verdict, nil
}

func (sub Subject) validate() error {
	if sub.New == nil {
		return errors.New("the subject has no New function")
	}
	if min(sub.Bound, sub.Resolution, sub.Wrap, sub.Window) < 0 {
		return errors.New("the subject's bound, resolution, wrap and window may not be negative")
	}
	for _, p := range sub.Properties {
		if !slices.Contains(Properties(), p) {
			return fmt.Errorf("unknown property %s; choose from %v", text.Quote(string(p)), Properties())
		}
	}
	return nil
}

// contain counts a timer's panic against monotonic, even if that is not checked:
// no other property can be judged after one.
func (r *run) contain(steps func() error) error {
	defer func() {
		if !r.inTimer {
			return
		}
		cause := recover()
		detail := "the timer panicked: " + text.Safe(fmt.Sprint(cause))
		if err, ok := cause.(error); ok && errors.Is(err, errWaiting) {
			detail = err.Error()
		}
		r.terms.cutShort = "the run was cut short"
		if r.verdict.Results[0].Status != Broken {
			r.fail(0, detail)
		}
	}()
	return steps()
}

func (r *run) start(call time.Duration) error {
	r.enter(call, true)
	timer, err := r.subject.New(&r.probe)
	if r.inTimer = false; err != nil {
		return err
	}
	if r.timer = timer; timer == nil {
		return errors.New("the subject's New returned no timer")
	}
	r.corrector, _ = timer.(interface{ Corrections() int64 })
	if ours, ok := timer.(statser); ok && r.corrector == nil {
		r.corrector = byStats{ours}
	}
	r.failer, _ = timer.(interface{ Err() error })

	r.verdict.Bound = contractBound(r.probe.traits)
	if declarer, ok := timer.(interface{ Bound() time.Duration }); ok {
		r.verdict.Bound = declarer.Bound()
	}
	r.verdict.Bound = cmp.Or(r.subject.Bound, r.verdict.Bound)
	r.beginEpoch()
	return nil
}

func (r *run) reset(call time.Duration) {
	r.enter(call, true)
	r.timer.Reset()
	r.beginEpoch()
}

func (r *run) beginEpoch() {
	if !r.leave() {
		return
	}
	r.terms.zero, r.terms.highest = r.reading, 0
	r.conditions.begin(&r.reading)
	for _, c := range r.checkers {
		c.begin(&r.reading)
	}
	r.setBound()
	if r.observe != nil {
		r.observe(r.reading)
	}
}

func (r *run) read(call time.Duration) {
	r.verdict.Reads++
	r.enter(call, false)
	reading := &r.reading
	reading.Value = r.timer.Elapsed()
	if !r.leave() {
		return
	}
	r.measure()
	r.conditions.update(reading)
	r.terms.excused = r.subject.Window > 0 && r.probe.fooled(r.subject.Window, reading.Return)
	r.setBound()
	for _, i := range r.active {
		if detail := r.checkers[i].check(reading, &r.terms); detail != "" {
			r.fail(i, detail)
		}
	}
	r.terms.highest = max(r.terms.highest, reading.Value)
	if r.observe != nil {
		r.observe(*reading)
	}
}

func (r *run) enter(call time.Duration, zero bool) {
	r.reading = Reading{}
	r.reading.Index, r.reading.Zero, r.reading.Call, r.reading.Return = r.verdict.Reads, zero, call, call
	r.probe.beginRead(zero)
	r.inTimer = true
}

// leave reports whether the timer has answered.
func (r *run) leave() bool {
	r.inTimer = false
	r.reading.Return = r.probe.now()
	if r.corrector != nil {
		r.reading.Corrections = r.corrector.Corrections() - r.verdict.Corrections
		r.verdict.Corrections += r.reading.Corrections
	}
	if r.failer != nil {
		r.err = r.failer.Err()
	}
	return r.err == nil
}

// measure sets the reading against true time.
func (r *run) measure() {
	reading, zero := &r.reading, &r.terms.zero
	least, most := reading.Call-zero.Return, reading.Return-zero.Call
	if wrap := r.subject.Wrap; wrap > 0 {
		reading.Value = arith.Sub(reading.Value, arith.Sub(reading.Value, least).Round(wrap))
	}
	reading.Error = arith.Sub(reading.Value, min(max(reading.Value, least), most))
	r.verdict.WorstError = max(r.verdict.WorstError, reading.Error.Abs())
	r.verdict.WorstBackStep = max(r.verdict.WorstBackStep, arith.Sub(r.terms.highest, reading.Value))
}

func (r *run) setBound() {
	if r.terms.unbounded == "" && (r.reading.Zero || !r.terms.excused) {
		r.reading.Bound = max(1, arith.Add(r.verdict.Bound, arith.Add(r.terms.leeway, r.terms.resolution)))
	}
}

func (r *run) fail(i int, detail string) {
	r.reading.Breaks = true
	r.verdict.Results[i] = Result{r.verdict.Results[i].Property, Broken, detail, r.reading}
	r.active = slices.DeleteFunc(slices.Clone(r.active), func(j int) bool { return j == i })
}
