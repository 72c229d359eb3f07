// Package llm is the gateway's neutral view of a language model.
//
// A wire, in a subpackage, translates one vendor's protocol, tries once and
// classifies its failure. [Reliable] adds what every wire needs on top.
package llm

import (
	"context"
	"encoding/json"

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
	// CallID names the call that a Tool message answers.
	CallID string
}

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is JSON as the model wrote it, and so may be invalid.
	Arguments string `json:"arguments"`
}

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
	// Draft, if set, is given the reply's text as it arrives.
	Draft *Draft
}

// Reply is a model's whole answer.
type Reply struct {
	Text  string     `json:"text,omitempty"`
	Calls []ToolCall `json:"calls,omitempty"`
	// Truncated means that the server ended the reply before the model did.
	Truncated bool  `json:"truncated,omitempty"`
	Usage     Usage `json:"usage,omitzero"`
}

// Usage counts tokens as the server reported them.
type Usage struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// Total returns input and output tokens together.
func (u Usage) Total() int64 { return u.Input + u.Output }
