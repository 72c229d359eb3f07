package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// Kind tells who is asking, by the name of the format that they ask for.
type Kind string

// The kinds of request.
const (
	Agent     Kind = ""
	Evaluator Kind = "evaluation"
	Panel     Kind = "verdict"
)

// Request is a chat completion request.
type Request struct {
	Header http.Header `json:"-"`
	Body   string      `json:"-"`
	At     time.Time   `json:"-"`

	Model      string
	Stream     bool
	Messages   []Message
	ToolChoice string `json:"tool_choice"`
	Tools      []struct {
		Function struct {
			Name       string
			Parameters schema
		}
	}
	Format struct {
		JSONSchema struct {
			Name   Kind
			Strict bool
			Schema schema
		} `json:"json_schema"`
	} `json:"response_format"`
}

// Message is one message of a request.
type Message struct {
	Role, Content string
	CallID        string `json:"tool_call_id"`
	Calls         []struct {
		ID       string
		Function Call
	} `json:"tool_calls"`
}

type schema struct {
	Type                 string
	Enum, Required       []string
	Items                *schema
	Properties           map[string]schema
	AdditionalProperties *bool
}

// Kind returns who is asking.
func (r Request) Kind() Kind { return r.Format.JSONSchema.Name }

// Last returns the last message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Criteria returns the ids that a panel request's schema allows.
func (r Request) Criteria() []string {
	return r.Format.JSONSchema.Schema.Properties["criteria"].Items.Properties["id"].Enum
}

func (r Request) check() error {
	if !r.Stream || r.Model == "" || len(r.Messages) == 0 {
		return errors.New("stream, model and messages are required")
	}
	var owed []string
	for _, m := range r.Messages {
		switch {
		case m.Role == "tool" && len(owed) > 0 && owed[0] == m.CallID:
			owed = owed[1:]
		case m.Role == "tool" || len(owed) > 0:
			return errors.New("tool calls and their results do not pair up")
		case m.Content == "" && len(m.Calls) == 0:
			return errors.New("a message is empty")
		}
		for _, call := range m.Calls {
			if owed = append(owed, call.ID); !json.Valid([]byte(call.Function.Arguments)) {
				return errors.New("a tool call's arguments are not JSON")
			}
		}
	}
	if len(owed) > 0 {
		return errors.New("a tool call has no result")
	}
	for _, tool := range r.Tools {
		if tool.Function.Parameters.Type != "object" {
			return fmt.Errorf("the parameters of %q are not an object", tool.Function.Name)
		}
	}
	if r.Format.JSONSchema.Strict {
		return r.Format.JSONSchema.Schema.checkStrict()
	}
	return nil
}

func (s schema) checkStrict() error {
	if s.Items != nil {
		return s.Items.checkStrict()
	}
	if s.Type == "" || s.Type == "object" && (s.AdditionalProperties == nil || *s.AdditionalProperties) {
		return errors.New("a strict schema needs a type, and additionalProperties false")
	}
	for name, property := range s.Properties {
		if !slices.Contains(s.Required, name) {
			return fmt.Errorf("a strict schema must require %q", name)
		}
		if err := property.checkStrict(); err != nil {
			return err
		}
	}
	return nil
}
