package permits

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/outbox"
	"goalpost/internal/digest"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/store"
)

// Gate is the [agents.Gate] of one run of a turn.
type Gate struct {
	Office
	Asker
	// Guards returns those that hold now.
	Guards func() agents.Guards
	Task   store.Task
	// Wanted reports, in a commit that would ask, whether the turn still is.
	Wanted func(*store.Tx) bool
	// Parked, if set, runs in the commit that parks the turn.
	Parked func(*store.Tx)

	awaiting sync.Mutex
	awaited  int
}

// Admit implements [agents.Gate]. Its error for a parked turn is from [store.Later].
func (g *Gate) Admit(step int, call llm.ToolCall, command string) error {
	q, reason, guards := question{Step: step, What: command}, tools.Reason(call), g.Guards()
	switch scoped, guarded := guards.Scoped.Has(call.Name), guards.EachCall.Has(call.Name); {
	case call.Name == requestTool:
		asked := readRequest(call.Arguments)
		q.What, q.TTL = asked.Tool, guards.GrantTTL
		return g.park(func(tx *store.Tx) error {
			if granted(tx, g.Goal, q.What) {
				return nil
			}
			return g.ask(tx, q, text.Clip(text.Printable(asked.Reason), 300), grant)
		})
	case scoped || guarded || command != "":
		return g.park(func(tx *store.Tx) error {
			switch {
			case scoped && g.Goal == "":
				return i18n.Error(i18n.PermitGoalsOnly, call.Name)
			case scoped && !granted(tx, g.Goal, call.Name):
				return i18n.Error(i18n.PermitNeedsGrant, call.Name)
			case guarded:
				if command == "" {
					q.What, q.Call = describe(call), digest.Of([]byte(agents.Canonical(call))).SHA256
				}
				if q.What == "" {
					return i18n.Error(i18n.PermitTooWide)
				}
				return g.ask(tx, q, reason, once)
			case command != "":
				return g.ask(tx, q, reason, once, always)
			}
			return nil
		})
	}
	return nil
}

// waiting is what ask returns while there is no answer.
type waiting struct{ until time.Time }

func (waiting) Error() string { return "waiting for an owner" }

// decide fails closed: if the store cannot be read, so does the turn.
func (g *Gate) decide(check func(*store.Tx) error) (verdict error) {
	if err := g.Task.Update(func(tx *store.Tx) {
		if verdict = check(tx); !g.Wanted(tx) {
			tx.Fail(store.ErrUnwanted)
		}
	}); err != nil {
		return err
	}
	return verdict
}

func (g *Gate) park(check func(*store.Tx) error) error {
	verdict := g.decide(func(tx *store.Tx) error {
		verdict := check(tx)
		if errors.As(verdict, new(waiting)) && g.Parked != nil {
			g.Parked(tx)
		}
		return verdict
	})
	if w, waits := errors.AsType[waiting](verdict); waits {
		return store.Later(w.until)
	}
	return verdict
}

// Await implements [agents.Gate]. An outside agent's question lives only as long as its
// process, so that turn is not parked.
func (g *Gate) Await(ctx context.Context, what string) (bool, error) {
	g.awaiting.Lock()
	defer g.awaiting.Unlock()
	g.awaited--
	answered, stop := store.Watch(g.Store, petitions.Key(g.Journal))
	defer stop()
	for {
		verdict := g.decide(func(tx *store.Tx) error { return g.ask(tx, question{Step: g.awaited, What: what}, "", once, always) })
		w, waits := errors.AsType[waiting](verdict)
		if i18n.Explained(verdict) {
			return false, nil
		} else if !waits {
			return verdict == nil, verdict
		}
		select {
		case <-answered:
		case <-time.After(time.Until(w.until)):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

// ask returns the answer to a question, and puts it if that has not been done.
func (g *Gate) ask(tx *store.Tx, q question, reason string, yes ...approvals.Choice) error {
	if Allowed(tx, Rule{Agent: g.Agent, What: q.What}) && slices.Contains(yes, always) {
		return nil
	}
	p, found := petitions.Get(tx, g.Journal)
	switch {
	case slices.Contains(p.Denied, q.subject()):
		return i18n.Error(i18n.PermitDenied)
	case found && p.Answer == "" && !tx.Now().Before(p.Expires): // nobody is there, so the turn asks no more
		return i18n.Error(i18n.PermitUnanswered)
	case p.question == q && p.Answer == "":
		return waiting{p.Expires}
	case p.question == q && p.Answer != grant: // a grant may have run out since
		return nil
	}
	g.Desk.Withdraw(tx, p.Approval, channels.Say(g.Language, i18n.PermitWithdrawn))
	request := approvals.Request{Kind: Kind, Subject: string(g.Journal), Expires: tx.Now().Add(patience), Text: g.card(q, reason), Cards: g.Audience(tx, g.For, g.Where)}
	if request.Cards == nil {
		return i18n.Error(i18n.PermitNoOwner)
	}
	for _, choice := range append(yes, deny) {
		label := map[approvals.Choice]i18n.Phrase{once: i18n.ButtonAllowOnce, always: i18n.ButtonAlwaysAllow, grant: i18n.ButtonGrant, deny: i18n.ButtonDeny}[choice]
		request.Options = append(request.Options, approvals.Option{Choice: choice, Label: g.Language.Text(label)})
	}
	if !slices.ContainsFunc(request.Cards, g.Where.Same) {
		outbox.Say(tx, g.Where, channels.Say(g.Language, i18n.PermitAskedOwners, text.Clip(q.What, 100)))
	}
	petitions.Put(tx, g.Journal, petition{Asker: g.Asker, question: q, Approval: g.Desk.Open(tx, request).ID, Expires: request.Expires, Denied: p.Denied})
	return waiting{request.Expires}
}
