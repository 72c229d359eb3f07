package keypath

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"goalpost/internal/i18n"
)

// Set returns the document with a scalar at key. The key's last step may be new, or
// the index just past an array's end. See [Document.scalar] for how value is read.
func (d Document) Set(key string, value json.RawMessage) (string, error) {
	p, err := d.find(key)
	if err != nil {
		return "", err
	}
	old := p.node
	if old == nil {
		old = new(node)
	}
	if old.kind >= dateScalar {
		return "", i18n.Error(i18n.YqNotScalar, key)
	}
	written, err := d.scalar(value, old)
	if err != nil {
		return "", err
	}
	if p.node == nil {
		return d.checked(d.add(p, written))
	}
	return d.checked(d.source[:old.start]+written+d.source[old.end:], nil)
}

// scalar returns the source of a value. Models mostly send a string, which is read as
// JSON if it is that, except that a string stays one: "1.10" may well be a version.
func (d Document) scalar(value json.RawMessage, old *node) (string, error) {
	written, was := string(value), d.source[old.start:old.end]
	var content string
	if json.Unmarshal(value, &content) == nil {
		inner := strings.TrimSpace(content)
		if json.Valid([]byte(inner)) && (old.kind != stringScalar || strings.ContainsAny(inner[:1], `"n[{`)) {
			written = inner
		}
	}
	switch written[0] {
	case '[', '{':
		return "", i18n.Error(i18n.YqScalarsOnly)
	case '"':
		err := json.Unmarshal([]byte(written), &content)
		if old.kind == stringScalar && holds(was, content) {
			return was, err
		}
		return restyle(was, quote(content), content), err
	case 'n':
		if d.toml {
			return "", i18n.Error(i18n.YqNoNull)
		}
	}
	if old.kind == floatScalar && !strings.ContainsAny(written, ".eE") { // true and false have an e
		written += ".0"
	}
	if d.toml { // whose numbers have a range
		if err := toml.Unmarshal([]byte("v = "+written), new(map[string]any)); err != nil {
			return "", i18n.Error(i18n.YqWouldBreak, err)
		}
	}
	return written, nil
}

// holds reports whether a string's source means content, whatever its escapes.
func holds(source, content string) bool {
	var meant string
	return json.Unmarshal([]byte(source), &meant) == nil && meant == content
}

// add puts a new item after the parent's last, laid out as that one is.
func (d Document) add(p place, item string) (string, error) {
	s, parent, last := d.source, p.parent, p.parent.last
	switch {
	case parent.kind == table && d.toml:
		item = parent.prefix + tomlKey(p.name) + " = " + item
	case parent.kind == table && last != nil:
		item = quote(p.name) + s[len(strings.TrimRight(s[:last.start], ": \t\n")):last.start] + item
	case parent.kind == table:
		item = quote(p.name) + ": " + item
	case parent.kind != array || p.name != strconv.Itoa(len(parent.children)):
		return "", p.missing()
	}
	switch {
	case last != nil:
		return addAfter(s, last, item), nil
	case !parent.scattered:
		return s[:parent.start+1] + item + s[parent.start+1:], nil
	case parent.header != nil:
		return addAfter(s, parent.header, item), nil
	case parent == d.root:
		return item + "\n" + s, nil
	}
	return "", i18n.Error(i18n.YqNoPlace, p.name)
}

func addAfter(s string, last *node, item string) string {
	lead := s[len(strings.TrimRight(s[:last.from], " \t")):last.from]
	if !alone(s, last) {
		if last.previous == nil && (strings.Contains(item, " ") || !strings.Contains(item, `":`)) {
			lead = " "
		}
		return s[:last.end] + "," + lead + item + s[last.end:]
	}
	end, comma := lineEnd(s, last.end), ""
	if at := commaAfter(s, last); at >= 0 {
		end, item = lineEnd(s, at), item+","
	} else if last.enclosed {
		comma = ","
	}
	return s[:last.end] + comma + s[last.end:end] + "\n" + lead + item + s[end:]
}

// Remove returns the document without the value at key. A line that
// held nothing else goes too, with its comment.
func (d Document) Remove(key string) (string, error) {
	p, err := d.existing(key)
	if err != nil {
		return "", err
	}
	s, n := d.source, p.node
	if n.scattered || n == d.root {
		return "", i18n.Error(i18n.YqNotRemovable, key)
	}
	from, end, comma := n.from, n.end, commaAfter(s, n)
	switch {
	case alone(s, n):
		from, end = lineStart(s, from), min(lineEnd(s, end)+1, len(s))
	case comma >= 0:
		end = len(s) - len(strings.TrimLeft(s[comma+1:], " \t"))
	case n.previous != nil:
		from = len(strings.TrimRight(s[:from], " \t"))
	}
	if comma >= end { // on a later line
		s = s[:comma] + s[comma+1:]
	}
	s = s[:from] + s[end:]
	if n.enclosed && comma < 0 && n.previous != nil {
		comma = commaAfter(s, n.previous)
		s = s[:comma] + s[comma+1:]
	}
	return d.checked(s, nil)
}

// checked lets no edit out that does not parse.
func (d Document) checked(edited string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if _, err := d.parse(edited); err != nil {
		return "", i18n.Error(i18n.YqWouldBreak, err)
	}
	return edited, nil
}
