package anthropic

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// What the provider's tools read is billed as input, so it is bounded.
const (
	maxUses       = 10
	maxPageTokens = 25_000
)

func toolParams(functions []llm.ToolSpec, own []llm.ProviderTool) (out []sdk.ToolUnionParam, _ aliases) {
	names := aliases{}
	for _, tool := range functions {
		out = append(out, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](names.apply(wirekit.Schema(tool.Parameters))),
		}})
	}
	// These versions work on every model. Later ones need code execution.
	for _, tool := range own {
		if tool == llm.WebSearch {
			out = append(out, sdk.ToolUnionParam{OfWebSearchTool20250305: &sdk.WebSearchTool20250305Param{MaxUses: sdk.Int(maxUses)}})
		} else {
			out = append(out, sdk.ToolUnionParam{OfWebFetchTool20250910: &sdk.WebFetchTool20250910Param{MaxUses: sdk.Int(maxUses), MaxContentTokens: sdk.Int(maxPageTokens)}})
		}
	}
	return out, names
}

// aliases has the real name of each parameter that goes by another. The server refuses
// a name such as $filter or ids[], and the whole request with it.
type aliases map[string]string

const (
	nameCharacters = wirekit.Alphanumerics + "_.-"
	maxNameLength  = 64
)

func (names aliases) apply(schema json.RawMessage) json.RawMessage {
	var parts struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(schema, &parts) // wirekit.Schema has seen to its shape
	properties, changed := map[string]json.RawMessage{}, false
	for name, property := range parts.Properties {
		other := alias(name)
		if properties[other] = property; other != name {
			names[other], changed = name, true
		}
	}
	if !changed {
		return schema
	}
	required := []string{}
	for _, name := range parts.Required {
		required = append(required, alias(name))
	}
	schema, _ = json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	return schema
}

func alias(name string) string {
	plain := strings.Map(func(r rune) rune {
		if strings.ContainsRune(nameCharacters, r) {
			return r
		}
		return -1
	}, name)
	if plain == name && name != "" && len(name) <= maxNameLength {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.50s_%x", plain, sum[:3])
}

// undo returns a call's arguments under their real names.
func (names aliases) undo(arguments string) string {
	var members map[string]json.RawMessage
	if len(names) == 0 || json.Unmarshal([]byte(arguments), &members) != nil {
		return arguments
	}
	for other, name := range names {
		if value, ok := members[other]; ok {
			delete(members, other)
			members[name] = value
		}
	}
	encoded, _ := json.Marshal(members) // it was read as JSON
	return string(encoded)
}
