package llm

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"goalpost/internal/backoff"
	"goalpost/internal/secret"
)

const (
	// With six tries, a server that fails one call in ten loses one in a million.
	maxTries = 6
	// A longer wait is reported at once: a person would take it for a hang.
	maxServerWait = time.Minute
)

var retryPolicy = backoff.Policy{First: 200 * time.Millisecond, Max: 5 * time.Second}

// Reliable wraps a wire. It is the one place where model calls are retried, and
// it keeps reasoning and secrets out of whatever the wire returns.
type Reliable struct {
	Wire    Model
	Secrets secret.Set
}

// Complete implements [Model]. Its error is a [*Failure], or the context's.
func (r Reliable) Complete(ctx context.Context, req Request) (Reply, error) {
	for try := 1; ; try++ {
		reply, err := r.Wire.Complete(ctx, req)
		if err == nil {
			visible := withoutReasoning
			if req.Format != nil {
				visible = withoutLeadingReasoning
			}
			reply.Text = r.Secrets.Hide(visible(reply.Text))
			for i := range reply.Calls {
				reply.Calls[i].Arguments = r.Secrets.Hide(reply.Calls[i].Arguments)
			}
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		failure, classified := errors.AsType[*Failure](err)
		if !classified {
			failure = &Failure{Kind: Unavailable, Detail: err.Error()}
		}
		failure.Detail = r.Secrets.Cause(failure.Detail)
		// The detail stays out of the log, because servers quote prompts in it.
		zerolog.Ctx(ctx).Warn().Str("kind", string(failure.Kind)).Int("try", try).Msg("model call failed")
		if !failure.Temporary() || try == maxTries || failure.RetryAfter > maxServerWait {
			return Reply{}, failure
		}
		if err := backoff.Sleep(ctx, retryPolicy.After(try, failure.RetryAfter)); err != nil {
			return Reply{}, err
		}
	}
}
