package trace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tickproof/tickproof/source"
)

// A role is what a column means.
type role int

const (
	counter role = iota
	tick
	tickAfter
	core
	roleCount
)

const absent = -1

var roles = [roleCount]struct {
	name, columnFlag, bitsFlag string
	usual                      []string // as fold leaves them
}{
	counter: {"counter", "--counter-column", "--counter-bits", []string{
		"counter", "qpc", "qpccount", "qpccounter", "qpcticks", "qpcvalue", "queryperformancecounter",
		"performancecounter", "perfcounter", "quadpart", "tsc", "rdtsc", "rdtscp", "cntvct", "cntvctel0",
	}},
	tick: {"tick", "--tick-column", "--tick-bits", []string{
		"tick", "ticks", "tickms", "ticksms", "tickbefore", "tickcount", "tickcountms", "gtc", "gettickcount",
		"gettickcountms", "timegettime", "tick64", "tickcount64", "gtc64", "gettickcount64",
	}},
	tickAfter: {"tick_after", "--tick-after-column", "--tick-bits", []string{
		"tickafter", "tickafterms", "tickcountafter", "gettickcountafter", "gettickcount64after",
	}},
	core: {"core", "--core-column", "", []string{
		"core", "coreid", "cpu", "cpuid", "processor", "processornumber", "getcurrentprocessornumber", "schedgetcpu",
	}},
}

// fold drops what varies between spellings of a name: case, spaces and punctuation.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// A layout is what a header row says about the rows below it.
type layout struct {
	separator byte
	names     []string
	column    [roleCount]int // or absent
	found     int            // how many of counter and tick are named, even if twice
	err       error          // why the rows cannot be read by this layout
}

// newLayout reads a line as a header row, with the separator that finds the most.
func newLayout(line []byte, opts Options) *layout {
	var best *layout
	for _, separator := range []byte(separators) {
		cells, err := split(nil, line, separator)
		l := &layout{separator: separator}
		for _, cell := range cells {
			l.names = append(l.names, string(cell))
		}
		l.assign([roleCount]string{opts.CounterColumn, opts.TickColumn, opts.TickAfterColumn, opts.CoreColumn}, line)
		if errors.Is(err, errTooWide) {
			l.err = err
		}
		if separator == '\t' && bytes.Contains(bytes.TrimSpace(line), []byte("\t\t")) && !bytes.Contains(line, []byte(" ")) {
			continue // the tabs are there to align, and their number will vary
		}
		if best == nil || l.found > best.found {
			best = l
		}
	}
	return best
}

// assign finds each role's column, by the name asked for or else by a usual one.
func (l *layout) assign(asked [roleCount]string, line []byte) {
	for r := range roleCount {
		columns, flag := l.candidates(r, asked), roles[r].columnFlag
		var err error
		switch {
		case len(columns) > 1:
			err = fmt.Errorf("columns %d (%s) and %d (%s) could both be the %s; choose by a name of its own with %s",
				columns[0]+1, quote(l.names[columns[0]]), columns[1]+1, quote(l.names[columns[1]]), roles[r].name, flag)
		case len(columns) == 0 && asked[r] != "":
			err = fmt.Errorf("no column %s in %s; check %s", quote(asked[r]), quote(line), flag)
		case len(columns) == 0 && r <= tick:
			err = fmt.Errorf("no %s column in %s; name it with %s", roles[r].name, quote(line), flag)
		case len(columns) == 1 && slices.Contains(l.column[:r], columns[0]):
			err = fmt.Errorf("the column %s is named for two purposes; check %s", quote(asked[r]), flag)
		}
		if l.err == nil {
			l.err = err
		}
		l.column[r] = absent
		if len(columns) > 0 {
			l.column[r] = columns[0]
			if r <= tick {
				l.found++
			}
		}
	}
}

func (l *layout) candidates(r role, asked [roleCount]string) (columns []int) {
	for i, name := range l.names {
		isName := func(want string) bool {
			return want != "" && (want == name || fold(want) != "" && fold(want) == fold(name))
		}
		usual := asked[r] == "" && slices.Contains(roles[r].usual, fold(name)) && !slices.ContainsFunc(asked[:], isName)
		if usual || isName(asked[r]) {
			columns = append(columns, i)
		}
	}
	return columns
}

// tickBits returns the width that the name of the tick's column implies.
func (l *layout) tickBits() int {
	if strings.HasSuffix(fold(l.names[l.column[tick]]), "64") {
		return 64
	}
	return 32
}

var errShortRow = errors.New("the row is cut short")

// check reports why a row's cells cannot be matched with the header's.
func (l *layout) check(cells [][]byte) error {
	needed := slices.Max(l.column[:]) + 1
	if l.separator == ' ' {
		// Spaces leave no mark of a missing cell, and a note at the end may hold many.
		if len(cells) >= len(l.names) && needed < len(l.names) {
			return nil
		}
		needed = len(l.names)
	}
	if len(cells) < needed {
		return fmt.Errorf("%w, with %d of the header's %d columns; mend or remove it", errShortRow, len(cells), len(l.names))
	}
	for i := len(l.names); i < len(cells); i++ {
		if len(cells[i]) > 0 {
			return fmt.Errorf("the row has %d columns and the header has %d; name them all, and quote any value that holds %q",
				len(cells), len(l.names), l.separator)
		}
	}
	return nil
}

// sample returns the values in a row's cells.
func (l *layout) sample(cells [][]byte, t *source.Traits) (s Sample, err error) {
	if err := l.check(cells); err != nil {
		return s, err
	}
	if s.Counter, err = l.clock(cells, counter, t.CounterBits); err != nil {
		return s, err
	}
	if s.Tick, err = l.clock(cells, tick, t.TickBits); err != nil {
		return s, err
	}
	s.TickAfter, s.Core = s.Tick, NoCore
	if l.column[tickAfter] != absent {
		if s.TickAfter, err = l.clock(cells, tickAfter, t.TickBits); err != nil {
			return s, err
		}
	}
	if l.column[core] != absent {
		s.Core, err = parseCore(cells[l.column[core]])
	}
	return s, err
}

func (l *layout) clock(cells [][]byte, r role, bits int) (uint64, error) {
	text := cells[l.column[r]]
	n, err := parseNumber(text)
	if err != nil {
		return 0, fmt.Errorf("the %s %s %w", roles[r].name, quote(text), err)
	}
	value, ok := n.fit(bits)
	if !ok {
		return 0, fmt.Errorf("the %s %s does not fit in %d bits; give its width with %s", roles[r].name, quote(text), bits, roles[r].bitsFlag)
	}
	return value, nil
}

func parseCore(text []byte) (int, error) {
	if len(text) == 0 || string(text) == "-1" {
		return NoCore, nil
	}
	n, err := parseNumber(text)
	switch {
	case err == nil && n == number{1, true}:
		return NoCore, nil
	case err != nil || n.negative || n.magnitude >= source.MaxCores:
		return 0, fmt.Errorf("the core %s is not a number from 0 to %d; rename the column, or choose another with --core-column",
			quote(text), source.MaxCores-1)
	}
	return int(n.magnitude), nil
}
