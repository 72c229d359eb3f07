package mcp

// State is how a server's connection stands.
type State string

// The states.
const (
	Disabled   State = "disabled"
	Connecting State = "connecting"
	Connected  State = "connected"
	// Failed is tried again after a wait.
	Failed State = "failed"
)

// Status is one server's line in a report.
type Status struct {
	// Agent is empty for a shared server.
	Agent  string `json:"agent,omitempty"`
	Server string `json:"server"`
	State  State  `json:"state"`
	// Tools are the names that models see.
	Tools []string `json:"tools,omitempty"`
	// Cause says why it is not connected, and LeftOut which tools are not offered.
	Cause   string   `json:"cause,omitempty"`
	LeftOut []string `json:"left_out,omitempty"`
}

// Status lists the shared servers, then each agent's.
func (h *Hub) Status() []Status {
	r := h.roster()
	var all []Status
	for _, c := range r.sorted() {
		now := c.now.Load()
		status := Status{Agent: c.agent, Server: c.server, State: now.state}
		if now.cause != nil {
			status.Cause = r.Language.Explain(now.cause)
		}
		for _, tool := range now.tools {
			status.Tools = append(status.Tools, tool.Spec.Name)
		}
		for _, why := range now.leftOut {
			status.LeftOut = append(status.LeftOut, r.Language.Explain(why))
		}
		all = append(all, status)
	}
	return all
}
