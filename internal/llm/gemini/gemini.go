// Package gemini is the wire for Google's Gemini API.
package gemini

import (
	"cmp"
	"context"
	"math"
	"strings"
	"sync"

	"google.golang.org/genai"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
	"goalpost/internal/media"
	"goalpost/internal/safely"
)

const version = "v1beta"

// What the wire carries, and the provider tools that it has.
var (
	Carries = []media.Type{
		media.JPEG, media.PNG, media.PDF,
		media.MP3, media.WAV, "audio/ogg", "audio/flac", "audio/x-m4a", "audio/mp4", "audio/webm",
		"video/mp4", "video/webm", "video/quicktime",
	}
	Tools = []llm.ProviderTool{llm.URLFetch, llm.WebSearch}
)

// Not every model can think less than these do.
var (
	levels = map[llm.Effort]genai.ThinkingLevel{
		"none": genai.ThinkingLevelLow, "minimal": genai.ThinkingLevelLow, "low": genai.ThinkingLevelLow,
		"medium": genai.ThinkingLevelMedium, "high": genai.ThinkingLevelHigh, "xhigh": genai.ThinkingLevelHigh,
	}
	budgets = map[llm.Effort]int32{"none": 512, "minimal": 512, "low": 2048, "medium": 8192, "high": 24_576, "xhigh": 24_576}
)

type wire struct {
	config llm.Config
	origin string
	client func() (*genai.Client, error)
}

// New returns a wire. It does no I/O.
func New(c llm.Config) llm.Model {
	client := wirekit.Client(c.Client)
	client.Transport = uncommented{client.Transport}
	return &wire{config: c, origin: "gemini/" + c.Model, client: sync.OnceValues(func() (*genai.Client, error) {
		// The SDK takes from the environment whatever is left empty here.
		return genai.NewClient(context.Background(), &genai.ClientConfig{
			Backend: genai.BackendGeminiAPI, APIKey: cmp.Or(c.APIKey, "none"), HTTPClient: client,
			HTTPOptions: genai.HTTPOptions{BaseURL: strings.TrimSuffix(strings.TrimRight(c.BaseURL, "/"), "/"+version) + "/", APIVersion: version},
		})
	})}
}

// Complete implements [llm.Model].
func (w *wire) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return wirekit.Complete(ctx, req, func(ctx context.Context, a *wirekit.Assembly) error {
		client, err := w.client()
		if err != nil {
			return err
		}
		history := contents(wirekit.History(req.Messages, w.origin, wirekit.AnyID))
		// The SDK panics on an event of the wrong shape.
		return safely.Do(func() error {
			return (&reply{Assembly: a}).read(client.Models.GenerateContentStream(ctx, w.config.Model, history, w.params(req)), w.origin)
		})
	})
}

func (w *wire) params(req llm.Request) *genai.GenerateContentConfig {
	p := &genai.GenerateContentConfig{
		MaxOutputTokens: int32(min(w.config.MaxOutputTokens, math.MaxInt32)),
		ThinkingConfig:  thinking(w.config.Model, req.Effort),
		// It would send further requests, past the meter.
		AutomaticContinuation: new(false),
	}
	if req.System != "" {
		p.SystemInstruction = &genai.Content{Parts: []*genai.Part{{Text: req.System}}}
	}
	own := w.config.ToolsFor(req)
	if len(req.Tools) > 0 {
		functions := new(genai.Tool)
		for _, tool := range req.Tools {
			functions.FunctionDeclarations = append(functions.FunctionDeclarations, &genai.FunctionDeclaration{
				Name: tool.Name, Description: tool.Description, ParametersJsonSchema: wirekit.Schema(tool.Parameters),
			})
		}
		p.Tools, p.ToolConfig = append(p.Tools, functions), new(genai.ToolConfig)
		if req.ForbidTools {
			p.ToolConfig.FunctionCallingConfig = &genai.FunctionCallingConfig{Mode: genai.FunctionCallingConfigModeNone}
		}
		if len(own) > 0 { // without it, the two kinds of tool are refused together
			p.ToolConfig.IncludeServerSideToolInvocations = new(true)
		}
	}
	for _, tool := range own {
		if tool == llm.WebSearch {
			p.Tools = append(p.Tools, &genai.Tool{GoogleSearch: new(genai.GoogleSearch)})
		} else {
			p.Tools = append(p.Tools, &genai.Tool{URLContext: new(genai.URLContext)})
		}
	}
	if req.Format != nil {
		// The typed field goes through a map, which would lose the order of the properties.
		p.ResponseMIMEType = "application/json"
		p.HTTPOptions = &genai.HTTPOptions{ExtraBody: map[string]any{"generationConfig": map[string]any{"responseJsonSchema": req.Format.Schema}}}
	}
	return p
}

// thinking takes a name without a version, such as gemini-flash-latest, for a recent model's.
func thinking(model string, effort llm.Effort) *genai.ThinkingConfig {
	switch {
	case strings.Contains(model, "gemma"), strings.Contains(model, "gemini-2.0"):
		return nil
	case !strings.Contains(model, "gemini-2.5"):
		return &genai.ThinkingConfig{IncludeThoughts: true, ThinkingLevel: levels[effort]}
	case effort == "":
		return &genai.ThinkingConfig{IncludeThoughts: true}
	}
	return &genai.ThinkingConfig{IncludeThoughts: true, ThinkingBudget: new(budgets[effort])}
}
