package llm

import (
	"encoding/json"
	"strings"
)

// Schema is a JSON Schema, as far as the gateway's own tools and verdicts need it.
type Schema struct {
	Type                 string     `json:"type"`
	Description          string     `json:"description,omitempty"`
	Enum                 []string   `json:"enum,omitempty"`
	Items                *Schema    `json:"items,omitempty"`
	Properties           Properties `json:"properties,omitempty"`
	Required             []string   `json:"required,omitempty"`
	AdditionalProperties *bool      `json:"additionalProperties,omitempty"`
}

// Property is a member of an object.
type Property struct {
	Name     string
	Schema   Schema
	Optional bool
}

// Properties keeps its order in JSON, because a model writes members in the
// order of the schema, and a reason is worth more before its conclusion.
type Properties []Property

// MarshalJSON implements [json.Marshaler].
func (ps Properties) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, p := range ps {
		member, err := json.Marshal(map[string]Schema{p.Name: p.Schema})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, member[1:len(member)-1]...)
	}
	return append(out, '}'), nil
}

// Object returns the schema of an object that has these members and no others.
func Object(members ...Property) Schema {
	s := Schema{Type: "object", Properties: members, AdditionalProperties: new(false)}
	for _, p := range members {
		if !p.Optional {
			s.Required = append(s.Required, p.Name)
		}
	}
	return s
}

// JSON returns the schema's encoding, which is the same on every call.
func (s Schema) JSON() json.RawMessage {
	encoded, err := json.Marshal(s)
	if err != nil {
		panic(err) // strings and booleans always encode
	}
	return encoded
}

// Decode reads the first JSON object in a whole reply, and reports whether it could.
func Decode[T any](reply Reply, into *T) bool {
	_, object, _ := strings.Cut(reply.Text, "{")
	return !reply.Truncated && json.NewDecoder(strings.NewReader("{"+object)).Decode(into) == nil
}
