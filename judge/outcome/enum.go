package outcome

import (
	"encoding/json"
	"math/big"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// choices is an enum as a set. The library goes through the list for each value, and parses two
// numbers at each step, which for a long list of each takes minutes.
type choices struct {
	listed []any
	set    map[any]bool
}

// takeEnum moves a schema's enum into a set, unless it lists an array or an object.
func takeEnum(ctx *jsonschema.CompilerContext, _ map[string]any) (jsonschema.SchemaExt, error) {
	schema := ctx.Enqueue(nil) // the one that is being compiled
	if schema.Enum == nil {
		return nil, nil
	}
	c := choices{schema.Enum.Values, map[any]bool{}}
	for _, value := range c.listed {
		key, plain := scalar(value)
		if !plain {
			return nil, nil
		}
		c.set[key] = true
	}
	schema.Enum = nil
	return c, nil
}

// Validate implements [jsonschema.SchemaExt].
func (c choices) Validate(ctx *jsonschema.ValidatorContext, value any) {
	if key, plain := scalar(value); !plain || !c.set[key] {
		ctx.AddError(&kind.Enum{Got: value, Want: c.listed})
	}
}

// scalar returns a key that is the same for equal values, such as 1 and 1.0.
func scalar(value any) (key any, is bool) {
	switch v := value.(type) {
	case []any, map[string]any:
		return nil, false
	case json.Number:
		if exact, ok := new(big.Rat).SetString(string(v)); ok {
			return json.Number(exact.RatString()), true
		}
	}
	return value, true
}
