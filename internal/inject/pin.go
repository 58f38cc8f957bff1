package inject

import (
	"errors"

	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/source"
)

var (
	errRefused    = errors.New("faults: pinning is refused")
	errNotAllowed = errors.New("faults: the process may not use that core")
)

const unpinned = -1

// realCores reports whether pins go to the honest source.
func (s *Source) realCores() bool { return s.pinner != nil && s.allowed == source.CoreSet{} }

// AllowedCores implements [source.Pinner].
func (s *Source) AllowedCores() source.CoreSet {
	switch {
	case s.realCores():
		return s.pinner.AllowedCores()
	case s.allowed == source.CoreSet{}:
		return source.Cores(0)
	}
	return s.allowed
}

// Pin implements [source.Pinner].
func (s *Source) Pin(core int) (previous source.CoreSet, err error) {
	s.catchUp()
	switch {
	case s.moment.RefusesPin:
		return previous, errRefused
	case s.realCores():
		return s.pinner.Pin(core)
	}
	previous = s.AllowedCores()
	if !previous.Has(core) {
		return previous, errNotAllowed
	}
	if s.pinned != unpinned {
		previous = source.Cores(s.pinned)
	}
	s.pinned = core
	return previous, nil
}

// Unpin implements [source.Pinner].
func (s *Source) Unpin(previous source.CoreSet) error {
	if s.realCores() {
		return s.pinner.Unpin(previous)
	}
	s.pinned = unpinned
	if previous == s.AllowedCores() {
		return nil
	}
	core := previous.Lowest()
	if previous != source.Cores(core) || !s.AllowedCores().Has(core) {
		return errNotAllowed
	}
	s.pinned = core
	return nil
}

// skew returns how the counter of the thread's present core differs.
func (s *Source) skew() timeline.Skew {
	switch cores := s.reader.Cores(); {
	case cores == nil:
		return timeline.Skew{Speed: timeline.TrueSpeed}
	case s.pinned != unpinned:
		return cores.Skews[s.pinned]
	default:
		return cores.Skews[s.moment.Core]
	}
}
