package goruntime

import (
	"time"
	"unsafe"
)

// layout is a time.Time. Package time has no way to set its wall part and its
// monotonic reading apart, as a change of date does.
type layout struct {
	wall      Date // with the top bit set: seconds since 1885, then nanoseconds
	monotonic time.Duration
	location  *time.Location
}

// This stops the build if a time.Time changes its size.
var _ [unsafe.Sizeof(time.Time{})]byte = [unsafe.Sizeof(layout{})]byte{}

const (
	hasMonotonic   = 1 << 63
	secondBits     = 33
	nanosecondBits = 30
	secondsTo1970  = 2_682_288_000 // from 1885
)

// Monotonic returns the monotonic reading of t, if it has one.
func Monotonic(t time.Time) (reading time.Duration, ok bool) {
	parts := (*layout)(unsafe.Pointer(&t))
	return parts.monotonic, parts.wall&hasMonotonic != 0
}

// WithMonotonic returns date in local time, with this monotonic reading. As with
// time.Now, a date outside the years 1885 to 2157 has no room for one.
func WithMonotonic(date time.Time, reading time.Duration) time.Time {
	if packed, fits := Pack(date); fits {
		return packed.With(reading)
	}
	return date.Local()
}

// A Date is the wall part of a time.Time that has a monotonic reading.
type Date uint64

// Pack reports whether the date leaves room for a monotonic reading.
func Pack(date time.Time) (packed Date, fits bool) {
	seconds := uint64(date.Unix() + secondsTo1970)
	return Date(hasMonotonic | seconds<<nanosecondBits | uint64(date.Nanosecond())), seconds>>secondBits == 0
}

// RestOfSecond is how far plain addition can move the date.
func (d Date) RestOfSecond() time.Duration { return time.Second - time.Duration(d%(1<<nanosecondBits)) }

// With returns the date in local time, with a monotonic reading.
func (d Date) With(reading time.Duration) time.Time {
	return *(*time.Time)(unsafe.Pointer(&layout{d, reading, time.Local}))
}
