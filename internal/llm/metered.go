package llm

import (
	"cmp"
	"context"
	"errors"
)

// try makes one call, inside a reservation, and adds what it used to the total.
func (r *Reliable) try(ctx context.Context, req *Request, total *Usage) (Reply, error) {
	var used Usage
	if req.Meter != nil {
		settle, err := req.Meter.Reserve(ctx, r.Name, r.Price.Charge(Estimate(*req)))
		if err != nil {
			return Reply{}, err
		}
		defer func() { settle(used) }()
	}
	req.Draft.restart(r.visibleSoFar)
	reply, err := r.Wire.Complete(ctx, *req)
	err = classified(ctx, r.Secrets, err)
	used = r.Price.Charge(billed(req, &reply, err))
	*total = total.Plus(used)
	return reply, err
}

// billed is what the server reported, with an estimate for what it did and did not report.
func billed(req *Request, reply *Reply, err error) Usage {
	used := reply.Usage
	switch arrived, begun := req.Draft.arrived(); {
	case err == nil && used.Total() == 0:
		used.Output = tokens(reply.Text) + tokens(reply.Thinking) + callTokens(reply.Calls)
	case begun && cutOff(err):
		// Reasoning and calls are not in the draft, so it is only a floor.
		used.Output = cmp.Or(used.Output, max(tokens(arrived), usualOutput))
	case errors.Is(err, context.Canceled): // the server may have been reading the prompt, or thinking
	case err != nil:
		return used
	}
	if used.Input == 0 {
		used.Input = Estimate(*req).Input
	}
	return used
}

// cutOff tells a call that broke off from one that the server turned down.
func cutOff(err error) bool {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Kind == Unavailable || failure.Kind == OverLimit || failure.Kind == NoAnswer
	}
	return err != nil
}
