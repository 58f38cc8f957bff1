package verify

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tickproof/tickproof/internal/judge"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/source"
)

// A run is one timer being read and judged.
type run struct {
	subject Subject
	observe func(Reading)
	probe   probe
	judge   *judge.Judge

	timer     Timer
	corrector interface{ Corrections() int64 }
	failer    interface{ Err() error }
	inTimer   bool // so that its panics are told from the harness's
	aborted   bool
	err       error

	reading   judge.Reading
	verdict   Verdict
	readClock bool // in some read, and not only as it started
}

func newRun(sub Subject, m machine, now func() time.Duration, conditions judge.Conditions, observe func(Reading)) *run {
	var checked []int
	for i, p := range Properties() {
		if sub.checks(p) {
			checked = append(checked, i)
		}
	}
	return &run{subject: sub, observe: observe, probe: newProbe(m, now, sub.Window), judge: judge.New(conditions, checked)}
}

func (sub Subject) checks(p Property) bool {
	return len(sub.Properties) == 0 || slices.Contains(sub.Properties, p)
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
	r.verdict.WorstError, r.verdict.WorstBackStep = r.judge.WorstError, r.judge.WorstBackStep
	for i, p := range Properties() {
		r.verdict.Results = append(r.verdict.Results, r.result(p, r.judge.Outcome(i)))
	}
	if err := r.emptiness(); err != nil {
		return Verdict{}, err
	}
	return r.verdict, nil
}

func (r *run) result(p Property, outcome judge.Outcome) Result {
	switch {
	case outcome.Broken:
		return Result{p, Broken, outcome.Detail, Reading(outcome.Reading)}
	case !r.subject.checks(p):
		return Result{Property: p, Status: NotChecked}
	case outcome.Detail != "":
		return Result{Property: p, Status: NotPromised, Detail: outcome.Detail}
	}
	return Result{Property: p, Status: Held}
}

// emptiness returns why the run says nothing about the timer, if that is so.
func (r *run) emptiness() error {
	switch {
	case r.aborted:
	case r.verdict.Reads == 0:
		return fmt.Errorf("%w: the reads were over before the timer had started", ErrNotJudged)
	case r.probe.asked == 0:
		return fmt.Errorf("%w: the timer read no simulated clock, so no fault could reach it; it may be reading a real one", ErrNoVerdict)
	case !r.readClock && r.verdict.Err() == nil:
		return fmt.Errorf("%w: the timer read a simulated clock only as it started", ErrNotJudged)
	}
	return nil
}

// sleptUnheeded reports whether New has called time.Sleep, with simulated time
// standing still. A timer that can fail is in another process, whose delays are
// not its own.
func (r *run) sleptUnheeded() bool {
	s := r.probe.start
	return s != nil && s.reallySlept && !s.followSleep && r.failer == nil && r.verdict.Reads == 0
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

// contain turns a timer's panic into a broken property.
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
		r.aborted = true
		r.judge.Abort(&r.reading, detail)
	}()
	return steps()
}

func (r *run) start(src source.Source, call time.Duration) error {
	r.enterZero(call)
	timer, err := r.subject.New(src)
	r.inTimer = false
	if err != nil {
		return err
	}
	r.timer = timer
	if timer == nil {
		return errors.New("the subject's New returned no timer")
	}
	r.corrector, _ = timer.(interface{ Corrections() int64 })
	if ours, ok := timer.(statser); ok && r.corrector == nil {
		r.corrector = byStats{ours}
	}
	r.failer, _ = timer.(interface{ Err() error })

	r.verdict.Bound = judge.DefaultBound(src.Traits().TickStep)
	if declarer, ok := timer.(interface{ Bound() time.Duration }); ok {
		r.verdict.Bound = declarer.Bound()
	}
	r.verdict.Bound = cmp.Or(r.subject.Bound, r.verdict.Bound)
	if !r.sleptUnheeded() {
		r.zero()
	}
	return nil
}

func (r *run) reset(call time.Duration) {
	r.enterZero(call)
	r.timer.Reset()
	r.zero()
}

func (r *run) zero() {
	if !r.leave() {
		return
	}
	r.judge.Zero(&r.reading, judge.Claim{Bound: r.verdict.Bound, Resolution: r.subject.Resolution, Wrap: r.subject.Wrap})
	if r.observe != nil {
		r.observe(Reading(r.reading))
	}
}

func (r *run) read(call time.Duration) {
	r.verdict.Reads++
	r.enter(call, false)
	r.reading.Value = r.timer.Elapsed()
	if !r.leave() {
		return
	}
	r.readClock = r.readClock || r.probe.calls > 0
	r.judge.Read(&r.reading, r.probe.path(r.reading.Return))
	if r.observe != nil {
		r.observe(Reading(r.reading))
	}
}

func (r *run) enter(call time.Duration, zero bool) {
	r.reading = judge.Reading{Index: r.verdict.Reads, Zero: zero, Call: call, Return: call}
	r.probe.beginRead(zero)
	r.inTimer = true
}

func (r *run) enterZero(call time.Duration) {
	if r.probe.start != nil {
		r.probe.start.begin()
	}
	r.enter(call, true)
}

// leave reports whether the timer has answered.
func (r *run) leave() bool {
	r.inTimer = false
	if r.probe.still == nil {
		r.reading.Return = r.probe.now()
	}
	if r.corrector != nil {
		r.reading.Corrections = r.corrector.Corrections() - r.verdict.Corrections
		r.verdict.Corrections += r.reading.Corrections
	}
	if r.failer != nil {
		r.err = r.failer.Err()
	}
	return r.err == nil
}
