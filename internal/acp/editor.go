package acp

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"goalpost/internal/child"
	"goalpost/internal/digest"
	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/text"
)

// editor makes what an agent sends fit to keep and show. It masks before it escapes
// or cuts, after which a secret would not be recognised.
type editor struct {
	language i18n.Language
	secrets  secret.Set
}

// label returns a short line for a name or a title.
func (e editor) label(s string) string { return text.Printable(e.secrets.Cause(s)) }

// quote shows every character of s, on one line.
func (e editor) quote(s string) string { return strconv.Quote(e.secrets.Hide(s)) }

// fit shortens a line to about limit characters, so that no two lines become the same.
func (e editor) fit(line string, limit int) string {
	if _, long := text.Head(line, limit); !long {
		return line
	}
	note := e.language.Text(i18n.ACPCut, hash(line))
	return text.Abridge(line, limit-len(note)) + " " + note
}

func hash(s string) string { return digest.Of([]byte(s)).SHA256 }

// decode returns nil for no JSON. Numbers keep their digits.
func decode(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it is part of a message that was read already
	return value
}

// plain returns a decoded string as it is, and anything else as JSON.
func (e editor) plain(value any) string {
	if s, ok := value.(string); ok {
		return e.secrets.Hide(s)
	}
	return e.encode(value)
}

// encode returns a decoded value as JSON with sorted keys and no hidden character,
// or "" for an empty one.
func (e editor) encode(value any) string {
	if members, ok := value.(map[string]any); value == nil || ok && len(members) == 0 {
		return ""
	}
	var encoded, shown strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e.mask(value)) // what was decoded can be encoded
	for _, r := range e.secrets.Hide(strings.TrimSpace(encoded.String())) {
		if unicode.IsPrint(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return shown.String()
}

func (e editor) mask(value any) any {
	switch v := value.(type) {
	case string:
		return e.secrets.Hide(v)
	case []any:
		for i := range v {
			v[i] = e.mask(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = e.mask(v[key])
		}
	}
	return value
}

// spool gathers the pieces of a text, and keeps the two ends of a long one.
type spool struct {
	kept []byte
	cut  bool
}

func (s *spool) add(piece string, limit int, secrets secret.Set) {
	keep := max(limit, 2*child.LongestSecret)                    // so that a secret of which only a part has come stays whole
	if s.kept = append(s.kept, piece...); len(s.kept) > 8*keep { // twice the bytes that keep characters can take
		s.kept = []byte(s.text(keep, secrets))
	}
}

func (s *spool) text(limit int, secrets secret.Set) string {
	whole := secrets.Hide(string(s.kept))
	short := text.Abridge(whole, limit)
	s.cut = s.cut || short != whole
	return short
}
