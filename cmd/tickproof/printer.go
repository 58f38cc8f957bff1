package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/tickproof/tickproof/internal/text"
)

const columns = 100

// A printer writes results. Its buffer keeps the first error for main to report.
type printer struct {
	*bufio.Writer
	json, colour bool
	warnings     []string
}

// warn writes to standard error at once, and keeps the message for the result.
func (p *printer) warn(message string) {
	warn(message)
	p.warnings = append(p.warnings, message)
}

func isTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// wantsColour leaves out the old Windows console, which prints the codes.
func wantsColour(f *os.File) bool {
	understood := runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "" || os.Getenv("TERM") != ""
	return isTerminal(f) && understood && os.Getenv("NO_COLOR") == ""
}

// A style is an ANSI code, or empty.
type style string

const (
	plain style = ""
	bold  style = "1"
	faint style = "2"
	good  style = "32"
	bad   style = "1;31"
)

// line prints s whole. Like all that a printer prints, it is escaped.
func (p *printer) line(st style, s string) { p.raw(p.paint(st, text.Safe(s)) + "\n") }

func (p *printer) blank() { p.raw("\n") }

func (p *printer) raw(s string) { _, _ = p.WriteString(s) }

func (p *printer) paint(st style, s string) string {
	if !p.colour || st == plain {
		return s
	}
	return "\x1b[" + string(st) + "m" + s + "\x1b[0m"
}

// paragraph wraps s, with first before its first line and spaces before the rest.
func (p *printer) paragraph(st style, first, s string) {
	line, empty := first, true
	for word := range strings.FieldsSeq(text.Safe(s)) {
		if !empty && width(line)+1+width(word) > columns {
			p.line(st, line)
			line, empty = strings.Repeat(" ", width(first)), true
		}
		if !empty {
			line += " "
		}
		line, empty = line+word, false
	}
	p.line(st, line)
}

// pairs prints labels, and wraps each one's text beside it.
func (p *printer) pairs(rows [][2]string) {
	widest := 0
	for _, row := range rows {
		widest = max(widest, width(row[0]))
	}
	for _, row := range rows {
		p.paragraph(plain, row[0]+strings.Repeat(" ", widest+2-width(row[0])), row[1])
	}
}

func width(s string) int { return utf8.RuneCountInString(s) }

// clip shortens what would push a table past the page. Names often differ only at
// the end, so that is kept.
func clip(s string, most int) string {
	const end = 6
	if runes := []rune(text.Safe(s)); len(runes) > most {
		return string(runes[:most-end-1]) + "~" + string(runes[len(runes)-end:])
	}
	return text.Safe(s)
}

type cell struct {
	text  string
	style style
}

func cells(st style, texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, s := range texts {
		row[i] = cell{s, st}
	}
	return row
}

// table pads each column to its widest cell: on the left where align has an r.
// The last cell of a short row may run on past its column.
func (p *printer) table(indent, align string, rows [][]cell) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, c := range row {
			if i < len(row)-1 || len(row) >= len(rows[0]) {
				widths[i] = max(widths[i], width(text.Safe(c.text)))
			}
		}
	}
	for _, row := range rows {
		line := make([]string, len(row))
		for i, c := range row {
			safe := text.Safe(c.text)
			padding := strings.Repeat(" ", max(0, widths[i]-width(safe)))
			line[i] = p.paint(c.style, safe) + padding
			if i < len(align) && align[i] == 'r' {
				line[i] = padding + p.paint(c.style, safe)
			}
		}
		p.raw(strings.TrimRight(indent+strings.Join(line, "  "), " ") + "\n")
	}
}

// digits spells "20,000".
func digits(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// count spells "1 read" and "20,000 reads".
func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return digits(n) + " " + noun
}

// printJSON escapes more than JSON asks: all that a terminal would act on.
func printJSON[T document](p *printer, doc T) error {
	encoded, err := json.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	for _, r := range string(encoded) + "\n" {
		if r == '\n' || unicode.IsGraphic(r) {
			p.raw(string(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			p.raw(fmt.Sprintf(`\u%04x`, unit))
		}
	}
	return nil
}
