package llm

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/rs/zerolog"
)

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

// omission is what a request can do without.
type omission struct{ native, effort, format bool }

func (o omission) strip(req *Request) {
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
}

func (o omission) appliesTo(req Request) bool {
	return (!o.format || req.Format != nil) && (!o.effort || req.Effort != "") &&
		(!o.native || slices.ContainsFunc(req.Messages, func(m Message) bool { return m.Native != nil }))
}

// negotiate takes out of req the options that the server is known to refuse.
func (r *Reliable) negotiate(ctx context.Context, req *Request, total *Usage) (Reply, error) {
	omission{effort: r.effort.unknown(), format: r.format.unknown()}.strip(req)
	reply, err := r.persist(ctx, req, total)
	if objects(err) {
		return r.concede(ctx, *req, total, err)
	} else if err == nil {
		r.answered(req, omission{})
	}
	return reply, err
}

// concede does without what a server objects to: an option that it does not know,
// or reasoning that it signed for a prompt which has since been shortened. Each words
// that in its own way, so only a try without tells.
func (r *Reliable) concede(ctx context.Context, req Request, total *Usage, refusal error) (Reply, error) {
	for _, omit := range []omission{{native: true}, {effort: true}, {format: true}, {effort: true, format: true}} {
		if !omit.appliesTo(req) {
			continue
		}
		less := req
		omit.strip(&less)
		reply, err := r.persist(ctx, &less, total)
		if err == nil {
			r.answered(&req, omit)
			zerolog.Ctx(ctx).Warn().Bool("structured_output", omit.format).Bool("effort", omit.effort).Bool("earlier_reasoning", omit.native).
				Msg("the model server refuses an option; doing without it")
		}
		if !objects(err) {
			return reply, err
		}
	}
	return Reply{}, refusal
}

func (r *Reliable) persist(ctx context.Context, req *Request, total *Usage) (Reply, error) {
	return retry(ctx, func() (Reply, error) { return r.try(ctx, req, total) })
}

func (r *Reliable) answered(req *Request, without omission) {
	r.effort.note(req.Effort != "", without.effort)
	r.format.note(req.Format != nil, without.format)
}

func objects(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Kind == Refused
}
