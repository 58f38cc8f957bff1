package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tickproof/tickproof/internal/logformat"
	"github.com/tickproof/tickproof/source"
)

// A Reader reads a trace or a bare log, in constant memory.
type Reader struct {
	log    *logformat.Log
	header Header
	scaler *tickScaler // nil unless the tick's unit has a fraction of a nanosecond
	ahead  []Sample    // read by NewReader, and not yet by the caller
	err    error
}

// NewReader reads the header and the first row of a trace. Of a bare log it
// reads 1,000 rows, or up to 262,144 if it has to estimate the frequency. A file
// with no rows is an error. Errors and warnings begin with name.
func NewReader(r io.Reader, name string, opts Options) (*Reader, error) {
	if err := opts.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var file preamble
	log, err := logformat.Open(r, name, opts.forLog(&file))
	if err != nil {
		return nil, err
	}
	stated, err := opts.override(file.settings, name)
	if err != nil {
		return nil, err
	}
	clocks, err := log.Settle(logformat.Given{
		Format1: file.ours, Frequency: stated.Frequency, Traits: stated.Traits, WallUnit: opts.WallUnit, WallStep: stated.WallStep,
	})
	if err != nil {
		return nil, err
	}
	h := withDefaults(stated.Header, clocks, file.ours)
	if err := source.Validate(cmp.Or(h.Frequency, 1), h.Traits); err != nil {
		return nil, fmt.Errorf("%s: %w; set %s or %s", name, err, opts.name("TickStep"), opts.name("TickUnit"))
	}
	reader := &Reader{log: log, header: h}
	if stated.exactTickUnit != nil && !h.NoTick {
		if clocks[logformat.Tick].Times {
			return nil, fmt.Errorf("%s: the tick is written as a time, so its unit cannot be %s; check %s", name, stated.tickUnit(), opts.name("TickUnit"))
		}
		reader.scaler = newTickScaler(stated.exactTickUnit, &reader.header)
	}
	if err := reader.lookAhead(name, &opts); err != nil {
		return nil, err
	}
	return reader, nil
}

// lookAhead reads the first row, and as many more as finding the frequency takes.
func (r *Reader) lookAhead(name string, opts *Options) error {
	h := &r.header
	s, err := r.next()
	for err == nil {
		r.ahead = append(r.ahead, s)
		if h.Frequency != 0 || len(r.ahead) == maxLookAheadRows {
			break
		}
		s, err = r.next()
	}
	mend := "give it with " + opts.name("Frequency")
	r.err = err
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(r.ahead) == 0:
		return fmt.Errorf("%s: the file has no rows but those that are cut short or lack a clock; record for longer", name)
	case h.Frequency != 0:
		return nil
	case h.NoTick && !h.HasWall():
		return fmt.Errorf("%s: no other clock shows the counter's frequency; %s, or choose one with %s or %s",
			name, mend, opts.name("TickColumn"), opts.name("WallColumn"))
	}
	if h.Frequency, err = estimateFrequency(r.ahead, *h); err != nil {
		return fmt.Errorf("%s: cannot estimate the counter's frequency from the first %d rows: %w; %s", name, len(r.ahead), err, mend)
	}
	opts.warn(fmt.Sprintf("%s: the counter's frequency is estimated as %d Hz from the first %d rows, which hides a wrong rate; %s",
		name, h.Frequency, len(r.ahead), mend))
	return nil
}

func (r *Reader) next() (Sample, error) {
	row, err := r.log.Read()
	s := Sample(row)
	if err == nil && r.scaler != nil {
		r.scaler.scale(&s)
	}
	return s, err
}

// Header describes the trace's clocks. It always passes [source.Validate].
func (r *Reader) Header() Header { return r.header }

// Read returns the next sample, or [io.EOF] after the last. Once it has returned
// an error, it always returns that error.
func (r *Reader) Read() (s Sample, err error) {
	if len(r.ahead) > 0 {
		s, r.ahead = r.ahead[0], r.ahead[1:]
		return s, nil
	}
	if r.err == nil {
		s, r.err = r.next()
	}
	return s, r.err
}
