// Package wires is the one table of the protocols that the gateway speaks to models.
package wires

import (
	"goalpost/internal/llm"
	"goalpost/internal/llm/openai"
	"goalpost/internal/media"
)

// Protocol is what the gateway knows about one way to reach a model.
type Protocol struct {
	// BaseURL is the vendor's own service, and KeyVariable the usual home of a key for it.
	// New applies neither.
	BaseURL, KeyVariable string
	// Carries lists what the wire can put into a request. Whether the model behind it
	// understands that is for the server to say.
	Carries []media.Type
	Tools   []llm.ProviderTool
	// New returns a wire, which tries once. It does no I/O.
	New func(llm.Config) llm.Model
}

// Protocols has each by its name in the config.
var Protocols = map[string]Protocol{
	"openai": {
		BaseURL: "https://api.openai.com/v1", KeyVariable: "OPENAI_API_KEY",
		Carries: openai.Carries,
		New:     func(c llm.Config) llm.Model { return openai.New(c) },
	},
}
