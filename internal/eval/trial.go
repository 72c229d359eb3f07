package eval

import (
	"maps"

	"goalpost/agents"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/teams"
	"goalpost/goal"
	"goalpost/internal/child"
)

// Seat is a model, by its name under [models], in a role.
type Seat struct {
	Role  teams.Role `json:"role,omitempty"`
	Model string     `json:"model,omitempty"`
}

// Trial is one run of a case. With no Seat, everybody plays the part that the config gives.
type Trial struct {
	Case Case
	Seat Seat
}

// AsConfigured returns a trial of each case.
func AsConfigured(cases []Case) (trials []Trial) {
	for _, c := range cases {
		trials = append(trials, Trial{Case: c})
	}
	return trials
}

// cast returns the agent and the settings of a trial.
func (b Bench) cast(t Trial) (agents.Agent, goals.Settings) {
	agent, s := b.Agent, b.Goals
	agent.Team, agent.Remote, agent.Remembers, agent.SendsFiles = agents.Team{}, nil, false, false
	// An observer's goal ends when it is stuck, where any other would pay for a preview and wait.
	s.Enabled, s.Autonomy = true, map[agents.ID]goal.Autonomy{b.AgentID: goal.Observer}
	if t.Seat != (Seat{}) {
		s.Judge.Fallback, s.Planner, s.Teams = nil, false, nil
	}
	if t.Case.Kind() == JudgeCase {
		s.RoundCap, s.SimpleRounds, s.Planner, s.Teams = 1, 1, false, nil
	}
	switch model := s.Models[t.Seat.Model]; t.Seat.Role {
	case teams.Executor:
		agent.Model, agent.ModelID, agent.ContextTokens, agent.Carries = model.Model, model.ID, model.ContextTokens, model.Carries
	case teams.Verifier:
		s.Judge.Model, s.JudgeModelID, s.Judge.External = model.Model, model.ID, child.Command{}
	case teams.Planner:
		s.Teams = map[agents.ID]teams.Wish{b.AgentID: ledBy(b.Goals.Teams[b.AgentID], t.Seat.Model)}
	default:
	}
	return agent, s
}

// ledBy returns a team that always forms, with the model as its planner.
func ledBy(team teams.Wish, model string) teams.Wish {
	roles := map[teams.Role]teams.Member{}
	maps.Copy(roles, team.Roles)
	roles[teams.Planner] = teams.Member{Model: model, Effort: roles[teams.Planner].Effort}
	return teams.Wish{Gate: teams.AlwaysTeam, Roles: roles, Own: team.Own}
}

// Teammates returns the names of the models that a team may call on in a trial.
func (b Bench) Teammates(t Trial) (models []string) {
	_, s := b.cast(t)
	if team, _ := s.TeamOf(b.AgentID); team != nil && team.Gate != teams.AlwaysSolo {
		for _, member := range team.Members {
			models = append(models, member.Model)
		}
	}
	return models
}
