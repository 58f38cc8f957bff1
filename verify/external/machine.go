package external

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/arith"
	"github.com/tickproof/tickproof/source"
)

var errNoRequest = errors.New("not a request")

// A machine answers a timer's requests from a source.
type machine struct {
	version uint64 // of the protocol
	src     source.Source
	pinner  source.Pinner // nil if the source cannot pin

	pinned   bool
	original source.CoreSet // the mask from before the first pin

	monotonic monotonic
}

func newMachine(src source.Source, version uint64) machine {
	pinner, _ := src.(source.Pinner)
	return machine{version: version, src: src, pinner: pinner, monotonic: newMonotonic(src)}
}

// serve returns the reply to a request, or "" if it has none.
func (m *machine) serve(request string) (string, error) {
	switch request {
	case "counter":
		return decimal(m.src.Counter()), nil
	case "frequency":
		return decimal(m.src.Frequency()), nil
	case "tick":
		return decimal(m.src.TickCount()), nil
	case "cpu":
		return decimal(uint64(m.src.CPUClock())), nil
	case "traits":
		t := m.src.Traits()
		return fmt.Sprintf("%d %d %d %d", t.CounterBits, t.TickBits, t.TickUnit, t.TickStep), nil
	case "cores":
		return decimal(m.cores()), nil
	case "unpin":
		return "", m.unpin()
	}
	switch word, number, _ := strings.Cut(request, " "); word {
	case "pin":
		core, err := strconv.Atoi(number)
		if err != nil || core < 0 || core > 63 {
			return "", errors.New(`"pin" takes the number of a core, from 0 to 63`)
		}
		return decimal(m.pin(core)), nil
	case "monotonic", "boottime", "date", "sleep":
		if m.version < 2 {
			return "", fmt.Errorf(`%q needs version 2 of the protocol; start the handshake with "tickproof 2"`, word)
		}
		if word == "sleep" {
			return "ok", m.sleep(number)
		}
		return m.serveTime(request)
	}
	return "", errNoRequest
}

func (m *machine) serveTime(request string) (string, error) {
	var now time.Time
	switch request {
	case "monotonic":
		now = m.monotonic.now()
	case "boottime":
		now = m.monotonic.now()
		if suspender, ok := m.src.(interface{ Suspended() time.Duration }); ok {
			now = now.Add(suspender.Suspended())
		}
	case "date":
		dater, ok := m.src.(source.Dater)
		if !ok {
			return "", errors.New("this trace has no wall clock to read")
		}
		now = dater.Date()
	default:
		return "", errNoRequest
	}
	return fmt.Sprintf("%d %d", now.Unix(), now.Nanosecond()), nil
}

func (m *machine) sleep(number string) error {
	ns, err := strconv.ParseUint(number, 10, 64)
	if err != nil {
		return errors.New(`"sleep" takes a whole number of nanoseconds`)
	}
	sleeper, ok := m.src.(source.Sleeper)
	if !ok {
		return errors.New("only in a scenario can a timer sleep")
	}
	sleeper.Sleep(arith.Times(ns, time.Nanosecond))
	return nil
}

func (m *machine) cores() uint64 {
	if m.pinner == nil {
		return 0
	}
	return m.pinner.AllowedCores()[0]
}

// pin returns the mask that it replaced, or 0 if it was refused.
func (m *machine) pin(core int) uint64 {
	if m.pinner == nil {
		return 0
	}
	previous, err := m.pinner.Pin(core)
	if err != nil {
		return 0
	}
	if !m.pinned {
		m.pinned, m.original = true, previous
	}
	return previous[0]
}

func (m *machine) unpin() error {
	if !m.pinned {
		return nil
	}
	m.pinned = false
	return m.pinner.Unpin(m.original)
}

func decimal(n uint64) string { return strconv.FormatUint(n, 10) }
