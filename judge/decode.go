package judge

import (
	"encoding/json"
	"regexp"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

var fenced = regexp.MustCompile("(?is)^```(?:json)?(.*)```$")

// decode reads a reply that is one JSON object, bare or in a code fence. It does
// not dig an object out of prose: that could be one which the worker wrote and
// the judge merely quoted.
func decode(reply llm.Reply, into any) error {
	body := strings.TrimSpace(reply.Text)
	if m := fenced.FindStringSubmatch(body); m != nil {
		body = m[1]
	}
	switch {
	case reply.Truncated:
		return i18n.Error(i18n.VerdictCutOff)
	case body == "":
		return i18n.Error(i18n.VerdictEmpty)
	case json.Unmarshal([]byte(body), into) != nil || repeatsKey(json.NewDecoder(strings.NewReader(body))):
		return i18n.Error(i18n.VerdictNotJSON, text.Clip(text.OneLine(body), 80))
	}
	return nil
}

// repeatsKey reports whether an object in the next value, which is valid JSON,
// names a member twice. Unmarshal would let a second "pass" overrule the first.
func repeatsKey(d *json.Decoder) bool {
	opening, _ := d.Token()
	if opening != json.Delim('{') && opening != json.Delim('[') {
		return false
	}
	seen := map[string]bool{}
	for d.More() {
		if opening == json.Delim('{') {
			token, _ := d.Token()
			key, _ := token.(string)
			key = strings.ToUpper(key) // Unmarshal ignores case
			if seen[key] {
				return true
			}
			seen[key] = true
		}
		if repeatsKey(d) {
			return true
		}
	}
	_, _ = d.Token()
	return false
}
