package scenario

import (
	"bytes"
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/text"
)

// format is the version of the file format that this release writes, and the
// newest that it reads.
const format = 1

// Marshal returns the scenario as a TOML file. Zero fields are left out.
func (s Scenario) Marshal() []byte {
	var b bytes.Buffer
	table := func(heading string, v reflect.Value) {
		if lines := assignments(v, " = "); len(lines) > 0 || strings.HasPrefix(heading, "\n[[") {
			b.WriteString(heading + strings.Join(append(lines, ""), "\n"))
		}
	}
	fmt.Fprintf(&b, "format = %d\n", format)
	table("", reflect.ValueOf(s))
	table("\n[machine]\n", reflect.ValueOf(s.Machine))
	table("\n[reads]\n", reflect.ValueOf(s.Reads))
	for _, f := range s.Faults {
		table("\n[[fault]]\nkind = "+quote(f.Kind())+"\n", reflect.ValueOf(f))
	}
	return b.Bytes()
}

// Describe returns a fault in one line, in the words of a scenario file.
func Describe(f faults.Fault) string {
	line := strings.Join(append([]string{f.Kind()}, assignments(reflect.ValueOf(f), "=")...), " ")
	return strings.NewReplacer(`"`, "", ",\n]", "]", "[\n  ", "[", "\n ", "").Replace(line)
}

// fields yields the fields of a struct that have a key in a file.
func fields(v reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for field, value := range reflect.Indirect(v).Fields() {
			if key := field.Tag.Get("toml"); key != "" && !yield(key, value) {
				return
			}
		}
	}
}

func keysOf(v reflect.Value) []string {
	var keys []string
	for key := range fields(v) {
		keys = append(keys, key)
	}
	return keys
}

func assignments(v reflect.Value, equals string) []string {
	var lines []string
	for key, value := range fields(v) {
		if !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0) {
			lines = append(lines, key+equals+spell(value))
		}
	}
	return lines
}

var (
	durationType = reflect.TypeFor[time.Duration]()
	dateType     = reflect.TypeFor[time.Time]()
	clockType    = reflect.TypeFor[faults.Clock]()
)

func spell(v reflect.Value) string {
	switch {
	case v.Type() == durationType:
		return quote(text.Duration(time.Duration(v.Int())))
	case v.Type() == dateType:
		date, _ := reflect.TypeAssert[time.Time](v)
		return date.UTC().Format(time.RFC3339Nano)
	case v.Type() == clockType:
		return quote(faults.Clock(v.Int()).String())
	case v.Kind() == reflect.String:
		return quote(v.String())
	case v.Kind() == reflect.Slice:
		return spellList(v)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', -1, 64)
	}
	return fmt.Sprint(v)
}

func spellList(v reflect.Value) string {
	const perLine = 6
	var lines, line []string
	for i := range v.Len() {
		line = append(line, spell(v.Index(i)))
		if len(line) == perLine || i == v.Len()-1 {
			lines, line = append(lines, strings.Join(line, ", ")), nil
		}
	}
	if len(lines) == 1 {
		return "[" + lines[0] + "]"
	}
	return "[\n  " + strings.Join(lines, ",\n  ") + ",\n]"
}

// quote escapes more than TOML asks, so that a file is safe to print. It folds
// a long text, which would be over the limit of a line.
func quote(s string) string {
	const longest = maxLineBytes / 16
	var b strings.Builder
	marks, lineStart := `"`, 0
	for _, r := range s {
		folds := b.Len()-lineStart > longest
		if folds {
			b.WriteString("\\\n")
			marks, lineStart = `"""`, b.Len()
		}
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsGraphic(r) && (r != ' ' || !folds): // a fold swallows the spaces after it
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\U%08X`, r)
		}
	}
	return marks + b.String() + marks
}
