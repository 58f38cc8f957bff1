package scenario

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/source"
)

// Parse reads a scenario file and validates it. Nothing in the file is ignored:
// a mistake is an error of the form "name:line: cause; mend". A file that
// names machines is for programs, and is checked only as [Load] does.
func Parse(r io.Reader, name string) (Scenario, error) {
	return parse(r, name, Scenario.validateAsWritten)
}

func parse(r io.Reader, name string, check func(Scenario) error) (Scenario, error) {
	d := readDocument(r, name)
	d.checkFormat()
	if len(d.root.children) == 0 {
		d.fail(0, `the file is empty; start with [[fault]], then kind = "leap"`)
	}
	var s Scenario
	d.table(d.root, reflect.ValueOf(&s), "format", "machine", "reads", "fault")
	d.table(d.root.child("machine"), reflect.ValueOf(&s.Machine))
	d.table(d.root.child("reads"), reflect.ValueOf(&s.Reads))
	if list := d.root.child("fault"); list != nil && d.is(list, unstable.Array, "a list; start each fault with [[fault]]") {
		for _, n := range list.children {
			s.Faults = append(s.Faults, d.fault(n))
		}
	}
	if d.err == nil {
		if err := check(s); err != nil {
			d.fail(d.blame(s, err).offset, err.Error())
		}
	}
	if d.err != nil {
		return Scenario{}, d.err
	}
	return s, nil
}

// checkFormat speaks before any other mistake: in a newer file, they are none.
func (d *document) checkFormat() {
	n := d.root.child("format")
	if n == nil {
		return
	}
	var version int64
	d.value(n, reflect.ValueOf(&version).Elem())
	switch {
	case version > format:
		d.err = nil
		d.fail(n.offset, fmt.Sprintf("format %d is newer than this tickproof, which reads up to format %d; upgrade it", version, format))
	case version < 1:
		d.fail(n.offset, fmt.Sprintf("there is no format %d; write format = %d", version, format))
	}
}

func (d *document) is(n *node, kind unstable.Kind, wanted string) bool {
	if n.kind != kind {
		d.fail(n.offset, n.key+" must be "+wanted)
	}
	return d.err == nil
}

func (d *document) fault(n *node) faults.Fault {
	if !d.is(n, unstable.Table, "a table; start each fault with [[fault]]") {
		return nil
	}
	kind := n.child("kind")
	for _, k := range faults.Kinds() {
		if kind != nil && kind.kind == unstable.String && kind.text == k.Zero.Kind() {
			v := reflect.New(reflect.TypeOf(k.Zero))
			d.table(n, v, "kind")
			f, _ := reflect.TypeAssert[faults.Fault](v.Elem())
			return f
		}
	}
	names := kindNames()
	if kind == nil {
		d.fail(n.offset, "the fault has no kind; add one of "+strings.Join(names, ", "))
	} else {
		d.fail(kind.offset, "unknown kind "+text.Quote(kind.text)+"; "+text.Suggest(kind.text, names))
	}
	return nil
}

func kindNames() (names []string) {
	for _, kind := range faults.Kinds() {
		names = append(names, kind.Zero.Kind())
	}
	return names
}

// zeroIsPlain lists the keys where 0 means 0. Elsewhere it would stand for the
// default, or for no end, which is not what its writer meant.
var zeroIsPlain = []string{"at", "by", "ppm", "factor", "clock", "uptime", "call_cost", "jitter"}

// table fills a struct from a table. The other keys are the caller's to read.
func (d *document) table(n *node, into reflect.Value, others ...string) {
	if n == nil || !d.is(n, unstable.Table, "a table; start it with ["+n.key+"]") {
		return
	}
	known := append(keysOf(into), others...)
	for _, c := range n.children {
		if !slices.Contains(known, c.key) {
			d.fail(c.offset, "unknown key "+text.Quote(c.key)+"; "+text.Suggest(c.key, known))
		}
	}
	for key, field := range fields(into) {
		if c := n.child(key); c != nil {
			d.value(c, field)
			if field.IsZero() && (field.CanInt() || field.CanUint()) && !slices.Contains(zeroIsPlain, key) {
				d.fail(c.offset, key+" may not be 0; give another value, or leave the key out")
			}
			if key == "on" && field.IsZero() {
				d.fail(c.offset, "on is empty; name a machine, or leave the key out")
			}
		}
	}
}

func (d *document) value(n *node, into reflect.Value) {
	switch {
	case into.Kind() == reflect.Slice:
		if d.is(n, unstable.Array, "a list in square brackets") {
			for _, c := range n.children {
				into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
				d.value(c, into.Index(into.Len()-1))
			}
		}
	case n.kind == unstable.Array || n.kind == unstable.Table:
		d.fail(n.offset, n.key+" must be a single value")
	default:
		if err := setScalar(n, into); err != nil {
			d.fail(n.offset, n.key+": "+err.Error())
		}
	}
}

func setScalar(n *node, into reflect.Value) error {
	switch {
	case into.Type() == durationType:
		length, err := text.ParseDuration(n.text)
		into.SetInt(int64(length))
		return err
	case into.Type() == dateType:
		date, err := parseDate(n.text)
		into.Set(reflect.ValueOf(date))
		return err
	case into.Type() == clockType:
		var clock faults.Clock
		err := clock.UnmarshalText([]byte(n.text))
		into.SetInt(int64(clock))
		return err
	case into.Kind() == reflect.String && n.kind == unstable.String:
		into.SetString(n.text)
	case into.Kind() == reflect.String:
		return fmt.Errorf("%s must be in quotes", text.Quote(n.text))
	case into.Kind() == reflect.Bool && n.kind == unstable.Bool:
		into.SetBool(n.text == "true")
	case into.Kind() == reflect.Bool:
		return fmt.Errorf("%s must be true or false, without quotes", text.Quote(n.text))
	case into.CanFloat():
		number, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64)
		if err != nil || n.kind == unstable.String {
			return fmt.Errorf("%s must be a number such as 0.5, without quotes", text.Quote(n.text))
		}
		into.SetFloat(number)
	default:
		return setInteger(n, into)
	}
	return nil
}

// parseDate takes a date with no zone for UTC, so that it is the same everywhere.
func parseDate(s string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if date, err := time.Parse(layout, strings.ToUpper(strings.Replace(s, " ", "T", 1))); err == nil && !date.IsZero() {
			return date.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a date; write it like 2016-12-31T23:59:58Z", text.Quote(s))
}

func setInteger(n *node, into reflect.Value) error {
	size := into.Type().Bits()
	if into.Kind() == reflect.Int {
		size = 32 // so that a file means the same on every platform
	}
	digits := strings.TrimLeft(n.text, "+-")
	octal := len(digits) > 1 && digits[0] == '0' && digits[1] <= '_' // to Go, but not to TOML
	number, err := strconv.ParseInt(n.text, 0, size)
	switch {
	case errors.Is(err, strconv.ErrRange) || into.CanUint() && number < 0:
		return fmt.Errorf("%s is out of range", text.Quote(n.text))
	case err != nil || n.kind != unstable.Integer || octal:
		return fmt.Errorf("%s must be a whole number, without quotes, a unit or leading zeros", text.Quote(n.text))
	case into.CanUint():
		into.SetUint(uint64(number))
	default:
		into.SetInt(number)
	}
	return nil
}

// blame finds the place in the file that an error from Validate is about.
func (d *document) blame(s Scenario, err error) *node {
	table, key := d.root, ""
	if f, ok := errors.AsType[*faults.Error](err); ok {
		table, key = d.root.child("fault").children[f.Index], f.Key
	}
	if m, ok := errors.AsType[*mistake](err); ok && d.root.child(m.table) != nil {
		table, key = d.root.child(m.table), m.key
		if m.table == "machine" && key == "" {
			key = blameMachine(s.Machine, m.reason)
		}
	}
	if n := table.child(key); n != nil {
		return n
	}
	return table
}

// blameMachine returns the last key without which the machine is not wrong in
// the same way.
func blameMachine(m source.Machine, reason string) (blamed string) {
	for key, field := range fields(reflect.ValueOf(&m)) {
		before := m
		field.SetZero()
		if _, err := source.NewFake(m); err == nil || err.Error() != reason {
			blamed = key
		}
		m = before
	}
	return blamed
}
