package hunt

import (
	"math"
	"reflect"
	"slices"
	"time"
)

// simplify tries plainer values for v, or for each of its fields. It leaves in
// place each one that keep accepts. Working by reflection, it needs no change
// for a new kind of fault.
func simplify(v reflect.Value, keep func() bool) {
	if v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]() {
		for _, field := range v.Fields() {
			simplify(field, keep)
		}
		return
	}
	if v.IsZero() || offer(v, reflect.Zero(v.Type()), keep) {
		return
	}
	switch {
	case v.Kind() == reflect.Slice:
		simplifyEach(v, keep)
	case v.Type() == reflect.TypeFor[time.Duration]():
		for slices.ContainsFunc(rounder(time.Duration(v.Int())), func(d time.Duration) bool {
			return offer(v, reflect.ValueOf(d), keep)
		}) {
			continue // from the value just kept
		}
	}
}

func simplifyEach(list reflect.Value, keep func() bool) {
	for i := range list.Len() {
		element := reflect.New(list.Type().Elem()).Elem()
		element.Set(list.Index(i))
		simplify(element, func() bool {
			edited := reflect.AppendSlice(reflect.Zero(list.Type()), list)
			edited.Index(i).Set(element)
			return offer(list, edited, keep)
		})
	}
}

// offer sets v to value, and sets it back unless keep accepts.
func offer(v, value reflect.Value, keep func() bool) bool {
	old := reflect.New(v.Type()).Elem()
	old.Set(v)
	v.Set(value)
	if keep() {
		return true
	}
	v.Set(old)
	return false
}

// rounder returns durations with fewer figures than d, or smaller ones. Below a
// millisecond, smaller is no easier to read, and less like a real machine.
func rounder(d time.Duration) []time.Duration {
	var plainer []time.Duration
	size, sign := d.Abs(), d/d.Abs()
	for _, near := range []time.Duration{size / 10, size / 2, size} {
		for figures := time.Duration(10); figures <= 10_000; figures *= 10 {
			unit := time.Duration(1)
			for near/unit >= figures {
				unit *= 10
			}
			down := near / unit * unit
			for _, c := range []time.Duration{down, down + min(unit, math.MaxInt64-down)} {
				rounded := near == size && digits(c) < digits(size)
				smaller := digits(c) == 1 && c <= size/2 && c >= time.Millisecond
				if (rounded || smaller) && !slices.Contains(plainer, sign*c) {
					plainer = append(plainer, sign*c)
				}
			}
		}
	}
	// Of an uptime, often only its phase against the tick matters.
	if part := size % time.Second; part > 0 && digits(part) < digits(size) {
		plainer = append(plainer, sign*part)
	}
	return plainer
}

// digits counts the significant figures of d.
func digits(d time.Duration) (n int) {
	for ; d > 0; d /= 10 {
		if n > 0 || d%10 != 0 {
			n++
		}
	}
	return n
}
