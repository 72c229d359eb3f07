package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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

// option counts how often in a row the server has refused a request with it, and taken that
// without. Once may be chance, and must not cost every later request the option.
type option struct{ refusals atomic.Int32 }

func (o *option) unknown() bool { return o.refusals.Load() >= 3 }

func (o *option) note(offered, refused bool) {
	if refused {
		o.refusals.Add(1)
	} else if offered {
		o.refusals.Store(0)
	}
}

// Complete implements [Model]. Its error is a [*Failure], the meter's or the context's.
// The reply has the usage of all tries, beside an error too.
func (r *Reliable) Complete(ctx context.Context, req Request) (Reply, error) {
	if req.Draft == nil {
		req.Draft = new(Draft) // which tells how far a failed call got
	}
	var total Usage
	reply, err := r.negotiate(ctx, req, &total)
	if err != nil {
		return Reply{Usage: total}, err
	}
	reply.Usage = total
	if req.Format != nil {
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

// omission is what a request can do without.
type omission struct{ native, effort, format bool }

func (o omission) from(req Request) Request {
	if o.format {
		req.Format = nil
	}
	if o.effort {
		req.Effort = ""
	}
	if o.native {
		req.Messages = slices.Clone(req.Messages)
		for i := range req.Messages {
			req.Messages[i].Native = nil
		}
	}
	return req
}

func (o omission) appliesTo(req Request) bool {
	return (!o.format || req.Format != nil) && (!o.effort || req.Effort != "") &&
		(!o.native || slices.ContainsFunc(req.Messages, func(m Message) bool { return m.Native != nil }))
}

// negotiate does without what a server objects to: an option that it does not know,
// or reasoning that it signed for a prompt which has since been shortened. Each words
// that in its own way, so only a try without tells.
func (r *Reliable) negotiate(ctx context.Context, req Request, total *Usage) (Reply, error) {
	call := func(req Request) (Reply, error) {
		return retry(ctx, func() (Reply, error) { return r.try(ctx, req, total) })
	}
	req = omission{effort: r.effort.unknown(), format: r.format.unknown()}.from(req)
	answered := func(without omission) {
		r.effort.note(req.Effort != "", without.effort)
		r.format.note(req.Format != nil, without.format)
	}
	reply, refusal := call(req)
	if refusal == nil {
		answered(omission{})
	}
	for _, omit := range []omission{{native: true}, {effort: true}, {format: true}, {effort: true, format: true}} {
		if !objects(refusal) || !omit.appliesTo(req) {
			continue
		}
		reply, err := call(omit.from(req))
		if err == nil {
			answered(omit)
			zerolog.Ctx(ctx).Warn().Bool("structured_output", omit.format).Bool("effort", omit.effort).Bool("earlier_reasoning", omit.native).
				Msg("the model server refuses an option; doing without it")
		}
		if !objects(err) {
			return reply, err
		}
	}
	return reply, refusal
}

func objects(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Kind == Refused
}

func (r *Reliable) visibleSoFar(raw string) string {
	if r.unopened.Load() && !closingTag().MatchString(raw) {
		return ""
	}
	return r.Secrets.Hide(withoutReasoning(raw))
}
