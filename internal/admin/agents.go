package admin

import (
	"net/url"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/blackboard"
	"goalpost/dispatch/command"
	"goalpost/dispatch/presence"
	"goalpost/dispatch/schedules"
	"goalpost/dispatch/spend"
	"goalpost/internal/llm"
)

// Server is an MCP server's condition.
type Server struct {
	Name string
	// State is in the gateway's language, and Down is set if it should work and does not.
	State, Cause string
	Down         bool
	Tools        []string
	LeftOut      []string
}

const maxSchedules, maxNotes = 50, 200

type agentsPage struct {
	Agents    []employee
	Map       agentMap
	Servers   []Server
	Schedules []schedules.Listing
	// MoreSchedules is where the next page of them begins.
	MoreSchedules schedules.ID
	Notes         []blackboard.Note
	MoreNotes     bool
	Roles         []string
}

type employee struct {
	*agents.Agent
	ID      agents.ID
	Stopped bool
	Today   llm.Usage
}

func (h *Handler) agents(v *visit) any {
	p := agentsPage{
		Servers: h.Home.Servers(), Roles: h.Home.Roles(), Notes: blackboard.All(v.tx, maxNotes+1),
		Schedules: h.Inbox.Schedules.All(v.tx, schedules.ID(v.query("schedules")), maxSchedules+1),
	}
	if len(p.Schedules) > maxSchedules {
		p.Schedules, p.MoreSchedules = p.Schedules[:maxSchedules], p.Schedules[maxSchedules].ID
	}
	if p.MoreNotes = len(p.Notes) > maxNotes; p.MoreNotes {
		p.Notes = p.Notes[:maxNotes]
	}
	today := map[agents.ID]llm.Usage{}
	for _, e := range spend.Since(v.tx, spend.DayOf(v.tx.Now())) {
		today[e.Agent] = e.Models.Sum()
	}
	for _, id := range h.Inbox.Router.Agents.IDs() {
		p.Agents = append(p.Agents, employee{h.Inbox.Router.Agents.Get(id), id, presence.Stopped(v.tx, id), today[id]})
	}
	p.Map = drawMap(p.Agents)
	return p
}

func (h *Handler) switchAgent(f form) (outcome, error) {
	kind := map[bool]command.Kind{true: command.AgentStart, false: command.AgentStop}[f.field("to") == "start"]
	return h.command(f, command.Command{Kind: kind, Text: f.PathValue("agent")})
}

func (h *Handler) directSchedule(f form) (outcome, error) {
	switch verb := command.Verb(f.field("verb")); verb {
	case command.Run, command.Pause, command.Resume, command.Delete:
		return h.command(f, command.Command{Kind: command.Schedules, Schedule: command.Schedule{Verb: verb, Name: f.field("schedule")}})
	default:
		return refusal(h.word("notSent")), nil
	}
}

func (h *Handler) hire(f form) (outcome, error) {
	warning, err := h.Home.Hire(f.Context(), f.field("name"), f.field("role"))
	if err != nil {
		return h.refuse(err), nil
	}
	return outcome{Notice: warning, Next: "/agents/" + url.PathEscape(strings.ToLower(f.field("name")))}, nil
}
