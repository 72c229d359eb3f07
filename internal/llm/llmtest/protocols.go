package llmtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// protocol is how the server speaks one.
type protocol struct {
	// base is the path of its base URL, and endpoint what its SDK adds to that.
	base, endpoint string
	read           func(r *Request, body []byte) error
	write          func(*stream)
}

var protocols = map[string]protocol{
	"openai":           {"/v1", "/chat/completions", readChat, writeChat},
	"openai-responses": {"/v1", "/responses", readResponses, writeResponses},
	"xai":              {"/xai/v1", "/responses", readResponses, writeResponses},
	"perplexity":       {"/perplexity/v1", "/responses", readResponses, writeResponses},
	"meta":             {"/meta/v1", "/responses", readResponses, writeResponses},
	"anthropic":        {"", "/v1/messages", readAnthropic, writeAnthropic},
	"gemini":           {"", "/v1beta/models/", readGemini, writeGemini},
}

// BasePath returns what to add to the server's URL to get a base URL for a protocol.
func BasePath(protocol string) string { return protocols[protocol].base }

func (r *Request) read(at *url.URL, body []byte) (protocol, error) {
	for name, p := range protocols {
		rest, found := strings.CutPrefix(at.Path, p.base+p.endpoint)
		if name == "gemini" && found {
			r.Model, found = strings.CutSuffix(rest, ":streamGenerateContent")
			r.Stream, rest = at.Query().Get("alt") == "sse", ""
		}
		if !found || rest != "" {
			continue
		}
		r.Protocol = name
		if err := p.read(r, body); err != nil {
			return p, err
		}
		return p, r.check()
	}
	return protocol{}, errors.New("unknown path " + at.Path)
}

var errSignature = errors.New("invalid `signature` in `thinking` block")

// sign returns a signature that holds only for these values.
func sign(values ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, values...))
	return fmt.Sprintf("%x", sum[:8])
}

// strictly refuses a field that the type lacks.
func strictly(body []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// refuse returns the first complaint that holds, in the order of their words.
func refuse(complaints map[string]bool) error {
	for _, complaint := range slices.Sorted(maps.Keys(complaints)) {
		if complaints[complaint] {
			return errors.New(complaint)
		}
	}
	return nil
}

// check holds a request to what all services require.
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
		case m.Content == "" && len(m.Calls)+len(m.Media) == 0 && !m.Signed:
			return errors.New("a message is empty")
		}
		for _, call := range m.Calls {
			if owed = append(owed, call.ID); json.Unmarshal([]byte(call.Function.Arguments), new(object)) != nil {
				return errors.New("a tool call's arguments are not a JSON object")
			}
		}
	}
	if len(owed) > 0 {
		return errors.New("a tool call has no result")
	}
	if r.ToolChoice != "" && len(r.Tools)+len(r.ProviderTools) == 0 {
		return errors.New("tool_choice is only allowed with tools")
	}
	for _, tool := range r.Tools {
		if err := tool.Function.Parameters.checkParameters(); err != nil {
			return fmt.Errorf("the parameters of %q: %w", tool.Function.Name, err)
		}
	}
	if r.Format.JSONSchema.Strict {
		return r.Format.JSONSchema.Schema.checkStrict()
	}
	return nil
}

// checkIDs is for the services that take only plain ids, and each once.
func (r Request) checkIDs() error {
	seen := map[string]bool{}
	for _, m := range r.Messages {
		for _, call := range m.Calls {
			if seen[call.ID] || !isPlain(call.ID, "_-") {
				return fmt.Errorf("the id %q is repeated, or has the wrong form", call.ID)
			}
			seen[call.ID] = true
		}
	}
	return nil
}

// isPlain reports whether a name has 1 to 64 letters, digits and given marks.
func isPlain(name, marks string) bool {
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune(marks, r)
	})
}
