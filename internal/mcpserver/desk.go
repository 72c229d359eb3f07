package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
	"goalpost/internal/tools/mcp"
)

const (
	// maxAsks also ends the chain of a gateway that lists itself in its own mcp.json.
	// A queue would make that chain wait for itself.
	maxAsks        = 4
	goalsPerMinute = 10
	// progressEvery is well within the minute after which the TypeScript SDK gives up.
	progressEvery = 10 * time.Second
)

// desk checks each call, and passes it to the backend.
type desk struct {
	Options
	backend Backend
	asks    *semaphore.Weighted
	goals   *rate.Limiter
}

func newDesk(backend Backend, options Options) *desk {
	return &desk{options, backend, semaphore.NewWeighted(maxAsks), rate.NewLimiter(rate.Every(time.Minute/goalsPerMinute), goalsPerMinute)}
}

func (d *desk) ask(ctx context.Context, request sdk.CallToolRequest, q Question) (*sdk.CallToolResult, error) {
	if err := cmp.Or(required("message", q.Message), label("agent", q.Agent), label("conversation", q.Conversation)); err != nil {
		return nil, err
	}
	if !d.asks.TryAcquire(1) {
		return nil, i18n.Error(i18n.MCPBusy, maxAsks)
	}
	defer d.asks.Release(1)
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		defer d.showProgress(ctx, meta.ProgressToken)()
	}
	answer, err := d.backend.Ask(ctx, callerOf(ctx, request), q)
	return sdk.NewToolResultText(d.Secrets.Hide(answer)), err
}

// showProgress tells the caller, now and then, that its ask is alive.
func (d *desk) showProgress(ctx context.Context, token sdk.ProgressToken) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var telling sync.WaitGroup
	telling.Go(func() {
		for n, wait := 0, time.Duration(0); backoff.Sleep(ctx, wait) == nil; n, wait = n+1, progressEvery {
			_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, string(sdk.MethodNotificationProgress), map[string]any{
				"progressToken": token, "progress": n, "message": d.Language.Text(i18n.MCPWorking),
			}) // the next may get through
		}
	})
	return func() {
		cancel()
		telling.Wait()
	}
}

func (d *desk) createGoal(ctx context.Context, request sdk.CallToolRequest, g Goal) (*sdk.CallToolResult, error) {
	caller := callerOf(ctx, request)
	switch err := cmp.Or(required("goal", g.Goal), label("agent", g.Agent)); {
	case err != nil:
		return nil, err
	case len(g.Criteria) == 0 || len(g.Criteria) > maxCriteria || slices.ContainsFunc(g.Criteria, func(c string) bool { return strings.TrimSpace(c) == "" }):
		return nil, i18n.Error(i18n.MCPArgCount, maxCriteria)
	case caller.Name == mcp.ClientName: // it does not wait, so maxAsks would not end that chain
		return nil, i18n.Error(i18n.MCPGoalLoop)
	}
	if err := required("goal + criteria", g.Goal+strings.Join(g.Criteria, "")); err != nil {
		return nil, err
	}
	if !d.goals.Allow() {
		return nil, i18n.Error(i18n.MCPGoalRate, goalsPerMinute)
	}
	id, err := d.backend.CreateGoal(ctx, caller, g)
	return structured(goalID{id}), err
}

type goalID struct {
	ID string `json:"id"`
}

func (d *desk) goalStatus(ctx context.Context, request sdk.CallToolRequest, g goalID) (*sdk.CallToolResult, error) {
	if err := cmp.Or(required("id", g.ID), label("id", g.ID)); err != nil {
		return nil, err
	}
	status, err := d.backend.GoalStatus(ctx, callerOf(ctx, request), g.ID)
	status.Waiting, status.Feedback, status.Result = d.Secrets.Hide(status.Waiting), d.Secrets.Hide(status.Feedback), d.Secrets.Hide(status.Result)
	status.Files = slices.Clone(status.Files)
	for i, name := range status.Files {
		status.Files[i] = d.Secrets.Hide(name)
	}
	return structured(status), err
}

// structured gives a value as structured content, and as text for clients that read only that.
func structured[T goalID | GoalStatus](value T) *sdk.CallToolResult {
	encoded, _ := json.Marshal(value) // strings and numbers always can be
	return sdk.NewToolResultStructured(value, string(encoded))
}
