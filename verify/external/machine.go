package external

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tickproof/tickproof/source"
)

var errNoRequest = errors.New("not a request")

// A machine answers a timer's requests from a source.
type machine struct {
	src    source.Source
	pinner source.Pinner // nil if the source cannot pin

	pinned   bool
	original source.CoreSet // the mask from before the first pin
}

func newMachine(src source.Source) machine {
	pinner, _ := src.(source.Pinner)
	return machine{src: src, pinner: pinner}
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
	word, number, _ := strings.Cut(request, " ")
	if word != "pin" {
		return "", errNoRequest
	}
	core, err := strconv.Atoi(number)
	if err != nil || core < 0 || core > 63 {
		return "", errors.New(`"pin" takes the number of a core, from 0 to 63`)
	}
	return decimal(m.pin(core)), nil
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
