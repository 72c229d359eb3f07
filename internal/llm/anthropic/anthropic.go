// Package anthropic is the wire for Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
	"goalpost/internal/media"
)

// maxPauses is how often one reply may be taken up again.
const maxPauses = 4

// What the wire carries, and the provider tools that it has.
var (
	Carries = []media.Type{media.JPEG, media.PNG, media.PDF}
	Tools   = []llm.ProviderTool{llm.URLFetch, llm.WebSearch}
)

type wire struct {
	config     llm.Config
	origin     string
	generation int
	service    sdk.MessageService
}

// New returns a wire. It does no I/O.
func New(c llm.Config) llm.Model {
	// Not NewClient, which looks for credentials and headers in the environment and on disk.
	options := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(strings.TrimRight(c.BaseURL, "/"), "/v1")),
		option.WithHTTPClient(wirekit.Client(c.Client)),
		option.WithMaxRetries(0),
		option.WithStreamIdleTimeout(0), // a call has one limit, on every wire
		option.WithoutOpenTelemetry(),
	}
	if c.APIKey != "" {
		options = append(options, option.WithAPIKey(c.APIKey))
	}
	return &wire{config: c, origin: "anthropic/" + c.Model, generation: generation(c.Model), service: sdk.NewMessageService(options...)}
}

// Complete implements [llm.Model].
func (w *wire) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return wirekit.Complete(ctx, req, func(ctx context.Context, a *wirekit.Assembly) error {
		params, aliases := w.params(req)
		asked, r := params.Messages, reply{Assembly: a, aliases: aliases}
		// A long run of searches pauses, and goes on when it is sent back as it is.
		for range 1 + maxPauses {
			if err := r.read(w.service.NewStreaming(ctx, params)); err != nil {
				return err
			}
			if a.Reason != string(sdk.StopReasonPauseTurn) {
				break
			}
			params.Messages = append(slices.Clip(asked), sdk.NewAssistantMessage(replayed(r.blocks)...))
		}
		if a.Reason == string(sdk.StopReasonPauseTurn) && a.Empty() {
			return &llm.Failure{Kind: llm.OverLimit, Detail: fmt.Sprintf("%s × %d", a.Reason, 1+maxPauses)}
		}
		if !r.signed {
			return nil
		}
		return a.Keep(w.origin, r.blocks)
	})
}

func (w *wire) params(req llm.Request) (p sdk.MessageNewParams, _ aliases) {
	history := wirekit.History(req.Messages, w.origin, wirekit.UniqueIDs())
	p = sdk.MessageNewParams{Model: w.config.Model, MaxTokens: cmp.Or(w.config.MaxOutputTokens, wirekit.ClaudeMaxTokens)}
	tools, aliases := toolParams(req.Tools, w.config.ToolsFor(req))
	if p.Tools = tools; len(tools) > 0 && req.ForbidTools {
		p.ToolChoice.OfNone = &sdk.ToolChoiceNoneParam{}
	}
	// Tools come before the system prompt, so its boundary covers both.
	if strings.TrimSpace(req.System) != "" {
		p.System = []sdk.TextBlockParam{{Text: req.System, CacheControl: boundary()}}
	}
	p.Messages = messages(history, boundaries(req, history))
	p.Thinking, p.OutputConfig.Effort = thinking(w.generation, req.Effort, p.MaxTokens, history)
	if req.Format != nil {
		// The typed field is a map, which would lose the order of the properties.
		p.OutputConfig.Format.SetExtraFields(map[string]any{"schema": req.Format.Schema})
	}
	return p, aliases
}
