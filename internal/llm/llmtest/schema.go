package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

type schema struct {
	Type                 any
	Enum                 []any
	Required             []string
	Items                *schema
	Properties           map[string]schema
	AdditionalProperties any
	AnyOf, OneOf, AllOf  []schema
	Pattern              string
	Ref                  string `json:"$ref"`
}

// UnmarshalJSON takes any keyword, even inside a request that is read strictly.
func (s *schema) UnmarshalJSON(raw []byte) error {
	type fields schema
	return json.Unmarshal(raw, (*fields)(s))
}

// checkParameters refuses what any of the services is known to.
func (s schema) checkParameters() error {
	if s.Type != "object" || len(s.AnyOf)+len(s.OneOf)+len(s.AllOf) > 0 {
		return errors.New("the top level must be an object, without anyOf, oneOf or allOf")
	}
	return s.checkParts()
}

func (s schema) checkParts() error {
	var err error
	switch undefined := func(name string) bool { _, ok := s.Properties[name]; return !ok }; {
	case s.Type == "array" && s.Items == nil:
		return errors.New("array schema missing items")
	case s.Ref != "" || strings.Contains(s.Pattern, "(?"):
		return errors.New("references and lookarounds are not supported")
	case slices.ContainsFunc(s.Required, undefined):
		return errors.New("a required property is not defined")
	case s.Items != nil:
		err = s.Items.checkParts()
	}
	for _, part := range slices.Concat(s.AnyOf, s.OneOf, s.AllOf, slices.Collect(maps.Values(s.Properties))) {
		err = cmp.Or(err, part.checkParts())
	}
	return err
}

func (s schema) checkStrict() error {
	if s.Items != nil {
		return s.Items.checkStrict()
	}
	if s.Type == nil || s.Type == "object" && s.AdditionalProperties != false {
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
