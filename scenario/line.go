package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/source"
)

// isLine reports whether a name is meant for [ParseLine], and not for [Named].
func isLine(name string) bool {
	if strings.Contains(name, "=") {
		return len(strings.Fields(name)) > 1 || !strings.ContainsAny(name, `/\`) && !strings.HasSuffix(name, ".toml")
	}
	_, catalogued := Named(name)
	return !catalogued && slices.Contains(kindNames(), name)
}

// ParseLine returns the scenario of one fault, given in the form of [Describe]:
//
//	leap clock=wall at=2s by=-1s
//
// The machine may be chosen later, so a jump too small for the default one is no
// error yet.
func ParseLine(line string) (Scenario, error) { return parseLine(line, Scenario.validateAsWritten) }

func parseLine(line string, check func(Scenario) error) (Scenario, error) {
	words := strings.Fields(line)
	if len(words) == 0 || strings.Contains(words[0], "=") {
		return Scenario{}, fmt.Errorf("%s does not start with a kind of fault, as in leap at=2s by=-1s", text.Quote(line))
	}
	d := readLine(line, "kind="+strings.Join(words, " "))
	s := Scenario{Faults: []faults.Fault{d.fault(d.root)}}
	if d.err == nil {
		fine := Scenario{Machine: source.Machine{Frequency: 1e9, TickPeriod: 1}, Faults: s.Faults}
		if err := check(s); err != nil && check(fine) != nil {
			d.fail(0, err.Error())
		}
	}
	if d.err != nil {
		return Scenario{}, d.err
	}
	s.Name = Describe(s.Faults[0])
	return s, nil
}

var assignment = regexp.MustCompile(`^([^\s=]+) ?= ?(\[[^\]]*\]|\S+) ?`)

// readLine makes a document of key=value pairs, whose values need no quotes.
func readLine(name, pairs string) *document {
	d := &document{name: name, oneLine: true, root: &node{kind: unstable.Table}}
	for rest := strings.Join(strings.Fields(pairs), " "); rest != "" && d.err == nil; {
		pair := assignment.FindStringSubmatch(rest)
		switch {
		case pair == nil:
			d.fail(0, text.Quote(rest)+" is not of the form key=value")
		case d.root.child(pair[1]) != nil:
			d.fail(0, text.Quote(pair[1])+" is given twice")
		default:
			d.root.children, rest = append(d.root.children, unquoted(pair[1], pair[2])), rest[len(pair[0]):]
		}
	}
	return d
}

var number = regexp.MustCompile(`^[-+]?[0-9][0-9_]*(\.[0-9]+)?$`)

func unquoted(key, value string) *node {
	n := &node{key: key, kind: unstable.String, text: strings.Trim(value, `"'`)}
	switch {
	case key == "on": // a name may look like a number
	case strings.HasPrefix(value, "["):
		n.kind = unstable.Array
		for _, item := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("[, ]", r) }) {
			n.children = append(n.children, unquoted(key, item))
		}
	case n.text == "true" || n.text == "false":
		n.kind = unstable.Bool
	case number.MatchString(n.text):
		n.kind = unstable.Integer // or a float, which its key decides
	}
	return n
}
