package logformat

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
)

const (
	lineDate    = "date"          // the label of a line's first date, if it has none
	goMonotonic = "monotonic (s)" // that of the m=+1.5 in a Time that Go prints
	maxLabels   = 64              // that may be clocks, on one line
)

var (
	labelWord  = regexp.MustCompile(`\pL[\pL\d_.]*`)
	stringEnd  = regexp.MustCompile(`^.*"[, ]`) // of a value, whose words are no part of the next label
	messageKey = regexp.MustCompile(`(?i)\b(msg|message|level|levelname)"?\s*[=:]`)
)

// A labelled is a value with its name before it, as in "mono=5.2", `"mono": 5.2`
// or "CLOCK_MONOTONIC: secs 5, nsecs 200000000".
type labelled struct {
	name  string
	word  []byte // the last before the value
	value []byte
	place place
	date  *stamp // if it is one; valid until the next value
}

// A place tells the date of a line from one that a message quotes.
type place struct {
	form
	words  int // before it
	opener byte
}

// A labeller finds the labelled values on a line.
type labeller struct {
	known  map[string]label // what the text before a value came to, since a log repeats a few endlessly
	wanted []labelled       // an example of each column, once they have been chosen

	first, date stamp // the line's first date, and its latest
}

type label struct {
	name string
	meaning
}

func (r *labeller) values(line []byte) iter.Seq[labelled] {
	return func(yield func(labelled) bool) {
		from, clock, dated := 0, "", false
		for at := 0; at < len(line); at = nextWord(line, at) {
			date, dateLength := scanDate(line[at:])
			length := dateLength
			if length == 0 {
				length = numberLength(line[at:])
			}
			if length == 0 {
				continue
			}
			before, start := line[from:at], at
			from, at = at+length, at+length-1
			v := labelled{word: lastWord(before), value: line[start:from]}
			if dateLength == 0 && !r.mayWant(v.word) {
				continue
			}
			l := r.labelIn(before)
			v.name = l.name
			switch {
			case dateLength > 0 && !dated && l.role != Wall && !endsInKey(before):
				v.name, v.place = lineDate, placeAfter(line[:start], date.form)
			case dateLength > 0:
			case !isValue(v.value) && !hasTimeOfDay(v.value):
				continue
			case l.name == "m" && bytes.HasSuffix(before, []byte("m=")) && !isDigit(v.value[0]):
				if dated && !r.date.isAbout(&r.first) {
					continue // of a time that a message quotes, such as a deadline
				}
				v.name = goMonotonic
			case l.unit != 0 && (l.clock == "" || l.clock == "tv"):
				v.name, clock = strings.TrimSpace(clock+" "+l.name), "" // the fraction of the seconds before it
			case l.unit != 0:
				clock = l.name[:max(0, strings.LastIndex(l.name, " "))]
			}
			if dateLength > 0 {
				if !dated {
					r.first = date
				}
				dated, r.date, v.date = true, date, &r.date
			}
			if !yield(v) {
				return
			}
		}
	}
}

// mayWant spares the cost of understanding a label that ends as no column's does.
func (r *labeller) mayWant(word []byte) bool {
	for i := range r.wanted {
		if bytes.Equal(r.wanted[i].word, word) {
			return true
		}
	}
	return r.wanted == nil
}

func inWord(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' || b == '.' || b >= 0x80 }

// nextWord returns the next place after at where a value may begin.
func nextWord(line []byte, at int) int {
	for ; at+1 < len(line); at++ {
		before, b := line[at], line[at+1]
		if mayBegin[b] && !inWord(before) && before != '+' && before != '-' {
			break
		}
	}
	return at + 1
}

// mayBegin has the first bytes of numbers, in hexadecimal too, and of dates.
var mayBegin = func() (set [256]bool) {
	for _, b := range []byte("0123456789+-[abcdefABCDEFIJMNOSTW") {
		set[b] = true
	}
	return set
}()

func lastWord(text []byte) []byte {
	for len(text) > 0 && !inWord(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	start := len(text)
	for start > 0 && inWord(text[start-1]) {
		start--
	}
	return text[start:]
}

func endsInKey(text []byte) bool {
	text = bytes.TrimRight(text, `" `)
	return bytes.HasSuffix(text, []byte("=")) || bytes.HasSuffix(text, []byte(`":`))
}

func placeAfter(text []byte, f form) place {
	p := place{form: f}
	for range bytes.FieldsSeq(text) {
		p.words++
	}
	if len(text) > 0 && !isLetter(text[len(text)-1]) {
		p.opener = text[len(text)-1]
	}
	return p
}

// labelIn returns the most words at the end of text that name a clock, or else the last word.
func (r *labeller) labelIn(text []byte) label {
	text = text[max(0, len(text)-maxNameBytes):]
	l, ok := r.known[string(text)]
	if ok {
		return l
	}
	l.role = noRole
	words := labelWord.FindAllString(stringEnd.ReplaceAllString(string(text), ""), -1)
	for n := min(3, len(words)); n > 0 && (l.role == noRole || l.rank == vague); n-- {
		l.name = strings.Join(words[len(words)-n:], " ")
		l.meaning = meaningOf(l.name)
	}
	if len(r.known) < 4096 {
		r.known[string(text)] = l
	}
	return l
}
