package wirekit

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"goalpost/internal/llm"
)

// shortID is the one length of a call's id that every server takes: Mistral takes no other.
const shortID = 9

// History returns messages that a server will take, whichever model wrote them. None
// is empty, only those of this origin have a native form, all calls are well formed,
// and any id that keep turns down is replaced, in the same way on every call.
func History(messages []llm.Message, origin string, keep func(id string) bool) []llm.Message {
	out := make([]llm.Message, 0, len(messages))
	renamed, renames := map[string]string{}, 0
	for _, m := range messages {
		if m.Native != nil && m.Native.Origin != origin {
			m.Native = nil
		}
		if strings.TrimSpace(m.Text) == "" {
			m.Text = ""
		}
		m.Calls = slices.Clone(m.Calls)
		for i, call := range m.Calls {
			// They also refuse one over a name that the model made up, such as "functions.run".
			if !llm.PlainName(call.Name) {
				m.Calls[i].Name, m.Native = "no_such_tool", nil
			}
		}
		for i, call := range m.Calls {
			// Servers parse earlier arguments, and refuse the whole request over one
			// that the model left unfinished.
			if !IsObject(call.Arguments) {
				m.Calls[i].Arguments = "{}"
			}
			if delete(renamed, call.ID); !keep(call.ID) && m.Native == nil {
				renames++
				m.Calls[i].ID = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, renames, call.ID)))[:shortID]
				renamed[call.ID] = m.Calls[i].ID
			}
		}
		if m.Role == llm.Tool {
			m.CallID, m.Text = cmp.Or(renamed[m.CallID], m.CallID), cmp.Or(m.Text, `""`)
		}
		if m.Text != "" || len(m.Calls)+len(m.Media) > 0 {
			out = append(out, m)
		}
	}
	return out
}

// IsObject reports whether arguments are a JSON object.
func IsObject(arguments string) bool {
	return strings.HasPrefix(strings.TrimSpace(arguments), "{") && json.Valid([]byte(arguments))
}

// AnyID is for a server that takes every id.
func AnyID(string) bool { return true }

// ShortID is for a server that takes nine letters or digits.
func ShortID(id string) bool { return len(id) == shortID && strings.Trim(id, Alphanumerics) == "" }

// UniqueIDs is for a server that takes plain ids, and each once in a request.
func UniqueIDs() func(id string) bool {
	seen := map[string]bool{}
	return func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return !repeated && llm.PlainName(id)
	}
}

// Alphanumerics are the characters that every server takes in a name.
const Alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// Native decodes a message's native form, and reports whether it has one.
func Native[T any](m llm.Message) (data T, ok bool) {
	ok = m.Native != nil && json.Unmarshal(m.Native.Data, &data) == nil
	return data, ok
}

// SkipSignature is what Google documents for a call that no Gemini model has signed.
const SkipSignature = "skip_thought_signature_validator"
