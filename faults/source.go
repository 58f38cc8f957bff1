package faults

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tickproof/tickproof/internal/inject"
	"github.com/tickproof/tickproof/source"
)

// A Source is a [source.Source] with faults in it. It is safe for concurrent
// use if the source that it wraps is.
type Source struct {
	mu     sync.Mutex
	faulty *inject.Source
}

// Inject wraps src in faults. The function now tells true time, and must never
// go back: a fake's own Now, or the real time since some start. Faults that
// make time pass are refused unless src is a [source.Fake]. The error for a
// fault is an [*Error].
func Inject(src source.Source, now func() time.Duration, faults ...Fault) (*Source, error) {
	if src == nil || now == nil {
		return nil, errors.New("faults: Inject needs a source and a function that tells true time")
	}
	if err := source.Validate(src.Frequency(), src.Traits()); err != nil {
		return nil, fmt.Errorf("faults: unusable source: %w", err)
	}
	tl, err := compile(inject.Machine(src, now), faults...)
	if err != nil {
		return nil, err
	}
	return &Source{faulty: inject.New(src, now, tl)}, nil
}

// BeginRead says that a timer is about to be read, for the faults that are
// placed by read, and waits out any suspend. Until its first call, every call
// of the counter starts a read.
func (s *Source) BeginRead() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faulty.BeginRead()
}

// Counter implements [source.Source].
func (s *Source) Counter() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faulty.Counter()
}

// OrderedCounter implements [source.Orderer].
func (s *Source) OrderedCounter() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faulty.OrderedCounter()
}

// TickCount implements [source.Source].
func (s *Source) TickCount() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faulty.TickCount()
}

// Date implements [source.Dater]. If the wrapped source has no wall clock, the
// faults go on top of package time's.
func (s *Source) Date() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faulty.Date()
}

// Frequency implements [source.Source]. No fault changes what a source claims.
func (s *Source) Frequency() uint64 { return s.faulty.Frequency() }

// CPUClock implements [source.Source].
func (s *Source) CPUClock() time.Duration { return s.faulty.CPUClock() }

// Traits implements [source.Source].
func (s *Source) Traits() source.Traits { return s.faulty.Traits() }

// AllowedCores implements [source.Pinner]. Without a [Migrate] the cores are
// the wrapped source's, or just core 0 if that cannot pin.
func (s *Source) AllowedCores() source.CoreSet { return s.faulty.AllowedCores() }

// Pin implements [source.Pinner]. The virtual cores have one thread between
// them, so a pin there holds for every goroutine.
func (s *Source) Pin(core int) (previous source.CoreSet, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faulty.Pin(core)
}

// Unpin implements [source.Pinner].
func (s *Source) Unpin(previous source.CoreSet) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faulty.Unpin(previous)
}
