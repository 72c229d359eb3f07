package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"goalpost/internal/llm/wirekit"
)

// reasoningDelta is reasoning in the fields that servers have added to chat completions.
type reasoningDelta struct {
	ReasoningContent string            `json:"reasoning_content"` // DeepSeek, llama.cpp, LM Studio
	Reasoning        string            // Ollama, vLLM, Groq, OpenRouter
	Details          []json.RawMessage `json:"reasoning_details"` // OpenRouter
}

// reasoning gathers them.
type reasoning struct {
	field   string
	text    strings.Builder
	details []*detail
}

// detail is a block of reasoning_details. It arrives in fragments, with its signature
// last, and is refused unless it goes back in one piece.
type detail struct {
	kind    detailKind
	members map[string]json.RawMessage
	text    strings.Builder
}

type detailKind struct {
	Type  string
	Index int
}

// textMembers has the member that grows, for the types of detail that come in fragments.
var textMembers = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

func (r *reasoning) add(a *wirekit.Assembly, d reasoningDelta) {
	if d.ReasoningContent != "" {
		r.field = "reasoning_content"
	}
	piece := cmp.Or(d.ReasoningContent, d.Reasoning)
	r.text.WriteString(piece)
	a.Think(piece)
	for _, fragment := range d.Details {
		a.Hold(len(fragment))
		r.addFragment(fragment)
	}
}

func (r *reasoning) addFragment(fragment json.RawMessage) {
	var (
		kind    detailKind
		members map[string]json.RawMessage
	)
	_, _ = decode(fragment, &kind), decode(fragment, &members) // it was read as JSON already
	grows := textMembers[kind.Type]
	if n := len(r.details); n == 0 || grows == "" || r.details[n-1].kind != kind {
		r.details = append(r.details, &detail{kind: kind, members: map[string]json.RawMessage{}})
	}
	block := r.details[len(r.details)-1]
	for name, value := range members {
		var piece string
		if name == grows && json.Unmarshal(value, &piece) == nil {
			block.text.WriteString(piece)
		} else if blank := string(value) == "null" || string(value) == `""`; !blank {
			block.members[name] = value
		}
	}
}

// fields returns what goes back with the message.
func (r *reasoning) fields() map[string]json.RawMessage {
	var blocks []map[string]json.RawMessage
	for _, block := range r.details {
		if grows := textMembers[block.kind.Type]; grows != "" {
			block.members[grows] = marshal(block.text.String())
		}
		blocks = append(blocks, block.members)
	}
	switch {
	case len(blocks) > 0:
		return map[string]json.RawMessage{"reasoning_details": marshal(blocks)}
	case r.text.Len() > 0:
		return map[string]json.RawMessage{cmp.Or(r.field, "reasoning"): marshal(r.text.String())}
	}
	return nil
}

// marshal is for text, and for what was read as JSON. Those always encode.
func marshal(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}
