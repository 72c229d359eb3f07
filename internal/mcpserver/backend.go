package mcpserver

import "context"

// Backend does what callers ask. Arguments have been checked for presence and size.
// An error goes to the caller, explained in the gateway's language.
type Backend interface {
	// Ask waits for an agent's answer. ctx ends if the caller cancels or goes away.
	Ask(ctx context.Context, caller Caller, question Question) (answer string, _ error)
	CreateGoal(ctx context.Context, caller Caller, goal Goal) (id string, _ error)
	GoalStatus(ctx context.Context, caller Caller, id string) (GoalStatus, error)
}

// Caller is a client that holds the token.
type Caller struct {
	// Name is what it calls itself, which nothing checks: one printable
	// line of 1 to 64 characters.
	Name string
}

// Question is the arguments of ask_agent. Agent and Conversation may be empty.
type Question struct {
	Message      string `json:"message"`
	Agent        string `json:"agent"`
	Conversation string `json:"conversation"`
}

// Goal is the arguments of create_goal. Agent may be empty.
type Goal struct {
	Goal     string   `json:"goal"`
	Criteria []string `json:"criteria"`
	Agent    string   `json:"agent"`
}

// GoalStatus is the result of goal_status.
type GoalStatus struct {
	ID       string `json:"id"`
	State    string `json:"state"`
	Round    int    `json:"round"`
	RoundCap int    `json:"round_cap"`
	// Waiting says why the goal waits, if it does.
	Waiting string `json:"waiting,omitempty"`
	// Feedback is the judge's last.
	Feedback string   `json:"feedback,omitempty"`
	Result   string   `json:"result,omitempty"`
	Files    []string `json:"files,omitempty"`
}
