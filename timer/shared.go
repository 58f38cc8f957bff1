package timer

import (
	"sync/atomic"
	"time"
)

// A sharedWindow is a window under a sequence lock: one writer, and readers
// that write nothing.
type sharedWindow struct {
	version                            atomic.Uint64 // odd during a store
	from, span, reading, nanosPerCount atomic.Uint64
}

func (s *sharedWindow) store(w *window) {
	s.version.Add(1)
	s.from.Store(w.from)
	s.span.Store(w.span)
	s.reading.Store(uint64(w.reading))
	s.nanosPerCount.Store(w.nanosPerCount)
	s.version.Add(1)
}

// load gives an empty window if it meets a store.
func (s *sharedWindow) load() (w window, version uint64) {
	version = s.version.Load()
	w = window{s.from.Load(), s.span.Load(), time.Duration(s.reading.Load()), s.nanosPerCount.Load()}
	if s.version.Load() != version&^1 {
		w.span = 0
	}
	return w, version
}
