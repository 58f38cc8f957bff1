package trace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	maxHeadLines = 1000
	maxHeadBytes = 1 << 20
)

// A head is the search for the header row. A title can name both clocks too, so
// the header is the last line to do so before the first row of numbers.
type head struct {
	in       *lines
	opts     Options
	preamble preamble

	layout    *layout // the likeliest header so far
	line      int64   // where it is
	commented bool    // it is behind a comment mark, as gnuplot and NumPy like it
	stray     error   // the first line below it that is no row
}

// read stops with the first row as the current line.
func (h *head) read() error {
	// The header and the first row come on top of the limit.
	for size := 0; h.in.number < maxHeadLines+2 && size <= maxHeadBytes; size += len(h.in.text) {
		err := h.in.next()
		if errors.Is(err, io.EOF) {
			return h.failure(fmt.Errorf("%s: the file has no rows; a trace is a header such as \"counter,tick\", then one sample a line", h.in.name))
		}
		if err != nil {
			return err
		}
		if done, err := h.take(); done || err != nil {
			return err
		}
	}
	return h.failure(h.in.errorf("no header and first row within the limit of %d lines and %d bytes; remove what is above them",
		maxHeadLines, maxHeadBytes))
}

// take looks at the current line, and reports whether it is the first row.
func (h *head) take() (bool, error) {
	if h.in.blank() {
		return false, nil
	}
	if text, ok := h.in.comment(); ok {
		return false, h.takeComment(text)
	}
	if h.usable() && h.hasNumber() {
		return true, h.stray
	}
	if !h.offer(h.in.text, false) && h.usable() && h.stray == nil {
		if bytes.ContainsAny(h.in.text, "0123456789") {
			h.stray = h.in.errorf("%s is not a row of numbers; mend it, or put # before it", quote(h.in.text))
		} else if !h.commented {
			h.in.warnf("%s holds no numbers, and is skipped", quote(h.in.text))
		}
	}
	return false, nil
}

func (h *head) takeComment(text []byte) error {
	if ours, err := h.preamble.add(h.in); ours {
		return err
	}
	if h.preamble.ours {
		h.in.warnf("%s is taken as a comment; a setting is written as \"# key=value\"", quote(h.in.text))
	} else if !h.usable() || h.commented {
		h.offer(text, true)
	}
	return nil
}

// offer takes text as the header if it is at least as likely as the last one.
func (h *head) offer(text []byte, commented bool) bool {
	l := newLayout(text, h.opts)
	// Of the lines that name neither clock, the first is the one to show.
	if l.found == 0 && (commented || h.layout != nil) || h.layout != nil && l.found < h.layout.found {
		return false
	}
	h.layout, h.line, h.commented, h.stray = l, h.in.number, commented, nil
	return true
}

func (h *head) usable() bool { return h.layout != nil && h.layout.err == nil }

// hasNumber reports whether the current line is meant as a row, sound or not.
func (h *head) hasNumber() bool {
	cells, _ := split(nil, h.in.text, h.layout.separator) // the row's reader reports the error
	for _, i := range h.layout.column[:tickAfter] {
		if i >= len(cells) {
			return false
		}
	}
	_, counterErr := parseNumber(cells[h.layout.column[counter]])
	_, tickErr := parseNumber(cells[h.layout.column[tick]])
	return !errors.Is(counterErr, errNotWhole) || !errors.Is(tickErr, errNotWhole)
}

// failure returns the best reason why no row was found.
func (h *head) failure(otherwise error) error {
	switch {
	case h.stray != nil:
		return h.stray
	case h.layout == nil || h.usable():
		return otherwise
	case h.layout.found == 0 && !errors.Is(h.layout.err, errTooWide):
		return h.in.at(h.line, fmt.Errorf("%w, or put a header such as \"counter,tick\" within the first %d lines", h.layout.err, maxHeadLines))
	}
	return h.in.at(h.line, h.layout.err)
}
