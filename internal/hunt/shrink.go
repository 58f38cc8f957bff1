package hunt

import (
	"context"
	"reflect"
	"slices"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
)

// A shrinker looks for a simpler scenario that fails in the same way.
type shrinker struct {
	ctx    context.Context // when it ends, the best so far stands
	try    Try
	admits func(scenario.Scenario) bool
	tries  int // how many runs in a row must fail

	best    run
	changed bool
}

// keep makes an edit of the best scenario, if it then still fails. The edit must
// replace slices, not write to them.
func (sh *shrinker) keep(edit func(*scenario.Scenario)) bool {
	s := sh.best.scenario
	s.Story, s.Source = "", "" // they told of another scenario
	edit(&s)
	r, fails := sh.fails(s)
	if fails {
		sh.best, sh.changed = r, true
	}
	return fails
}

func (sh *shrinker) fails(s scenario.Scenario) (r run, fails bool) {
	if !sh.admits(s) {
		return r, false
	}
	for range sh.tries {
		if sh.ctx.Err() != nil {
			return r, false
		}
		r = sh.try.run(sh.ctx, s)
		if !r.failsLike(sh.best) {
			return r, false
		}
	}
	return r, true
}

// replace is keep, for another fault in place of the ith.
func (sh *shrinker) replace(i int, f faults.Fault) bool {
	return sh.keep(func(s *scenario.Scenario) {
		s.Faults = slices.Clone(s.Faults)
		s.Faults[i] = f
	})
}

// thin removes stretches of a list, halving their length as it goes. It gives
// up on a list that stays long, where each try is slow and gains little.
func thin[T any](list []T, keep func([]T) bool) {
	const mostStretches = 64
	for size := len(list); size > 0 && len(list)/size <= mostStretches; size /= 2 {
		for end := len(list); end > 0; end -= size {
			if shorter := slices.Concat(list[:max(0, end-size)], list[end:]); keep(shorter) {
				list = shorter
			}
		}
	}
}

func (sh *shrinker) dropFaults() {
	thin(sh.best.scenario.Faults, func(kept []faults.Fault) bool {
		return sh.keep(func(s *scenario.Scenario) { s.Faults = kept })
	})
}

func (sh *shrinker) simplifyMachine() {
	machine := sh.best.scenario.Machine
	simplify(reflect.ValueOf(&machine).Elem(), func() bool {
		return sh.keep(func(s *scenario.Scenario) { s.Machine = machine })
	})
}

func (sh *shrinker) simplifyFaults() {
	for i := range sh.best.scenario.Faults {
		fault, keep := sh.editable(i)
		simplify(fault, keep)
		sh.happenOnce(fault, keep)
	}
}

// simplifyTimes moves each fault to the start, or else to a round time.
func (sh *shrinker) simplifyTimes() {
	for i := range sh.best.scenario.Faults {
		fault, keep := sh.editable(i)
		simplify(fault.FieldByName("At"), keep)
	}
}

// editable returns a copy of the ith fault, and a function that tries the copy in its place.
func (sh *shrinker) editable(i int) (fault reflect.Value, keep func() bool) {
	original := reflect.Indirect(reflect.ValueOf(sh.best.scenario.Faults[i]))
	fault = reflect.New(original.Type()).Elem()
	fault.Set(original)
	return fault, func() bool {
		edited, _ := reflect.TypeAssert[faults.Fault](fault)
		return sh.replace(i, edited)
	}
}

// happenOnce tries a fault that repeats as a single one, at its start or at one
// of the listed reads.
func (sh *shrinker) happenOnce(fault reflect.Value, keep func() bool) {
	if !fault.FieldByName("Every").IsValid() {
		return
	}
	repeats := false
	for _, name := range []string{"Every", "For", "Seed", "Reads"} {
		if field := fault.FieldByName(name); field.IsValid() && !field.IsZero() {
			field.SetZero()
			repeats = true
		}
	}
	if !repeats || keep() || len(sh.best.scenario.Reads.At) > mostListed {
		return
	}
	for _, at := range sh.best.scenario.Reads.At {
		fault.FieldByName("At").SetInt(int64(at))
		if keep() {
			return
		}
	}
}
