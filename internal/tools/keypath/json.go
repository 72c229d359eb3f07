package keypath

import (
	"encoding/json"
	"errors"
	"strings"

	"goalpost/internal/text"
)

func parseJSON(source string) (*node, error) {
	if at, err := text.JSONFault(source); err != nil {
		return nil, syntaxError(source, at, err)
	}
	return jsonNode(source, skipFiller(source, 0), len(strings.TrimRight(source, " \t\r\n"))), nil
}

func jsonNode(source string, start, end int) *node {
	n := &node{from: start, start: start, end: end, enclosed: true}
	switch source[start] {
	case '{':
		n.kind = table
	case '[':
		n.kind = array
	case '"':
		n.kind = stringScalar
	}
	return n
}

// expandJSON finds the children of n, and not theirs: only those on a key's way are needed.
func (n *node) expandJSON(source string) error {
	if n.kind < table || n.children != nil {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(source[n.start:n.end]))
	offset := func() int { return n.start + int(decoder.InputOffset()) }
	_, err := decoder.Token()
	var raw json.RawMessage
	for err == nil && decoder.More() {
		from := skipFiller(source, offset())
		var key json.Token
		if n.kind == table {
			key, err = decoder.Token()
		}
		if err = errors.Join(err, decoder.Decode(&raw)); err == nil {
			child := jsonNode(source, offset()-len(raw), offset())
			child.key, _ = key.(string)
			child.from, child.previous = from, n.last
			n.last = n.adopt(child)
		}
	}
	return err
}

// quote writes a string in the way that JSON and TOML both read.
func quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "\x7f", `\u007f`)
}
