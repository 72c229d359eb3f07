// Package openai holds the wires that go through OpenAI's SDK: chat completions, which
// many other servers imitate, and Responses, in the dialects of four vendors.
package openai

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v4/option"
	"github.com/openai/openai-go/v4/packages/ssestream"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// options are for a single service. NewClient would send the environment's OPENAI_*
// key and headers to whatever server is configured.
func options(c llm.Config) []option.RequestOption {
	client := wirekit.Client(c.Client)
	if c.APIKey != "" {
		client.Transport = bearer{c.APIKey, client.Transport}
	}
	return []option.RequestOption{option.WithBaseURL(c.BaseURL), option.WithHTTPClient(client), option.WithMaxRetries(0)}
}

// bearer adds the key. Given one, the SDK refuses an http:// server on the operator's own
// network, and on loopback it passes over our client with its limits. That client follows
// no redirect to another server.
type bearer struct {
	key  string
	next http.RoundTripper
}

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	keyed := req.Clone(req.Context())
	keyed.Header.Set("Authorization", "Bearer "+b.key)
	return b.next.RoundTrip(keyed)
}

// readEvents hands each event of a stream to add, and reports whether [DONE] came.
// The events are of our own types: the SDK's have no room for what other servers add,
// and its stream takes "error": null for an error.
func readEvents[Event any](res *http.Response, a *wirekit.Assembly, add func(event *Event, raw []byte) error) (done bool, _ error) {
	// Some servers leave out the blank line that ends the last event.
	ended := io.NopCloser(io.MultiReader(res.Body, strings.NewReader("\n\n")))
	events := ssestream.NewDecoder(&http.Response{Body: ended})
	for a.Err() == nil && events.Next() {
		raw := bytes.TrimSpace(events.Event().Data)
		if bytes.HasPrefix(raw, []byte("[DONE]")) {
			return true, nil
		}
		if !bytes.HasPrefix(raw, []byte("{")) {
			continue // a keep-alive
		}
		var event Event
		if err := decode(raw, &event); err != nil {
			return false, err
		}
		if err := add(&event, raw); err != nil {
			return false, err
		}
	}
	return false, events.Err()
}

// decode passes over a field of an unexpected type.
func decode(raw []byte, into any) error {
	err := json.Unmarshal(raw, into)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}

// arguments are a call's, which some servers give as an object and not as its text.
type arguments string

func (a *arguments) UnmarshalJSON(raw []byte) error {
	if raw[0] == '{' {
		*a = arguments(raw)
		return nil
	}
	return decode(raw, (*string)(a))
}
