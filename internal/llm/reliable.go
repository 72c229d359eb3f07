package llm

import (
	"context"
	"errors"
	"sync/atomic"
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

	// unopened is set once a reply has closed a think block that it never opened.
	// This model's drafts then start as reasoning, with nothing to show it.
	unopened atomic.Bool
	// These are set once the server has refused a request with one, and taken it without.
	noFormat, noEffort atomic.Bool
}

// Complete implements [Model]. Its error is a [*Failure], or the context's.
func (r *Reliable) Complete(ctx context.Context, req Request) (Reply, error) {
	reply, err := r.negotiate(ctx, req)
	if err != nil {
		return Reply{}, err
	}
	if req.Format != nil {
		reply.Text = withoutLeadingReasoning(reply.Text)
	} else {
		if unopenedEnd(reply.Text) > 0 {
			r.unopened.Store(true)
		}
		reply.Text = withoutReasoning(reply.Text)
	}
	reply.Text = r.Secrets.Hide(reply.Text)
	for i := range reply.Calls {
		reply.Calls[i].Arguments = r.Secrets.Hide(reply.Calls[i].Arguments)
	}
	return reply, nil
}

// negotiate does without the options that a server does not know. Each words that
// in its own way, so only a try without them tells.
func (r *Reliable) negotiate(ctx context.Context, req Request) (Reply, error) {
	call := func(noFormat, noEffort bool) (Reply, error) {
		req := req
		if noFormat {
			req.Format = nil
		}
		if noEffort {
			req.Effort = ""
		}
		return retry(ctx, r.Secrets, func() (Reply, error) {
			req.Draft.restart(r.visibleSoFar)
			return r.Wire.Complete(ctx, req)
		})
	}
	noFormat, noEffort := r.noFormat.Load(), r.noEffort.Load()
	reply, refusal := call(noFormat, noEffort)
	hasFormat, hasEffort := req.Format != nil && !noFormat, req.Effort != "" && !noEffort
	for _, drop := range []struct{ format, effort bool }{{false, true}, {true, false}, {true, true}} {
		if !IsRefusal(refusal) || drop.format && !hasFormat || drop.effort && !hasEffort {
			continue
		}
		reply, err := call(noFormat || drop.format, noEffort || drop.effort)
		if err == nil {
			r.noFormat.Store(noFormat || drop.format)
			r.noEffort.Store(noEffort || drop.effort)
			zerolog.Ctx(ctx).Warn().Bool("structured_output", drop.format).Bool("effort", drop.effort).Msg("the model server refuses an option; doing without it")
		}
		if !IsRefusal(err) {
			return reply, err
		}
	}
	return reply, refusal
}

func (r *Reliable) visibleSoFar(raw string) string {
	if r.unopened.Load() && !closingTag.MatchString(raw) {
		return ""
	}
	return r.Secrets.Hide(withoutReasoning(raw))
}

// ReliableTranscriber is [Reliable] for a [Transcriber].
type ReliableTranscriber struct {
	Wire    Transcriber
	Secrets secret.Set
}

// Transcribe implements [Transcriber].
func (r ReliableTranscriber) Transcribe(ctx context.Context, audio Media) (string, error) {
	words, err := retry(ctx, r.Secrets, func() (string, error) { return r.Wire.Transcribe(ctx, audio) })
	return r.Secrets.Hide(words), err
}

func retry[T any](ctx context.Context, secrets secret.Set, call func() (T, error)) (none T, _ error) {
	for try := 1; ; try++ {
		result, err := call()
		if err == nil {
			return result, nil
		}
		if ctx.Err() != nil {
			return none, ctx.Err()
		}
		failure, classified := errors.AsType[*Failure](err)
		if !classified {
			failure = &Failure{Kind: Unavailable, Detail: err.Error()}
		}
		failure.Detail = secrets.Cause(failure.Detail)
		// The detail stays out of the log, because servers quote prompts in it.
		zerolog.Ctx(ctx).Warn().Str("kind", string(failure.Kind)).Int("try", try).Msg("model call failed")
		if !failure.Temporary() || try == maxTries || failure.RetryAfter > maxServerWait {
			return none, failure
		}
		if err := backoff.Sleep(ctx, retryPolicy.After(try, failure.RetryAfter)); err != nil {
			return none, err
		}
	}
}
