// Package wires is the one table of the protocols that the gateway speaks to models.
package wires

import (
	"cmp"

	"goalpost/internal/llm"
	"goalpost/internal/llm/anthropic"
	"goalpost/internal/llm/gemini"
	"goalpost/internal/llm/openai"
	"goalpost/internal/media"
)

// Protocol is what the gateway knows about one way to reach a model.
type Protocol struct {
	// BaseURL is the vendor's own service, and KeyVariable the usual home of a key for it.
	BaseURL, KeyVariable string
	// Carries lists what the wire can put into a request. Whether the model behind it
	// understands that is for the server to say.
	Carries []media.Type
	// Tools lists all that a config for it may turn on.
	Tools []llm.ProviderTool
	// New returns a wire, which tries once. It does no I/O. A config with no base URL gets BaseURL.
	New func(llm.Config) llm.Model
}

// Protocols has each by its name in the config.
var Protocols = map[string]Protocol{
	"openai":           protocol("https://api.openai.com/v1", "OPENAI_API_KEY", openai.Carries, nil, chatCompletions),
	"openai-responses": dialect("https://api.openai.com/v1", "OPENAI_API_KEY", openai.OpenAI),
	"anthropic":        protocol("https://api.anthropic.com", "ANTHROPIC_API_KEY", anthropic.Carries, anthropic.Tools, anthropic.New),
	"gemini":           protocol("https://generativelanguage.googleapis.com", "GEMINI_API_KEY", gemini.Carries, gemini.Tools, gemini.New),
	"xai":              dialect("https://api.x.ai/v1", "XAI_API_KEY", openai.XAI),
	"perplexity":       dialect("https://api.perplexity.ai/v1", "PERPLEXITY_API_KEY", openai.Perplexity),
	"meta":             dialect("https://api.meta.ai/v1", "MODEL_API_KEY", openai.Meta),
}

func chatCompletions(c llm.Config) llm.Model { return openai.New(c) }

func dialect(baseURL, keyVariable string, d openai.Dialect) Protocol {
	return protocol(baseURL, keyVariable, d.Carries, d.Tools(), d.New)
}

func protocol(baseURL, keyVariable string, carries []media.Type, tools []llm.ProviderTool, wire func(llm.Config) llm.Model) Protocol {
	return Protocol{BaseURL: baseURL, KeyVariable: keyVariable, Carries: carries, Tools: tools, New: func(c llm.Config) llm.Model {
		c.BaseURL = cmp.Or(c.BaseURL, baseURL)
		return wire(c)
	}}
}
