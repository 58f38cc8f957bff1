// Package inherited tells what this process was started with, where Go's runtime
// wipes that out before any Go code runs: it opens /dev/null on a closed stream,
// and puts its own handler on a signal that was ignored.
//
// Only a constructor in C runs earlier. A build without cgo knows of neither.
package inherited

// ClosedStreams are the descriptors, from 0 to 2, that were closed.
var ClosedStreams []int

// IgnoredSignals has a bit for each signal that was ignored, with SIGHUP in the lowest.
var IgnoredSignals uint64
