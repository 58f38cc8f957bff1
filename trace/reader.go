package trace

import (
	"errors"
	"fmt"
	"io"
)

// A Reader reads a trace or a bare log, in constant memory.
type Reader struct {
	rows  rows
	ahead []Sample // read by NewReader, and not yet by the caller
	err   error
}

// NewReader reads the header and the first row, or up to 262,144 rows if it has
// to estimate the frequency. A file with no rows is an error. Errors and
// warnings begin with name.
func NewReader(r io.Reader, name string, opts Options) (*Reader, error) {
	in, err := newLines(r, name, opts.Warn)
	if err != nil {
		return nil, err
	}
	head := head{in: in, opts: opts}
	if err := head.read(); err != nil {
		return nil, err
	}
	header, err := opts.apply(head.preamble.header, head.layout.tickBits(), in)
	if err != nil {
		return nil, err
	}
	reader := &Reader{rows: rows{in: in, layout: head.layout, preamble: head.preamble, header: header}}
	if err := reader.lookAhead(); err != nil {
		return nil, err
	}
	return reader, nil
}

// lookAhead reads the first row, and as many more as finding the frequency takes.
func (r *Reader) lookAhead() error {
	h, in := &r.rows.header, r.rows.in
	s, err := r.rows.parse()
	for err == nil {
		r.ahead = append(r.ahead, s)
		if h.Frequency != 0 || len(r.ahead) == maxLookAheadRows {
			break
		}
		s, err = r.rows.next()
	}
	switch r.err = err; {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(r.ahead) == 0:
		return fmt.Errorf("%s: the file has no rows but one that is cut short; record for longer", in.name)
	case h.Frequency != 0:
		return nil
	}
	if h.Frequency, err = estimateFrequency(r.ahead, h.Traits); err != nil {
		return fmt.Errorf("%s: cannot estimate the counter's frequency from the first %d rows: %w; give it with --frequency", in.name, len(r.ahead), err)
	}
	in.warn(fmt.Sprintf("%s: the counter's frequency is estimated as %d Hz from the first %d rows, which hides a wrong rate; give it with --frequency",
		in.name, h.Frequency, len(r.ahead)))
	return nil
}

// Header describes the trace's clocks. It always passes [source.Validate].
func (r *Reader) Header() Header { return r.rows.header }

// Read returns the next sample, or [io.EOF] after the last. Once it has returned
// an error, it always returns that error.
func (r *Reader) Read() (s Sample, err error) {
	if len(r.ahead) > 0 {
		s, r.ahead = r.ahead[0], r.ahead[1:]
		return s, nil
	}
	if r.err == nil {
		s, r.err = r.rows.next()
	}
	return s, r.err
}
