// Package keypath reads and changes one value of a JSON or TOML document, and leaves
// every other byte as it was. Lines end in LF.
package keypath

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// Document is the text of a JSON or TOML file.
type Document struct {
	source string
	toml   bool
	root   *node
}

type kind int

const (
	otherScalar kind = iota
	stringScalar
	floatScalar
	dateScalar
	table
	array
)

// node is a value, and where it stands in the source.
type node struct {
	kind kind
	key  string
	// from is where its key begins, and start and end enclose the value. A TOML table
	// that is made of headers or dotted keys is scattered: it has no place of its own.
	from, start, end int
	scattered        bool
	// enclosed is set for what stands within brackets, among commas. There, previous
	// is the item before it.
	enclosed bool
	previous *node

	children []*node
	byKey    map[string]*node
	repeated bool // its key has occurred before
	// A new member goes after last, or else after header, with prefix before its key.
	last   *node
	header *node
	prefix string
}

func (n *node) adopt(child *node) *node {
	n.children = append(n.children, child)
	if n.kind == table {
		if n.byKey == nil {
			n.byKey = map[string]*node{}
		}
		child.repeated = n.byKey[child.key] != nil
		n.byKey[child.key] = child
	}
	return child
}

// child returns the member or the element that step names, or nil.
func (n *node) child(step string) *node {
	if i, err := strconv.Atoi(step); n.kind == array && err == nil && i >= 0 && i < len(n.children) {
		return n.children[i]
	}
	return n.byKey[step]
}

// Parse reads source in the format that the file's name tells.
func Parse(name, source string) (d Document, err error) {
	format := strings.ToLower(path.Ext(name))
	if format != ".json" && format != ".toml" {
		return d, i18n.Error(i18n.YqFormat, name)
	}
	d = Document{source: source, toml: format == ".toml"}
	if d.root, err = d.parse(source); err != nil {
		return d, i18n.Error(i18n.YqInvalid, name, err)
	}
	return d, nil
}

func (d Document) parse(source string) (*node, error) {
	if d.toml {
		return parseTOML(source)
	}
	return parseJSON(source)
}

// maxSteps bounds a key. JSON is read anew for each step.
const maxSteps = 32

// step is a name, a quoted name, or either or an index in brackets.
var step = regexp.MustCompile(`^\.?(?:\[\s*(?:"([^"]*)"|'([^']*)'|(\d+))\s*\]|"([^"]*)"|'([^']*)'|([^.\[\]"'|]+))`)

// split takes a key apart, as jq, JSONPath or TOML would write it.
func split(key string) (steps []string, err error) {
	rest := strings.TrimSpace(key)
	if rest == "$" || strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$[") {
		rest = rest[1:]
	}
	for rest != "" && rest != "." {
		match := step.FindStringSubmatch(rest)
		if match == nil || len(steps) == maxSteps {
			return nil, i18n.Error(i18n.YqBadKey, text.Clip(key, 100), maxSteps)
		}
		steps, rest = append(steps, strings.Join(match[1:], "")), rest[len(match[0]):]
	}
	return steps, nil
}

// place is where a key leads. Its node is nil if only the last step is missing.
type place struct {
	parent, node *node
	name         string
}

func (d Document) find(key string) (place, error) {
	steps, err := split(key)
	p := place{node: d.root}
	for _, name := range steps {
		if p.node == nil {
			return p, p.missing()
		}
		if !d.toml {
			if err := p.node.expandJSON(d.source); err != nil {
				return p, err
			}
		}
		if p = (place{p.node, p.node.child(name), name}); p.node != nil && p.node.repeated {
			return p, i18n.Error(i18n.YqRepeatedKey, name)
		}
	}
	return p, err
}

func (d Document) existing(key string) (place, error) {
	p, err := d.find(key)
	if err == nil && p.node == nil {
		err = p.missing()
	}
	return p, err
}

// missing says what there is instead.
func (p place) missing() error {
	switch p.parent.kind {
	case array:
		return i18n.Error(i18n.YqNoElement, p.name, len(p.parent.children))
	case table:
		var keys []string
		for _, child := range p.parent.children {
			keys = append(keys, strconv.Quote(child.key))
		}
		return i18n.Error(i18n.YqNoKey, p.name, text.Clip(strings.Join(keys, ", "), 1000))
	default:
		return i18n.Error(i18n.YqBelowScalar, p.name)
	}
}

// Get returns the value at key as it is written. A scattered table comes as its
// lines, below their headers.
func (d Document) Get(key string) (string, error) {
	p, err := d.existing(key)
	switch {
	case err != nil:
		return "", err
	case p.node == d.root:
		return d.source, nil
	case !p.node.scattered:
		return d.source[p.node.start:p.node.end], nil
	}
	pieces := p.node.pieces(nil)
	slices.SortFunc(pieces, func(a, b *node) int { return a.from - b.from })
	var out strings.Builder
	for _, piece := range pieces {
		out.WriteString(d.source[piece.from:piece.end] + "\n")
	}
	return out.String(), nil
}

// pieces adds the headers and the key-value pairs that make up n.
func (n *node) pieces(all []*node) []*node {
	if !n.scattered {
		return append(all, n)
	}
	if n.header != nil {
		all = append(all, n.header)
	}
	for _, child := range n.children {
		all = child.pieces(all)
	}
	return all
}
