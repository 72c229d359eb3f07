// Package llm is the gateway's neutral view of a language model.
//
// A wire, in a subpackage, translates one vendor's protocol, tries once and
// classifies its failure. [Reliable] adds what every wire needs on top.
package llm

import (
	"context"
	"encoding/json"
	"regexp"

	"goalpost/internal/media"
)

// Model answers requests. It is safe for concurrent use.
type Model interface {
	Complete(ctx context.Context, req Request) (Reply, error)
}

// Transcriber writes down what is said in a recording.
type Transcriber interface {
	Transcribe(ctx context.Context, audio Media) (string, error)
}

// Media is a file for a model to see or hear.
type Media struct {
	Name    string
	Type    media.Type
	Content []byte
}

// Role is who speaks in a message.
type Role string

// The roles. The system prompt is a field of the request, not a message.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one entry of a conversation.
type Message struct {
	Role Role
	Text string
	// Media go with a User message. Each is of a type that the wire carries.
	Media []Media
	// Calls are an Assistant message's tool calls. A Tool message for each must follow.
	Calls []ToolCall
	// Native is the Assistant message as its wire gave it, if that has more to it.
	Native *Native
	// CallID names the call that a Tool message answers.
	CallID string
}

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is JSON as the model wrote it, and so may be invalid.
	Arguments string `json:"arguments"`
	Flaw      Flaw   `json:"flaw,omitempty"`
}

// Flaw is why a call's arguments are not what the model meant. Such a call must not run.
type Flaw string

// The flaws.
const (
	CutOff Flaw = "cut_off" // the server ended the reply
	Masked Flaw = "masked"  // they held a secret
)

var plainName = regexp.MustCompile(`^[\w-]{1,64}$`)

// PlainName reports whether servers take name as a tool's.
func PlainName(name string) bool { return plainName.MatchString(name) }

// ToolSpec describes a tool to a model.
type ToolSpec struct {
	Name, Description string
	// Parameters is a JSON Schema.
	Parameters json.RawMessage
}

// Format asks for a reply that is JSON of a given shape. A server may ignore it,
// so the prompt must ask too.
type Format struct {
	Name   string
	Schema json.RawMessage
}

// Effort is how hard a model is asked to think, such as "low" or "high". The zero
// Effort leaves it to the server.
type Effort string

// Request is one call to a model.
type Request struct {
	System   string
	Messages []Message
	Tools    []ToolSpec
	// ForbidTools keeps Tools in the prompt, and so in the server's cache, but
	// allows no call.
	ForbidTools bool
	Format      *Format
	Effort      Effort
	// Research lets the model use the provider's search and fetch tools, where the
	// config turns those on. Judges never do.
	Research bool
	// Draft, if set, is given the reply's text as it arrives.
	Draft *Draft
	// Meter, if set, is asked before each try, and told what it used.
	Meter Meter
}

// Reply is a model's whole answer.
type Reply struct {
	Text  string     `json:"text,omitempty"`
	Calls []ToolCall `json:"calls,omitempty"`
	// Truncated means that the server ended the reply before the model did.
	Truncated bool  `json:"truncated,omitempty"`
	Usage     Usage `json:"usage,omitzero"`
	// Native must come back with the reply for as long as its turn lasts.
	Native *Native `json:"native,omitempty"`

	// These are for people, and never go back to a model.

	// Thinking is the provider's summary of the model's reasoning.
	Thinking string `json:"thinking,omitempty"`
	// Grounding is set if the provider searched or fetched, even if it names no source.
	Grounding *Grounding `json:"grounding,omitempty"`
	// Substitute is set if a fallback model answered.
	Substitute *Substitute `json:"substitute,omitempty"`
}

// Native is a reply in its wire's own form, with the thinking blocks and signatures
// that the server wants back. Any other wire or model passes it over.
type Native struct {
	// Origin names the wire and the model.
	Origin string          `json:"origin"`
	Data   json.RawMessage `json:"data"`
}

// Grounding is what a provider's own tools looked up.
type Grounding struct {
	Queries []string `json:"queries,omitempty"`
	Sources []Source `json:"sources,omitempty"`
}

// Source is a page that the provider says it used. It may have no title.
type Source struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
}

// Substitute says that a fallback model answered, and why.
type Substitute struct {
	// Failed and Answered are names under [models].
	Failed   string  `json:"failed"`
	Answered string  `json:"answered"`
	Cause    Failure `json:"cause"`
}
