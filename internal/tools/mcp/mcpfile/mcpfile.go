// Package mcpfile reads mcp.json, in the mcpServers format of Claude Desktop,
// Claude Code and Cursor. It does no I/O and needs no SDK.
package mcpfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/jsonc"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

const (
	maxBytes   = 1 << 20
	maxServers = 50
)

// WorkFolder stands for the agent's work folder in Args, Env and Dir. Parse
// leaves it there, since it does not know the agent.
const WorkFolder = "${workspaceFolder}"

// Server is one entry, with its variables resolved. It has Args or a URL.
// Entries that mean the same are equal under reflect.DeepEqual.
type Server struct {
	Name     string
	Disabled bool
	// Timeout bounds one call.
	Timeout time.Duration
	// Secrets are the credentials among its values, to be masked everywhere.
	Secrets []string

	// Args are the program and its arguments.
	Args []string
	Env  map[string]string
	// Dir is cwd as written, and Folder the one that holds the file.
	Dir, Folder string

	URL     string
	Headers map[string]string
}

// Parse reads a file that lies in folder, an absolute path, and returns its servers
// in the order of their names. lookup is os.LookupEnv. The error joins every mistake.
func Parse(raw []byte, folder string, lookup func(string) (string, bool)) ([]Server, error) {
	entries, err := entriesOf(raw)
	if err != nil {
		return nil, err
	}
	var servers []Server
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entry{Name: name, Folder: folder, lookup: lookup}
		e.read(entries[name])
		servers, mistakes = append(servers, e.Server), append(mistakes, e.mistakes...)
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return servers, nil
}

// object is a JSON object whose members are yet to be read.
type object map[string]json.RawMessage

func entriesOf(raw []byte) (object, error) {
	if len(raw) > maxBytes {
		return nil, i18n.Error(i18n.MCPFileSize, maxBytes)
	}
	raw, isText := text.Readable(raw) // Unmarshal would silently spoil a path in another encoding
	if !isText {
		return nil, i18n.Error(i18n.HandbookNotText)
	}
	raw = jsonc.ToJSON(raw) // editors allow comments and trailing commas here; no byte moves
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil, nil
	}
	source := string(raw)
	if at, err := text.JSONFault(source); err != nil {
		return nil, cmp.Or(text.Stray(source, at), i18n.Error(i18n.MCPFileSyntax, text.LineAt(source, at)))
	}
	top, err := members(raw, "mcpServers")
	if err != nil || len(top) == 0 {
		return nil, err
	}
	// Whatever else is at the top belongs to the program that the file came from.
	if !bytes.HasPrefix(top["mcpServers"], []byte("{")) {
		return nil, i18n.Error(i18n.MCPFileServers)
	}
	entries, err := members(top["mcpServers"])
	if len(entries) > maxServers {
		return nil, i18n.Error(i18n.MCPFileCount, maxServers)
	}
	return entries, err
}

// members splits an object, in valid JSON, and leaves out its nulls. Unmarshal
// would let the second of two members with one name silently replace the first.
// The known names may be written in any letter case.
func members(raw []byte, known ...string) (object, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil, i18n.Error(i18n.MCPFileObject)
	}
	found := object{}
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, strings.TrimSpace(name)) }); i >= 0 {
			name = known[i]
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		if found[name] != nil {
			return nil, i18n.Error(i18n.MCPFileTwice, name)
		}
		if string(value) != "null" {
			found[name] = value
		}
	}
	return found, nil
}
