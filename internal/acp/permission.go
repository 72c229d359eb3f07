package acp

import (
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/i18n"
	"goalpost/internal/safely"
)

// handler answers the agent's requests for as long as turn lasts. Of those, only
// permission is offered.
func (t *turn) handler(turn context.Context) sdk.MethodHandler {
	return func(wanted context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
		if method != sdk.ClientMethodSessionRequestPermission {
			return nil, sdk.NewMethodNotFound(method)
		}
		var request sdk.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			t.record.misread()
			return nil, sdk.NewInvalidParams(err.Error())
		}
		ctx, cancel := context.WithCancel(turn)
		defer cancel()
		defer context.AfterFunc(wanted, cancel)() // the agent may take its request back
		return sdk.RequestPermissionResponse{Outcome: t.permit(ctx, request)}, nil
	}
}

// permit puts one request at a time to a person. It never picks an "always" option,
// which the agent would remember where no owner can see or revoke it.
func (t *turn) permit(ctx context.Context, request sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	t.asking.Lock()
	defer t.asking.Unlock()
	cancelled := sdk.NewRequestPermissionOutcomeCancelled()
	if ctx.Err() != nil {
		return cancelled
	}
	choose := func(kind sdk.PermissionOptionKind) (sdk.RequestPermissionOutcome, bool) {
		i := slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == kind })
		if i < 0 || ctx.Err() != nil {
			return cancelled, false
		}
		return sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId), true
	}
	what, settle := t.record.petition(request.ToolCall)
	refusal := t.Language.Text(i18n.ACPNoAllowOnce)
	allow, offered := choose(sdk.PermissionOptionKindAllowOnce)
	if offered {
		refusal = t.ask(ctx, what)
	}
	if settle(refusal); refusal == "" {
		return allow
	}
	reject, _ := choose(sdk.PermissionOptionKindRejectOnce)
	return reject
}

// ask returns why something is not permitted, or "" if it is.
func (t *turn) ask(ctx context.Context, what string) (refusal string) {
	defer t.clock.stop()()
	var allowed bool
	err := safely.Do(func() (err error) {
		allowed, err = t.job.Permit(ctx, what)
		return err
	})
	switch {
	case ctx.Err() != nil || err == nil && !allowed:
		return t.Language.Text(i18n.ACPDenied)
	case err != nil:
		return t.Language.Text(i18n.ACPNotAsked, t.Secrets.Cause(t.Language.Explain(err)))
	}
	return ""
}
