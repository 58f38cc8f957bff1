package logformat

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"

	"github.com/tickproof/tickproof/internal/textfile"
)

// MaxLineBytes limits a line, without its end.
const MaxLineBytes = 64 << 10

const (
	maxHeadLines = 1000
	maxHeadBytes = 1 << 20
)

var errLongLine = fmt.Errorf("the line is over the limit of %d bytes; a trace is text, with one sample a line", MaxLineBytes)

// lostCellPattern follows the # of a spreadsheet's mark for a value that it has lost.
var lostCellPattern = regexp.MustCompile(`^(N/A|[A-Z/0]+!|#+"?[,;\t]"?\d)`)

// colourPattern finds what a logger adds for a terminal.
var colourPattern = regexp.MustCompile(`\x1b\[[\d;]*m`)

// lines is a text file, a line at a time, and the place that messages point to.
type lines struct {
	name    string
	opts    *Options
	scanner *bufio.Scanner

	line
	number int64
	atEnd  bool // the end of the file has been seen

	// The first lines are kept until their shape is known, and setting number goes
	// back among them. The file then seems to end where there is no room for more.
	keeping   bool
	kept      []line
	keptBytes int
}

type line struct {
	text  []byte // valid until the next line is read, unless it is kept
	ended bool   // it has a line end: only the last may lack one
	err   error
}

func newLines(r io.Reader, name string, opts *Options) *lines {
	scanner := bufio.NewScanner(textfile.NewReader(r))
	scanner.Buffer(make([]byte, MaxLineBytes+len("\r\n")), 0)
	scanner.Split(splitLine)
	return &lines{name: name, opts: opts, scanner: scanner, keeping: true}
}

// splitLine is a [bufio.SplitFunc] for LF, CRLF and CR, which keeps the first
// byte of the line end.
func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		switch {
		case b != '\n' && b != '\r':
		case b == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil // an LF may follow
		case b == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i+1], nil
		default:
			return i + 1, data[:i+1], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// next moves to the next line, or returns io.EOF.
func (l *lines) next() error {
	switch {
	case l.number < int64(len(l.kept)):
		l.line = l.kept[l.number]
	case l.keeping && (len(l.kept) == 8*maxHeadLines || l.keptBytes > 4*maxHeadBytes || l.failed() != nil):
		return io.EOF
	case !l.scan():
		l.atEnd = true
		return io.EOF
	case l.keeping:
		l.text = bytes.Clone(l.text)
		l.kept, l.keptBytes = append(l.kept, l.line), l.keptBytes+len(l.text)
	}
	l.number++
	if l.err != nil {
		return l.errorf("%w", l.err)
	}
	return nil
}

func (l *lines) scan() bool {
	more, err := l.scanner.Scan(), l.scanner.Err()
	text := l.scanner.Bytes()
	l.line = line{text: bytes.TrimRight(text, "\r\n")}
	l.ended = more && len(l.text) < len(text)
	if len(l.text) > MaxLineBytes || errors.Is(err, bufio.ErrTooLong) {
		l.err = errLongLine
	} else if !l.ended {
		l.err = err
	}
	if bytes.IndexByte(l.text, '\x1b') >= 0 {
		l.text = colourPattern.ReplaceAll(l.text, nil)
	}
	return more || err != nil
}

// head yields the lines that may show the file's shape, from below the one given.
// It leaves out blank ones. The header and the first row come on top of the limit.
func (l *lines) head(below int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		l.number = below
		for size := 0; l.number < below+maxHeadLines+2 && size <= maxHeadBytes && l.next() == nil; size += len(l.text) {
			if !l.blank() && !yield(l.text) {
				return
			}
		}
	}
}

// failed returns the error that ended the kept lines, if one did.
func (l *lines) failed() error {
	if n := len(l.kept); n > 0 && l.kept[n-1].err != nil {
		return l.at(int64(n), l.kept[n-1].err)
	}
	return nil
}

// unreadable returns why a file that has no shape may not be a text file at all.
func (l *lines) unreadable() error {
	if len(l.kept) > 0 && bytes.IndexByte(l.kept[0].text, 0) >= 0 {
		return fmt.Errorf("%s: this is not text; unpack an archive, save a workbook as CSV, or save UTF-16 with a byte-order mark", l.name)
	}
	return l.failed()
}

// blank reports whether the line holds only empty cells, a table's ruler or a list's bracket.
func (l *lines) blank() bool { return len(bytes.TrimLeft(l.text, " \t,;|\"-=[]\x1a")) == 0 }

// comment returns the line's text after its comment mark, if it starts with one.
func (l *line) comment() ([]byte, bool) {
	text := bytes.TrimLeft(l.text, " \t,;|\"")
	if rest, ok := bytes.CutPrefix(text, []byte("//")); ok {
		return rest, true
	}
	rest, ok := bytes.CutPrefix(text, []byte("#"))
	return rest, ok && !lostCellPattern.Match(rest)
}

func (l *lines) isComment(number int64) bool {
	_, comment := l.kept[number-1].comment()
	return comment
}

func (l *lines) showComment(amongRows bool) error {
	warning, err := l.opts.Comment(l.text, amongRows)
	if warning != "" {
		l.warnf("%s", warning)
	}
	return l.at(l.number, err)
}

// advance moves to the next line that is neither blank nor a comment.
func (l *lines) advance() error {
	for {
		if err := l.next(); err != nil {
			return err
		}
		if len(l.text) > 0 && isDigit(l.text[0]) {
			return nil // nearly every row, and worth the shortcut
		}
		if _, comment := l.comment(); comment {
			if err := l.showComment(true); err != nil {
				return err
			}
		} else if !l.blank() {
			return nil
		}
	}
}

func (l *lines) errorf(format string, args ...any) error {
	return l.at(l.number, fmt.Errorf(format, args...))
}

func (l *lines) at(number int64, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", l.name, number, err)
}

func (l *lines) warnf(format string, args ...any) { l.opts.Warn(l.errorf(format, args...).Error()) }
