// Package goruntime reaches three functions of the Go runtime by name. The
// runtime has promised to keep each of them (go.dev/issue/67401).
//
// The clocks are read here because inside a testing/synctest bubble package time
// shows the bubble's, which must not reach anything that the whole process shares.
package goruntime

import (
	"time"
	_ "unsafe" // for go:linkname
)

// Nanos returns the monotonic clock that time.Since reads.
//
//go:linkname Nanos runtime.nanotime
func Nanos() int64

//go:linkname now time.now
func now() (sec int64, nsec int32, mono int64)

// Date returns the system's date, with no monotonic reading.
func Date() time.Time {
	sec, nsec, _ := now()
	return time.Unix(sec, int64(nsec))
}

// Random is per thread, as math/rand/v2 is. That one's strength would add a
// fifth to the cost of timer.Now.
//
//go:linkname Random runtime.cheaprand
func Random() uint32
