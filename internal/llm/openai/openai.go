// Package openai holds the wires that go through OpenAI's SDK: chat completions, which
// many other servers imitate, and Responses, in the dialects of four vendors.
package openai

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// options are for a single service. NewClient would send the environment's OPENAI_*
// key and headers to whatever server is configured.
func options(c llm.Config) []option.RequestOption {
	return []option.RequestOption{
		option.WithBaseURL(c.BaseURL),
		option.WithAPIKey(c.APIKey),
		option.WithHTTPClient(wirekit.Client(c.Client)),
		option.WithMaxRetries(0),
	}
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
