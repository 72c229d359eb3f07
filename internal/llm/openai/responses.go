package openai

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"
	"github.com/openai/openai-go/v4/packages/param"
	"github.com/openai/openai-go/v4/responses"
	"github.com/openai/openai-go/v4/shared"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// financeSteps must go with Perplexity's finance search, which is otherwise loaded and never run.
const financeSteps = 5

type responsesWire struct {
	dialect Dialect
	config  llm.Config
	origin  string
	service responses.ResponseService
	quirks  quirks
}

// New returns a wire that speaks the dialect. It does no I/O.
func (d Dialect) New(c llm.Config) llm.Model {
	if d.agentAPI && strings.HasPrefix(c.Model, "anthropic/") {
		c.MaxOutputTokens = cmp.Or(c.MaxOutputTokens, wirekit.ClaudeMaxTokens)
	}
	w := &responsesWire{dialect: d, config: c, origin: d.name + "/" + c.Model, service: responses.NewResponseService(options(c)...)}
	if strings.HasPrefix(c.Model, "gpt-4") { // which does not reason
		w.quirks.known.Store(uint32(noSummary | noEncryptedReasoning))
	}
	return w
}

// Complete implements [llm.Model].
func (w *responsesWire) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return wirekit.Complete(ctx, req, func(ctx context.Context, a *wirekit.Assembly) error {
		var res *http.Response
		quirks := w.quirks.load()
		stream := w.service.NewStreaming(ctx, w.params(req, quirks), option.WithResponseInto(&res))
		defer stream.Close()
		err := stream.Err()
		if err == nil {
			err = (&responsesReply{Assembly: a}).read(res, w.origin)
		}
		return w.quirks.learn(ctx, responsesCues, quirks, err)
	})
}

func (w *responsesWire) params(req llm.Request, quirks quirk) responses.ResponseNewParams {
	d, extra := w.dialect, map[string]any{}
	p := responses.ResponseNewParams{Model: w.config.Model}
	p.Input.OfInputItemList = w.input(req)
	p.Reasoning.Effort = shared.ReasoningEffort(cmp.Or(d.efforts[req.Effort], req.Effort))
	if !quirks.has(noSummary) {
		p.Reasoning.Summary = d.summary
	}
	if w.config.MaxOutputTokens > 0 {
		p.MaxOutputTokens = sdk.Int(w.config.MaxOutputTokens)
	}
	// The vendor is asked to keep nothing, so the reasoning has to travel with the request.
	if p.Store = sdk.Bool(false); !d.agentAPI && !quirks.has(noEncryptedReasoning) {
		p.Include = append(p.Include, responses.ResponseIncludableReasoningEncryptedContent)
	}
	if !req.ForbidTools || d.toolChoice {
		own := w.config.ToolsFor(req)
		if p.Tools = w.tools(req.Tools, own); len(p.Tools) > 0 && req.ForbidTools {
			p.ToolChoice.OfToolChoiceMode = param.NewOpt(responses.ToolChoiceOptionsNone)
		}
		if d.listsSources && slices.Contains(own, llm.WebSearch) {
			p.Include = append(p.Include, responses.ResponseIncludableWebSearchCallActionSources)
		}
		if slices.Contains(own, llm.FinanceSearch) {
			extra["max_steps"] = financeSteps
		}
	}
	if req.Format != nil && d.agentAPI {
		extra["response_format"] = responseFormat(req.Format)
	} else if req.Format != nil {
		p.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{Name: req.Format.Name, Strict: sdk.Bool(true)}
		p.Text.Format.OfJSONSchema.SetExtraFields(map[string]any{"schema": req.Format.Schema})
	}
	p.SetExtraFields(extra)
	return p
}

func (w *responsesWire) tools(functions []llm.ToolSpec, own []llm.ProviderTool) (out []responses.ToolUnionParam) {
	for _, tool := range functions {
		// Left unsaid, strict is on, and makes every parameter a required one.
		function := &responses.FunctionToolParam{Name: tool.Name, Description: sdk.String(tool.Description), Strict: sdk.Bool(false)}
		function.SetExtraFields(map[string]any{"parameters": wirekit.Schema(tool.Parameters)})
		out = append(out, responses.ToolUnionParam{OfFunction: function})
	}
	for _, tool := range own {
		out = append(out, param.Override[responses.ToolUnionParam](marshal(map[string]string{"type": w.dialect.tools[tool]})))
	}
	return out
}
