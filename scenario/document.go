package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	// The stable decoder keeps no value's line, and every mistake found after decoding
	// must name one. CI builds against the latest go-toml, to see a break first.
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/internal/textfile"
)

// Limits on a scenario file.
const (
	maxFileBytes = 4 << 20
	maxLineBytes = 64 << 10
	maxNesting   = 8
	maxKeys      = 64 // in one table
)

// A node is a TOML value that remembers where it stood. The library's decoder
// would lose that, so nodes are built from its parser.
type node struct {
	key      string
	offset   int
	kind     unstable.Kind // Table for every sort of table, Array for every sort of array
	text     string
	children []*node
}

func (n *node) child(key string) *node {
	for _, c := range n.children {
		if c.key == key {
			return c
		}
	}
	return nil
}

// A document is one file. It keeps the first mistake found in it.
type document struct {
	name    string
	oneLine bool // it is no file, and its name is its text
	data    []byte
	root    *node
	err     error
}

func (d *document) fail(offset int, reason string) {
	switch {
	case d.err != nil:
	case d.oneLine:
		d.err = fmt.Errorf("%s: %s", text.Quote(d.name), reason)
	default:
		d.err = fmt.Errorf("%s:%d: %s", text.Safe(d.name), 1+bytes.Count(d.data[:offset], []byte("\n")), reason)
	}
}

func readDocument(r io.Reader, name string) *document {
	d := &document{name: name, root: &node{kind: unstable.Table}}
	d.data, d.err = io.ReadAll(io.LimitReader(textfile.NewReader(r), maxFileBytes+1))
	if d.err != nil {
		return d
	}
	if len(d.data) > maxFileBytes {
		d.fail(0, "the file is over the limit of 4 MiB")
	}
	offset := 0
	for line := range bytes.Lines(d.data) {
		if len(line) > maxLineBytes {
			d.fail(offset, "the line is over the limit of 64 KiB; break it up")
		}
		offset += len(line)
	}
	if d.err == nil {
		d.parse()
	}
	return d
}

func (d *document) parse() {
	var p unstable.Parser
	p.Reset(d.data)
	for table := d.root; d.err == nil && p.NextExpression(); {
		switch e := p.Expression(); e.Kind {
		case unstable.Table:
			table = d.add(d.root, e.Key(), 0)
		case unstable.ArrayTable:
			table = d.appendTable(e.Key())
		default:
			d.fill(d.add(table, e.Key(), 0), e.Value(), 0)
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		offset := min(cap(d.data)-cap(syntax.Highlight), len(d.data))
		d.fail(max(offset, 0), "this is not TOML: "+text.Safe(syntax.Message)+
			`; write key = value, with text and durations in quotes, as in at = "5s"`)
	}
}

// add makes an empty table at a key, which may be dotted.
func (d *document) add(table *node, key unstable.Iterator, depth int) *node {
	for ; key.Next(); depth++ {
		name, offset := string(key.Node().Data), int(key.Node().Raw.Offset)
		next := table.child(name)
		switch {
		case depth > maxNesting || len(table.children) >= maxKeys:
			d.fail(offset, fmt.Sprintf("a table is over the limit of %d keys, or of %d levels of nesting", maxKeys, maxNesting))
			return &node{}
		case next == nil:
			next = &node{key: name, offset: offset, kind: unstable.Table}
			table.children = append(table.children, next)
		case key.IsLast() || next.kind != unstable.Table:
			d.fail(offset, text.Quote(name)+" is given twice; remove one, or start each fault with [[fault]]")
			return &node{}
		}
		table = next
	}
	return table
}

func (d *document) appendTable(key unstable.Iterator) *node {
	first := key
	first.Next()
	list := d.root.child(string(first.Node().Data))
	if list == nil || list.kind != unstable.Array || !first.IsLast() {
		list = d.add(d.root, key, 0)
		list.kind = unstable.Array
	}
	table := &node{key: list.key, offset: int(first.Node().Raw.Offset), kind: unstable.Table}
	list.children = append(list.children, table)
	return table
}

func (d *document) fill(n *node, value *unstable.Node, depth int) {
	if depth > maxNesting {
		d.fail(n.offset, fmt.Sprintf("the value is over the limit of %d levels of nesting", maxNesting))
		return
	}
	n.kind, n.text = value.Kind, string(value.Data)
	for items := value.Children(); d.err == nil && items.Next(); {
		if item := items.Node(); value.Kind == unstable.InlineTable {
			d.fill(d.add(n, item.Key(), depth), item.Value(), depth+1)
		} else {
			element := &node{key: n.key, offset: max(n.offset, int(item.Raw.Offset))}
			n.children = append(n.children, element)
			d.fill(element, item, depth+1)
		}
	}
	if n.kind == unstable.InlineTable {
		n.kind = unstable.Table
	}
}
