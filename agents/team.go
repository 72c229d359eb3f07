package agents

import (
	"slices"
	"strconv"
	"strings"

	"goalpost/internal/llm"
)

// Team is how an agent stands to the others.
type Team struct {
	// Role is a label for people and for other agents, and Group one for people alone.
	// The agent is told neither: it would play up to the word.
	Role, Group string
	// Connections are those that it may hand work to.
	Connections []ID
	// ReviewsPlans makes its plans wait for a person.
	ReviewsPlans            bool
	HearsRoom               bool
	ReadsBoard, WritesBoard bool
}

// PlanTool hands work to several connections at once.
const PlanTool = "plan"

// AskTool names the tool that asks a connection, by its place in the list.
func (t Team) AskTool(connection int) string { return "ask_" + t.toolName(connection) }

// TransferTool names the one that transfers a request to it.
func (t Team) TransferTool(connection int) string { return "transfer_to_" + t.toolName(connection) }

// toolName is a number for an id that servers would refuse, or that reads as an MCP server's.
func (t Team) toolName(connection int) string {
	if id := string(t.Connections[connection]); llm.PlainName(id) && !strings.Contains("_"+id, "__") {
		return id
	}
	return "-" + strconv.Itoa(connection+1)
}

// Tools names those that its connections give it, with or without the ones that transfer.
func (t Team) Tools(transfers bool) (names []string) {
	for i := range t.Connections {
		if names = append(names, t.AskTool(i)); transfers {
			names = append(names, t.TransferTool(i))
		}
	}
	if len(t.Connections) > 1 {
		names = append(names, PlanTool)
	}
	return names
}

// Reach returns the agents whose files can be got at through some: those, their connections, and so on.
func (r *Roster) Reach(from ...ID) map[ID]bool {
	reached := map[ID]bool{}
	for from = slices.Clip(from); len(from) > 0; from = from[1:] {
		if agent := r.Get(from[0]); agent != nil && !reached[from[0]] {
			reached[from[0]], from = true, append(from, agent.Team.Connections...)
		}
	}
	return reached
}

// Cover returns guards that, if they hold one tool which reaches a connection, hold the others too.
func (t Team) Cover(guards Names) Names {
	for i := range t.Connections {
		if ways := []string{t.AskTool(i), t.TransferTool(i), PlanTool}; slices.ContainsFunc(ways[:2], guards.Has) {
			guards = append(slices.Clip(guards), slices.DeleteFunc(ways, guards.Has)...)
		}
	}
	return guards
}
