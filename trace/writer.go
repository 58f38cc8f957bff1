package trace

import (
	"fmt"
	"io"
	"strconv"

	"github.com/tickproof/tickproof/source"
)

const flushBytes = 32 << 10

// A Writer writes a trace. It buffers, and passes on whole lines only. Once the
// underlying writer has failed, every call returns that error.
type Writer struct {
	w      io.Writer
	traits source.Traits
	buffer []byte
	err    error

	rows, flushedRows int64
}

// NewWriter starts a trace of the clocks h, which must pass [source.Validate].
func NewWriter(w io.Writer, h Header) (*Writer, error) {
	if err := source.Validate(h.Frequency, h.Traits); err != nil {
		return nil, err
	}
	buffer, err := formatHeader(h)
	if err != nil {
		return nil, err
	}
	buffer = append(buffer, "counter,tick,tick_after,core\n"...)
	return &Writer{w: w, traits: h.Traits, buffer: buffer}, nil
}

// Write adds a row. It refuses a sample that a [Reader] would refuse.
func (w *Writer) Write(s Sample) error {
	switch {
	case w.err != nil:
		return w.err
	case s != s.wrapped(w.traits):
		return fmt.Errorf("the sample %+v does not fit a counter of %d bits and a tick of %d",
			s, w.traits.CounterBits, w.traits.TickBits)
	case s.Core < NoCore || s.Core >= source.MaxCores:
		return fmt.Errorf("core %d is outside 0 to %d", s.Core, source.MaxCores-1)
	}
	for _, clock := range [...]uint64{s.Counter, s.Tick, s.TickAfter} {
		w.buffer = append(strconv.AppendUint(w.buffer, clock, 10), ',')
	}
	w.buffer = append(strconv.AppendInt(w.buffer, int64(s.Core), 10), '\n')
	w.rows++
	if len(w.buffer) >= flushBytes {
		return w.Flush()
	}
	return nil
}

// Flush passes on what is buffered.
func (w *Writer) Flush() error {
	if w.err != nil || len(w.buffer) == 0 {
		return w.err
	}
	if _, w.err = w.w.Write(w.buffer); w.err == nil {
		w.buffer, w.flushedRows = w.buffer[:0], w.rows
	}
	return w.err
}
