//go:build linux && amd64

package ptrace

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
)

// A message goes between two processes of tickproof's, either way.
type message struct {
	Verb     verb
	Name     string
	Scenario scenario.Scenario
	Options  Options
	Pid, Tid int

	Plan    plan
	Ignored signalSet
	Placed  []string
	Error   string
}

type verb int

const (
	start verb = iota
	inject
	heal
)

var registerFaults = sync.OnceFunc(func() {
	for _, kind := range faults.Kinds() {
		gob.Register(kind.Zero)
	}
})

// A link carries messages.
type link struct {
	in  *gob.Decoder
	out *gob.Encoder
}

func newLink(stream io.ReadWriter) link {
	registerFaults()
	return link{gob.NewDecoder(stream), gob.NewEncoder(stream)}
}

func (l link) send(m message) error { return l.out.Encode(m) }

func failure(err error) message { return message{Error: err.Error()} }

// receive returns the error that a message carries, too.
func (l link) receive() (m message, err error) {
	if err := l.in.Decode(&m); err != nil {
		return m, fmt.Errorf("a process of tickproof's has gone: %w", err)
	}
	if m.Error == "" {
		return m, nil
	}
	for _, known := range []error{ErrUnavailable, ErrNotFound, ErrNotExecutable} {
		if before, after, found := strings.Cut(m.Error, known.Error()); found {
			return m, fmt.Errorf("%s%w%s", before, known, after)
		}
	}
	return m, errors.New(m.Error)
}

func (l link) ask(request message) (reply message, err error) {
	if err := l.send(request); err != nil {
		return message{}, err
	}
	return l.receive()
}
