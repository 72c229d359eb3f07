package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"

	"github.com/rs/zerolog"

	"goalpost/internal/secret"
)

// Reliable wraps a wire. It is the one place where model calls are retried and
// metered, and it keeps reasoning and secrets out of whatever the wire returns.
type Reliable struct {
	Wire    Model
	Secrets secret.Set
	// Name is the model's name under [models].
	Name  string
	Price Price

	// unopened is set once a reply has closed a think block that it never opened.
	// This model's drafts then start as reasoning, with nothing to show it.
	unopened       atomic.Bool
	format, effort option
}

// Complete implements [Model]. Its error is a [*Failure], the meter's or the context's.
// The reply has the usage of all tries, beside an error too.
func (r *Reliable) Complete(ctx context.Context, req Request) (Reply, error) {
	if req.Draft == nil {
		req.Draft = new(Draft) // which tells how far a failed call got
	}
	var total Usage
	structured := req.Format != nil // even where the server turns out not to take a format
	reply, err := r.negotiate(ctx, &req, &total)
	if err != nil {
		return Reply{Usage: total}, err
	}
	reply.Usage = total
	if structured {
		reply.Text = withoutLeadingReasoning(reply.Text)
	} else {
		if unopenedEnd(reply.Text) > 0 {
			r.unopened.Store(true)
		}
		reply.Text = withoutReasoning(reply.Text)
	}
	// A signed block cannot be masked, so it goes whole. Every wire can do without.
	if masked := r.mask(&reply); reply.Native != nil && (masked || r.holdsSecret(reply.Native)) {
		zerolog.Ctx(ctx).Warn().Msg("a model's reply holds a secret; its reasoning is not kept")
		reply.Native = nil
	}
	return reply, nil
}

// holdsSecret looks at the decoded text, since JSON may have escaped part of a secret.
func (r *Reliable) holdsSecret(native *Native) bool {
	var decoded any
	return json.Unmarshal(native.Data, &decoded) != nil || r.Secrets.In(fmt.Append(nil, decoded))
}

// mask hides the secrets in a reply, and reports whether there were any.
func (r *Reliable) mask(reply *Reply) (masked bool) {
	hide := func(s *string) {
		hidden := r.Secrets.Hide(*s)
		*s, masked = hidden, masked || hidden != *s
	}
	hide(&reply.Text)
	hide(&reply.Thinking)
	for i, call := range reply.Calls {
		if hide(&reply.Calls[i].Arguments); reply.Calls[i] != call {
			reply.Calls[i].Flaw = Masked
		}
	}
	if g := reply.Grounding; g != nil {
		for i := range g.Queries {
			hide(&g.Queries[i])
		}
		for i := range g.Sources {
			hide(&g.Sources[i].URL)
			hide(&g.Sources[i].Title)
		}
	}
	return masked
}

func (r *Reliable) visibleSoFar(raw string) string {
	if r.unopened.Load() && !closingTag().MatchString(raw) {
		return ""
	}
	return r.Secrets.Hide(withoutReasoning(raw))
}
