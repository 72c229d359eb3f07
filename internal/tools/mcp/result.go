package mcp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/mark3labs/mcp-go/mcp"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

// noteRoom is kept free, in a result that is cut, for the words around it.
const noteRoom = 200

// result is what a call returns.
type result struct {
	ResultType        sdk.ResultType
	Content           []content
	StructuredContent json.RawMessage
	IsError           bool
}

// content is a block of any type.
type content struct {
	Type, Text, MimeType   string
	URI, Name, Description string
	Resource               struct {
		URI, MimeType string
		Text          *string
	}
}

func (r result) text(lang i18n.Language) string {
	var parts []string
	for _, block := range r.Content {
		parts = append(parts, block.text(lang))
	}
	// Servers are to repeat structured content as text. Some only sum it up there.
	if r.structureIsNews() {
		parts = append(parts, string(r.StructuredContent))
	}
	return cmp.Or(strings.Join(parts, "\n"), lang.Text(i18n.MCPEmpty))
}

func (c content) text(lang i18n.Language) string {
	switch {
	case c.Type == sdk.ContentTypeText:
		return c.Text
	case c.Type == sdk.ContentTypeLink:
		return lang.Text(i18n.MCPLink, text.OneLine(c.URI+" "+c.Name+" "+c.Description))
	case c.Resource.Text != nil:
		return c.Resource.URI + "\n" + *c.Resource.Text
	}
	return lang.Text(i18n.MCPNotText, text.OneLine(c.Type+" "+c.MimeType+c.Resource.MimeType+" "+c.Resource.URI))
}

// structureIsNews reports whether the structured content says what the blocks do not:
// it is neither the JSON in one of them, nor a wrapper around them.
func (r result) structureIsNews() bool {
	structure := canonical(r.StructuredContent)
	if structure == "" || structure == "null" {
		return false
	}
	forms := []string{structure}
	var wrapper map[string]json.RawMessage
	if json.Unmarshal(r.StructuredContent, &wrapper) == nil && len(wrapper) == 1 {
		for _, wrapped := range wrapper {
			var blocks []content
			if json.Unmarshal(wrapped, &blocks) == nil && len(blocks) > 0 && slices.EqualFunc(blocks, r.Content, func(a, b content) bool { return a.Type == b.Type && a.Text == b.Text }) {
				return false
			}
			forms = append(forms, canonical(wrapped))
		}
	}
	return !slices.ContainsFunc(r.Content, func(c content) bool {
		quoted, _ := json.Marshal(c.Text) // a string always can be
		return slices.Contains(forms, string(quoted)) || slices.Contains(forms, canonical([]byte(c.Text)))
	})
}

// canonical spells equal JSON values alike. It returns "" for what is not JSON.
func canonical(raw []byte) string {
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return ""
	}
	spelled, _ := json.Marshal(value) // it has just been JSON
	return string(spelled)
}

func bound(lang i18n.Language, whole string) string {
	const kept = tools.MaxOutput - noteRoom
	head, cut := text.Head(whole, kept)
	if !cut {
		return whole
	}
	return head + "\n" + lang.Text(i18n.MCPCut, utf8.RuneCountInString(whole)-kept)
}
