package admin

import (
	"bytes"
	"net/http"
	"path"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/channels/transport"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/inbox"
	"goalpost/goal"
	"goalpost/store"
)

// The board shows so many goals in each column, and a column by itself so many.
const onBoard, inColumn = 20, 100

type column struct {
	State goal.State
	Goals []goals.Summary
	// Count is 0 for the goals that have ended, which are not counted.
	Count int
	More  goals.Cursor
}

func (h *Handler) goals(v *visit) any {
	states, limit := goals.Columns, onBoard
	if only := goal.State(v.query("state")); slices.Contains(states, only) {
		states, limit = []goal.State{only}, inColumn
	}
	columns := make([]column, len(states))
	for i, state := range states {
		c := &columns[i]
		c.Goals, c.More = h.Inbox.Goals.Column(v.tx, state, goals.Cursor(v.query("from")), limit)
		if c.State = state; !state.Final() {
			c.Count = goals.Count(v.tx, state, maxCounted)
		}
	}
	return columns
}

type newGoalPage struct {
	Agents  []agents.ID
	Default agents.ID
}

func (h *Handler) newGoal(v *visit) any {
	return newGoalPage{h.Inbox.Router.Agents.IDs(), h.Inbox.Router.Pick(v.tx, address)}
}

func (h *Handler) createGoal(f form) (outcome, error) {
	order := inbox.Form{Event: h.Chat.event(f.id), Command: command.Contract(f.field("objective"), f.field("criteria")), Agent: agents.ID(f.field("agent"))}
	switch _, err := h.Inbox.Router.Agents.Find(order.Agent); {
	case err != nil:
		return h.refuse(err), nil
	case f.field("objective") == "":
		return refusal(h.word("empty")), nil
	case f.field("mode") == "ask":
		return h.ask(f, order.Agent)
	case order.Command.Kind != command.GoalCreate:
		return refusal(channels.Say(h.Chat.Language, order.Command.Problem).PlainText()), nil
	}
	order.Where, order.Command.PlanFirst = goals.NoChat, f.field("mode") == "plan"
	return h.submit(f, order)
}

// ask puts a question to an agent in the chat.
func (h *Handler) ask(f form, agent agents.ID) (outcome, error) {
	current, err := h.chatAgent(f.Context())
	if err == nil && current != agent {
		err = h.Chat.Submit(f.Context(), h.Inbox, f.id+"-agent", "/agent "+string(agent))
	}
	if err != nil {
		return outcome{}, err
	}
	f.PostForm.Set("text", f.field("objective"))
	sent, err := h.send(f, nil)
	if sent.Notice == "" {
		sent.Next = "/"
	}
	return sent, err
}

// maxCalls are shown, of the latest rounds.
const maxCalls = 300

type goalPage struct {
	goals.Detail
	Cards []card
	// Unshown counts each round's other calls.
	Unshown []int
}

func goalOf(r *http.Request) goal.ID { return goal.ID(strings.ToLower(r.PathValue("goal"))) }

func (h *Handler) goal(v *visit) any {
	detail, found := h.Inbox.Goals.Detail(v.tx, goalOf(v.Request))
	if !found {
		return h.notFound(v)
	}
	p, room := goalPage{Detail: detail}, maxCalls
	for i, round := range detail.Rounds {
		shown := min(room, len(round.Calls))
		p.Rounds[i].Calls, p.Unshown, room = round.Calls[:shown], append(p.Unshown, len(round.Calls)-shown), room-shown
	}
	if question, open := approvals.Find(v.tx, detail.Question); open {
		p.Cards = append(p.Cards, card{Request: question})
	}
	return p
}

func (h *Handler) deliverable(w http.ResponseWriter, r *http.Request) error {
	name := r.URL.Query().Get("path")
	var content []byte
	var gone error
	if err := store.View(r.Context(), h.Chat.Store, func(tx *store.Tx) { content, gone = h.Inbox.Goals.Deliverable(tx, goalOf(r), name) }); err != nil {
		return err
	}
	if gone != nil {
		http.Error(w, h.Chat.Language.Explain(gone), http.StatusNotFound)
	} else {
		transport.ServeContent(w, r, path.Base(name), bytes.NewReader(content))
	}
	return nil
}

func (h *Handler) steer(f form) (outcome, error) {
	return h.command(f, command.Command{Kind: command.GoalSteer, Goal: goalOf(f.Request), Text: f.field("text")})
}
