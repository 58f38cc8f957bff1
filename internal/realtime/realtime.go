// Package realtime reads the runtime's clocks directly. Inside a
// testing/synctest bubble package time shows the bubble's clock, which must
// not reach anything that the whole process shares.
package realtime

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
