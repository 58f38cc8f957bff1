package trace

import (
	"bytes"
	"errors"
	"fmt"
)

const maxColumns = 1024

// separators are tried in this order. The space stands for any run of spaces and tabs.
const separators = ",;\t| "

var (
	errOpenQuote = errors.New("a quote is not closed; a cell may not span lines")
	errTooWide   = fmt.Errorf("the line is over the limit of %d columns; remove the ones that are not needed", maxColumns)
)

// split appends a line's cells to cells, without their quotes and padding.
// Unlike encoding/csv it does not allocate, and can split at runs of spaces.
func split(cells [][]byte, line []byte, separator byte) ([][]byte, error) {
	if separator == ' ' {
		line = bytes.TrimSpace(line)
	}
	for len(cells) < maxColumns {
		for len(line) > 0 && (line[0] == ' ' || line[0] == '\t' && separator != '\t') {
			line = line[1:]
		}
		end, err := cellEnd(line, separator)
		if err != nil {
			return cells, err
		}
		cell := bytes.TrimSpace(line[:end])
		if last := len(cell) - 1; last > 0 && cell[0] == '"' && cell[last] == '"' {
			cell = bytes.TrimSpace(cell[1:last])
		}
		cells = append(cells, cell)
		if end == len(line) {
			return cells, nil
		}
		line = line[end+1:]
	}
	return cells, errTooWide
}

// cellEnd returns the length of the first cell of a line.
func cellEnd(line []byte, separator byte) (int, error) {
	i := 0
	// A doubled quote closes one quoted run and opens the next.
	for i < len(line) && line[i] == '"' {
		length := bytes.IndexByte(line[i+1:], '"')
		if length < 0 {
			return 0, errOpenQuote
		}
		i += length + 2
	}
	for i < len(line) && line[i] != separator && (line[i] != '\t' || separator != ' ') {
		i++
	}
	return i, nil
}
