// Package goruntime holds all that the module knows of Go's insides: two
// functions that the runtime has promised to keep (go.dev/issue/67401), and the
// layout of a time.Time.
package goruntime

import (
	"time"
	_ "unsafe" // for go:linkname
)

// Nanos returns the system's monotonic clock. time.Since cannot stand in for it:
// in a testing/synctest bubble that shows the bubble's time, which must not reach
// a clock that the whole process shares.
//
//go:linkname Nanos runtime.nanotime
func Nanos() int64

// Now returns the system's date, and Nanos just after it. time.Now cannot stand in
// for it, for the same reason.
//
//go:linkname Now time.now
func Now() (sec int64, nsec int32, nanos int64)

// origin is the value of Nanos at which package time's monotonic readings are 0.
// It is found at import because that is sure to be outside any bubble.
var origin = findOrigin()

// findOrigin keeps the quickest of a few tries, which is one that was not preempted.
func findOrigin() (origin int64) {
	start := time.Now()
	atStart, _ := Monotonic(start)
	quickest := int64(time.Hour)
	for range 4 {
		before, since, after := Nanos(), time.Since(start), Nanos()
		if took := after - before; took < quickest {
			quickest, origin = took, before+took/2-int64(atStart+since)
		}
	}
	return origin
}

// MonotonicAt returns the monotonic reading that time.Now has at a value of Nanos.
func MonotonicAt(nanos int64) time.Duration { return time.Duration(nanos - origin) }
