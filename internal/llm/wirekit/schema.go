package wirekit

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"goalpost/internal/cache"
)

const (
	// Past these, a part of a schema only says that it takes anything. A few references
	// can stand for a schema of any size.
	maxSchemaNodes = 2000
	maxSchemaDepth = 16
	maxReferred    = 64 << 10 // bytes
)

type node = map[string]any

var known cache.Cache[string, json.RawMessage]

// Schema returns a tool's parameters in the part of JSON Schema that every server
// takes. MCP servers write what they like, and one such schema would fail every request.
// The result may allow more than the original, never less: the tool checks its own
// arguments. A schema that needs no change keeps its bytes, and so its order.
func Schema(raw json.RawMessage) json.RawMessage {
	portable, _ := known.Get(string(raw), func() (json.RawMessage, error) { return rewrite(raw), nil })
	return portable
}

func rewrite(raw json.RawMessage) json.RawMessage {
	var original node
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&original) // what is no object describes no parameters
	root := (&rewriter{root: original}).schema(original, 0)
	flatten(root)
	if reflect.DeepEqual(root, original) {
		return raw
	}
	encoded, _ := json.Marshal(root) // it was all decoded from JSON
	return encoded
}

// flatten makes the root a plain object. Alternatives there give it their properties.
func flatten(root node) {
	properties := node{}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		branches, _ := root[keyword].([]any)
		for _, branch := range branches {
			flatten(branch.(node))
			for name, property := range branch.(node)["properties"].(node) {
				if earlier, ok := properties[name]; ok && !reflect.DeepEqual(earlier, property) {
					property = node{"anyOf": []any{earlier, property}}
				}
				properties[name] = property
			}
			delete(root, "additionalProperties")
		}
		delete(root, keyword)
	}
	own, _ := root["properties"].(node)
	maps.Copy(properties, own)
	delete(root, "enum")
	root["type"], root["properties"] = "object", properties
}

type rewriter struct {
	root  node
	nodes int
	// referred counts the bytes that references have stood for.
	referred int
	// open are the references that are being written out.
	open []string
}

func (r *rewriter) schema(value any, depth int) node {
	in, _ := value.(node)
	if r.nodes++; r.nodes > maxSchemaNodes || depth > maxSchemaDepth {
		return node{}
	}
	out := node{}
	if ref, ok := in["$ref"].(string); ok && !slices.Contains(r.open, ref) && r.referred < maxReferred {
		target := r.resolve(ref)
		encoded, _ := json.Marshal(target) // it was decoded from JSON
		r.open, r.referred = append(r.open, ref), r.referred+len(encoded)
		out = r.schema(target, depth)
		r.open = r.open[:len(r.open)-1]
	}
	// In order, so that the same part is left out of a large schema each time.
	for _, keyword := range slices.Sorted(maps.Keys(in)) {
		if kept := r.keyword(keyword, in[keyword], depth+1); kept != nil {
			out[keyword] = kept
		}
	}
	if constant, ok := in["const"]; ok {
		out["enum"] = []any{constant}
	}
	if in["patternProperties"] != nil { // which is left out, so what it allows must not be forbidden
		delete(out, "additionalProperties")
	}
	if in["prefixItems"] != nil { // likewise
		delete(out, "items")
	}
	// Each server has its own dialect of regular expressions, and refuses the others.
	if pattern, ok := in["pattern"].(string); ok {
		described, _ := out["description"].(string)
		out["description"] = strings.TrimSpace(described + " /" + pattern + "/")
	}
	types, _ := out["type"].([]any)
	if out["items"] == nil && (out["type"] == "array" || slices.Contains(types, "array")) {
		out["items"] = node{}
	}
	if required, ok := out["required"].([]any); ok {
		properties, _ := out["properties"].(node)
		out["required"] = among(required, slices.Collect(maps.Keys(properties)))
	}
	return out
}

var schemaTypes = []string{"object", "array", "string", "number", "integer", "boolean", "null"}

// among returns those of the values that are valid, each once.
func among(values []any, valid []string) []any {
	kept := []any{}
	for _, value := range values {
		if name, ok := value.(string); ok && slices.Contains(valid, name) && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// keyword returns what is kept of one member of a schema, or nil.
func (r *rewriter) keyword(keyword string, value any, depth int) any {
	list, isList := value.([]any)
	members, isObject := value.(node)
	switch keyword {
	case "type":
		if !isList {
			list = []any{value}
		}
		if len(list) > 0 && len(among(list, schemaTypes)) == len(list) {
			return value
		}
	case "default":
		return value
	case "description", "title", "format":
		return only[string](value)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems":
		return only[json.Number](value)
	case "enum", "required":
		return only[[]any](value)
	case "items": // a list there is an older draft's tuple, and becomes anything
		return r.schema(value, depth)
	case "additionalProperties":
		if isObject {
			return r.schema(value, depth)
		}
		return only[bool](value)
	case "properties":
		properties := node{}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			properties[name] = r.schema(members[name], depth)
		}
		return properties
	case "anyOf", "oneOf", "allOf":
		if isList && len(list) > 0 {
			branches := make([]any, len(list))
			for i, branch := range list {
				branches[i] = r.schema(branch, depth)
			}
			return branches
		}
	}
	return nil
}

func only[T any](value any) any {
	if _, ok := value.(T); ok {
		return value
	}
	return nil
}

// resolve follows a pointer into the schema itself. Any other leads to nil.
func (r *rewriter) resolve(ref string) any {
	path, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil
	}
	var at any = r.root
	for step := range strings.SplitSeq(path, "/") {
		list, _ := at.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			at = list[i]
			continue
		}
		members, _ := at.(node)
		at = members[strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]
	}
	return at
}
