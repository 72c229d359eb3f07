package files

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

func required(name, description string) llm.Property {
	return llm.Property{Name: name, Schema: llm.Schema{Type: "string", Description: description}}
}

func optional(name, kind, description string) llm.Property {
	return llm.Property{Name: name, Optional: true, Schema: llm.Schema{Type: kind, Description: description}}
}

func operation(ops []string) llm.Property {
	return llm.Property{Name: "op", Schema: llm.Schema{Type: "string", Enum: ops}}
}

func oneOf(op string, ops []string) (string, error) {
	if op = strings.ToLower(strings.TrimSpace(op)); !slices.Contains(ops, op) {
		return op, i18n.Error(i18n.FileBadOp, strings.Join(ops, ", "))
	}
	return op, nil
}

// Models put quotes around numbers and booleans, and send null or "" for what they
// leave out. These types take that, as its meaning is plain.
type (
	number int // never negative
	flag   bool
	list   []string
)

func bare(raw []byte) string { return strings.ToLower(strings.Trim(string(raw), `" `)) }

func (n *number) UnmarshalJSON(raw []byte) error {
	if s := bare(raw); s != "" && s != "null" {
		value, err := strconv.ParseFloat(s, 64)
		if err != nil || value != math.Trunc(value) {
			return i18n.Error(i18n.FileNotNumber, text.Clip(string(raw), 40))
		}
		*n = number(min(max(value, 0), 1<<30))
	}
	return nil
}

func (f *flag) UnmarshalJSON(raw []byte) error {
	if s := bare(raw); s != "" && s != "null" {
		value, err := strconv.ParseBool(s)
		if err != nil {
			return i18n.Error(i18n.FileNotFlag, text.Clip(string(raw), 40))
		}
		*f = flag(value)
	}
	return nil
}

// UnmarshalJSON also takes a string that holds the array, or its one member.
func (l *list) UnmarshalJSON(raw []byte) error {
	var one string
	if json.Unmarshal(raw, &one) != nil {
		return json.Unmarshal(raw, (*[]string)(l))
	}
	if json.Unmarshal([]byte(one), (*[]string)(l)) != nil {
		*l = list{one}
	}
	return nil
}

// elsewhere is how a path in a home folder or on a Windows drive begins.
var elsewhere = regexp.MustCompile(`^(~|[A-Za-z]:)(/|$)`)

// named is local for a path that a model wrote, perhaps as on Windows.
func (f Folder) named(name string) (string, error) {
	clean, err := f.local(strings.ReplaceAll(name, `\`, "/"))
	if err != nil || elsewhere.MatchString(clean) {
		return name, i18n.Error(i18n.FileOutside, name)
	}
	return clean, nil
}

// needed is named for an argument that may not be left out.
func (f Folder) needed(argument, name string) (string, error) {
	if strings.TrimSpace(name) == "" {
		return name, i18n.Error(i18n.FileNeeds, argument)
	}
	return f.named(name)
}
