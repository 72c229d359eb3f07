// Package secret keeps the gateway's own credentials out of text that is
// logged, stored, or shown to a person or a model.
package secret

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"html"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"goalpost/internal/text"
)

// Mask stands where a secret was.
const Mask = "[secret]"

// Local model servers take placeholder keys such as "x" or "ollama". Masking
// those would mangle ordinary text and protect nothing.
const minLength = 8

// Set is the credentials to hide. The zero Set hides nothing.
type Set struct{ shared *atomic.Pointer[[]string] }

// NewSet returns a Set that hides the values, also where a URL, a page or a quoted
// string escapes them.
func NewSet(values ...string) Set {
	s := Set{new(atomic.Pointer[[]string])}
	s.shared.Store(new([]string))
	s.Add(values...)
	return s
}

// Add hides more values, in every copy of a Set from [NewSet]. One call may run at a time.
func (s Set) Add(values ...string) {
	all := slices.Clone(s.values())
	for _, v := range values {
		if len(v) >= minLength {
			quoted := strconv.Quote(v)
			marshalled, _ := json.Marshal(v) // a string always can be
			all = append(all, v, quoted[1:len(quoted)-1], string(marshalled[1:len(marshalled)-1]))
			all = append(all, url.QueryEscape(v), html.EscapeString(v), strings.ReplaceAll(html.EscapeString(v), "+", "&#43;"))
		}
	}
	// Longest first, so that a secret which contains another is hidden whole.
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	s.shared.Store(new(slices.Compact(all)))
}

func (s Set) values() []string {
	if s.shared == nil {
		return nil
	}
	return *s.shared.Load()
}

// Hide returns in with every secret masked.
func (s Set) Hide(in string) string {
	for _, v := range s.values() {
		in = strings.ReplaceAll(in, v, Mask)
	}
	return in
}

// In reports whether content holds a secret.
func (s Set) In(content []byte) bool {
	return slices.ContainsFunc(s.values(), func(v string) bool { return bytes.Contains(content, []byte(v)) })
}

// InFile is In for a file, whose text may be encoded.
func (s Set) InFile(content []byte) bool {
	decoded, _ := text.Decode(content) // what cannot be decoded is looked at as it is
	return s.In(content) || s.In(decoded)
}

// HideBytes is Hide for content that is not worth copying unless it must be.
func (s Set) HideBytes(in []byte) []byte {
	if s.In(in) {
		return []byte(s.Hide(string(in)))
	}
	return in
}

// Cause makes an outside service's error text fit to store and show: one short
// line. It masks first, because a secret that was cut would not be recognised.
func (s Set) Cause(detail string) string { return text.Clip(text.OneLine(s.Hide(detail)), 300) }

// Writer masks secrets on their way to w. Each Write must hold whole lines.
func (s Set) Writer(w io.Writer) io.Writer { return writer{s, w} }

type writer struct {
	secrets Set
	next    io.Writer
}

func (w writer) Write(p []byte) (int, error) {
	if _, err := w.next.Write(w.secrets.HideBytes(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Sign returns a signature of message, in hex, that only the holder of key can
// make and that tells nothing about the key.
func Sign(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return hex.EncodeToString(mac.Sum(nil))
}
