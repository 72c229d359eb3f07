package llmtest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Kind tells who is asking, by the form of the reply that they ask for.
type Kind string

// The kinds of request.
const (
	Agent     Kind = ""
	Evaluator Kind = "evaluation"
	Panel     Kind = "verdict"
	Preview   Kind = "preview"
)

// Request is a chat completion request.
type Request struct {
	Header http.Header `json:"-"`
	Body   string      `json:"-"`
	At     time.Time   `json:"-"`

	Model      string
	Effort     string `json:"reasoning_effort"`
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
	Role string
	// Content is the text, and Media the other parts.
	Content string  `json:"-"`
	Media   []Media `json:"-"`
	CallID  string  `json:"tool_call_id"`
	Calls   []struct {
		ID       string
		Function Call
	} `json:"tool_calls"`
}

// Media is a part of a message that is not text.
type Media struct {
	// Type is the data URL's media type, or an audio format.
	Type, Name string
	Content    []byte
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Message) UnmarshalJSON(raw []byte) error {
	type fields Message
	var content struct{ Content json.RawMessage }
	if err := cmp.Or(json.Unmarshal(raw, (*fields)(m)), json.Unmarshal(raw, &content)); err != nil || json.Unmarshal(content.Content, &m.Content) == nil {
		return err
	}
	var parts []struct {
		Type, Text string
		Image      struct{ URL string }          `json:"image_url"`
		Audio      struct{ Data, Format string } `json:"input_audio"`
		File       struct {
			Filename string
			Data     string `json:"file_data"`
		}
	}
	err := json.Unmarshal(content.Content, &parts)
	for _, part := range parts {
		if m.Content += part.Text; part.Type == "text" {
			continue
		}
		kind, data, _ := strings.Cut(strings.TrimPrefix(part.Image.URL+part.File.Data, "data:"), ";base64,")
		decoded, invalid := base64.StdEncoding.DecodeString(data + part.Audio.Data)
		m.Media, err = append(m.Media, Media{Type: kind + part.Audio.Format, Name: part.File.Filename, Content: decoded}), cmp.Or(err, invalid)
	}
	return err
}

var typed = regexp.MustCompile(`(?s)\n(?:Message|本文):\n> (.*)$`)

// Said returns what a person wrote, without the gateway's lines; or else all the text.
func (m Message) Said() string {
	if found := typed.FindStringSubmatch(m.Content); found != nil && m.Role == "user" {
		return strings.ReplaceAll(found[1], "\n> ", "\n")
	}
	return m.Content
}

type schema struct {
	Type                 string
	Enum, Required       []string
	Items                *schema
	Properties           map[string]schema
	AdditionalProperties *bool
}

// Kind returns who is asking.
func (r Request) Kind() Kind {
	switch properties := r.asked().Properties; {
	case properties["safety"].Type != "":
		return Panel
	case properties["decision"].Type != "":
		return Evaluator
	case properties["steps"].Type != "":
		return Preview
	}
	return Agent
}

// asked returns the schema of the reply. Without structured output, the system prompt ends with it.
func (r Request) asked() schema {
	s := r.Format.JSONSchema.Schema
	if _, written, found := strings.Cut(r.Messages[0].Content, `: {"type"`); found && s.Type == "" && r.Messages[0].Role == "system" {
		_ = json.Unmarshal([]byte(`{"type"`+written), &s)
	}
	return s
}

// Last returns the last message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Criteria returns the ids that a panel request's schema allows.
func (r Request) Criteria() []string {
	if criteria := r.asked().Properties["criteria"]; criteria.Items != nil {
		return criteria.Items.Properties["id"].Enum
	}
	return nil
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
