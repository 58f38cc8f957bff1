// Package faultlist is what tickproof's own packages do with faults, and its
// users do not: compile them for a client, ask what a client can suffer, and
// edit the faults of a running machine.
package faultlist

import (
	"reflect"
	"slices"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/timeline"
)

var compile, _ = timeline.Compiler.(func(timeline.Machine, ...faults.Fault) (*timeline.Timeline, error))

// Compile returns the timeline of a machine, which passes over the faults that
// are on another. The error is a [*faults.Error].
func Compile(m timeline.Machine, list ...faults.Fault) (*timeline.Timeline, error) {
	return compile(m, list...)
}

// Check is [Compile]'s error for m under each name that the list uses, and under none.
func Check(m timeline.Machine, list ...faults.Fault) error {
	for _, m.Name = range append(Names(list), "") {
		if _, err := Compile(m, list...); err != nil {
			return err
		}
	}
	return nil
}

// WhyNot says why a client cannot suffer a kind of fault on a clock, or returns
// "" if it can. For a kind that has no key clock, any clock but the tick will do.
func WhyNot(m timeline.Machine, kind string, clock faults.Clock) string {
	if limit := m.Limit(kind, clock == faults.Tick); limit != nil {
		return limit.Reason
	}
	return ""
}

// Names returns the machines that the faults are on, sorted and each once.
func Names(list []faults.Fault) (names []string) {
	for _, f := range list {
		if name := On(f); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// For returns the faults that a machine suffers: those on it, and those on none.
func For(name string, list []faults.Fault) []faults.Fault {
	return slices.DeleteFunc(slices.Clone(list), func(f faults.Fault) bool { return On(f) != "" && On(f) != name })
}

// On returns the name of the machine that f is on, or "".
func On(f faults.Fault) string {
	if f == nil {
		return ""
	}
	return fields(f).FieldByName("On").String()
}

// PutOn returns f on the machine of that name, or on every machine for "".
func PutOn(name string, f faults.Fault) faults.Fault { return with(f, "On", name) }

// Clock returns f's key clock, or the default if its kind has none.
func Clock(f faults.Fault) (c faults.Clock) {
	if field := fields(f).FieldByName("Clock"); field.IsValid() {
		c = faults.Clock(field.Int())
	}
	return c
}

// Keys returns the keys that a fault's kind takes in a scenario file.
func Keys(f faults.Fault) (keys []string) {
	for field := range fields(f).Type().Fields() {
		keys = append(keys, field.Tag.Get("toml"))
	}
	return keys
}

func fields(f faults.Fault) reflect.Value {
	if e, ok := f.(ended); ok {
		f = e.Fault
	}
	return reflect.Indirect(reflect.ValueOf(f))
}

func with(f faults.Fault, field string, value any) faults.Fault {
	edited := reflect.New(fields(f).Type()).Elem()
	edited.Set(fields(f))
	edited.FieldByName(field).Set(reflect.ValueOf(value))
	f, _ = reflect.TypeAssert[faults.Fault](edited)
	return f
}
