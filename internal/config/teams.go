package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/agents/handbook"
)

// Delegation is [delegation].
type Delegation struct {
	MaxHops        int     `koanf:"max_hops"`
	AskTimeoutSecs float64 `koanf:"ask_timeout_secs"`
	Verifier       string  `koanf:"verifier"`
}

// TeamBudget is [dispatch.team_budget].
type TeamBudget struct {
	MaxSpawnsPerTask int      `koanf:"max_spawns_per_task"`
	MaxTurnsPerRole  int      `koanf:"max_turns_per_role"`
	DegradeOrder     []string `koanf:"degrade_order"`
}

// Team is [team], in config.toml or in an agent.toml.
type Team struct {
	Enabled *bool             `koanf:"enabled"`
	Gate    string            `koanf:"gate"`
	Roles   map[string]Member `koanf:"roles"`
}

// Member is [team.roles.<role>].
type Member struct {
	Model  string `koanf:"model"`
	Effort string `koanf:"effort"`
}

// Over returns an agent's team, with the gateway's wherever it says nothing.
func (t Team) Over(base Team) Team {
	roles := map[string]Member{}
	maps.Copy(roles, base.Roles)
	maps.Copy(roles, t.Roles)
	return Team{Enabled: cmp.Or(t.Enabled, base.Enabled), Gate: cmp.Or(t.Gate, base.Gate), Roles: roles}
}

// Asked reports whether the operator wants one, and so should hear if it cannot form.
func (t Team) Asked() bool {
	if t.Enabled != nil {
		return *t.Enabled
	}
	return len(t.Roles) > 0 || t.Gate == "always_team"
}

const maxConnections = 32

var (
	teamRoles = []string{"planner", "executor", "verifier", "utility"}
	savings   = []string{"utility", "verifier_second_pass", "executor_replica"}
)

func (k *checker) teams(c *Config) {
	d, budget := &c.Dispatch, &c.Dispatch.TeamBudget
	k.oneOf("dispatch.policy", &d.Policy, "fixed_hierarchy", "round_robin", "llm_select", "role_team")
	k.oneOf("dispatch.admission", &d.Admission, "queue", "fail")
	k.between("dispatch.ephemeral_max_active", float64(d.EphemeralMaxActive), 1, 10_000)
	k.between("dispatch.queue_max_depth", float64(d.QueueMaxDepth), 0, 10_000)
	k.between("dispatch.queue_item_ttl_secs", d.QueueItemTTLSecs, 1, day)
	k.between("dispatch.team_budget.max_spawns_per_task", float64(budget.MaxSpawnsPerTask), 3, 1000)
	k.between("dispatch.team_budget.max_turns_per_role", float64(budget.MaxTurnsPerRole), 1, 100)
	if budget.DegradeOrder == nil { // a default would be merged with a shorter list
		budget.DegradeOrder = slices.Clone(savings)
	}
	for i := range budget.DegradeOrder {
		k.oneOf("dispatch.team_budget.degrade_order", &budget.DegradeOrder[i], savings...)
	}
	k.between("dispatch_guard.max_hop_depth", float64(c.DispatchGuard.MaxHopDepth), 1, 32)
	k.between("dispatch_guard.role_team_max_in_window", float64(c.DispatchGuard.RoleTeamMaxInWindow), 1, 1_000_000)
	k.between("delegation.max_hops", float64(c.Delegation.MaxHops), 1, 32)
	k.between("delegation.ask_timeout_secs", c.Delegation.AskTimeoutSecs, 30, 3600)
	if c.Delegation.Verifier != "" {
		k.agentName("delegation.verifier", &c.Delegation.Verifier, c.Agents)
	}
	k.team(&c.Team, c.Models)

	// What an agent.toml says of other agents, models and channels can be checked only now.
	for _, id := range slices.Sorted(maps.Keys(c.Agents)) {
		agent, own := c.Agents[id], checker{}
		own.team(&agent.Team, c.Models)
		own.place(&agent.Proactive, c)
		for i := range agent.Connections {
			if own.agentName("connections", &agent.Connections[i], c.Agents); agent.Connections[i] == id || slices.Contains(agent.Connections[:i], agent.Connections[i]) {
				own.fail("connections", "%q is the agent itself, or is there twice", agent.Connections[i])
			}
		}
		if c.Agents[id] = agent; own.problems != nil {
			k.fail(handbook.InAnyCase(agent.Folder, "agent.toml"), "%v", errors.Join(own.problems...))
		}
	}
}

func (k *checker) agentName(key string, name *string, known map[string]Agent) {
	*name = strings.ToLower(*name)
	if _, found := known[*name]; !found {
		k.fail(key, "%q is not a folder under agents/; those are %q", *name, slices.Sorted(maps.Keys(known)))
	}
}

func (k *checker) team(t *Team, models map[string]Model) {
	if t.Gate != "" {
		k.oneOf("team.gate", &t.Gate, "auto", "always_solo", "always_team")
	}
	if t.Roles == nil {
		return
	}
	t.Roles = k.each("team.roles", t.Roles, func(key string, m Member) Member {
		k.oneOf(key, new(strings.TrimPrefix(key, "team.roles.")), teamRoles...)
		if k.oneOf(key+".effort", &m.Effort, efforts...); m.Model != "" {
			k.modelName(key+".model", &m.Model, models)
		}
		return m
	})
}

// connections checks what needs no other agent's folder.
func (k *checker) connections(a *Agent) {
	switch {
	case len(a.Connections) > maxConnections:
		k.fail("connections", "has over %d", maxConnections)
	case len(a.Connections) > 0 && strings.EqualFold(a.Runtime, ACPRuntime):
		k.fail("connections", "a coding agent brings its own tools, and cannot ask others. They can ask it")
	case len(a.Connections) < 2 && a.PlanReview:
		k.fail("plan_review", "counts only with two or more connections, since only then can the agent plan")
	}
	if a.Group = strings.ToLower(a.Group); a.Group != "" && !isName(agentID, a.Group) {
		k.fail("group", "needs a name of up to 40 letters, digits, - and _")
	}
}

// TeamOf returns how an agent stands to the others.
func (c Config) TeamOf(id string) agents.Team {
	a := c.Agents[id]
	t := a.ownTeam()
	// An agent that works alone has no use for a blackboard, and would pay for its tool.
	t.ReadsBoard = len(a.Connections) > 0 || a.WritesBlackboard != nil && *a.WritesBlackboard
	for _, other := range c.Agents {
		t.ReadsBoard = t.ReadsBoard || slices.Contains(other.Connections, id)
	}
	t.WritesBoard = t.ReadsBoard && (a.WritesBlackboard == nil || *a.WritesBlackboard)
	return t
}

func (a Agent) ownTeam() agents.Team {
	t := agents.Team{Role: a.RoleName, Group: a.Group, ReviewsPlans: a.PlanReview, HearsRoom: a.HearsRoomLog}
	for _, id := range a.Connections {
		t.Connections = append(t.Connections, agents.ID(strings.ToLower(id)))
	}
	return t
}

// Matrix is role_model_matrix.toml, which `gateway eval --matrix` writes.
type Matrix struct {
	MDE   float64 `koanf:"mde" toml:"mde" comment:"Written by gateway eval --matrix. Scores closer than this differ only by chance."`
	Cells []Cell  `koanf:"cells" toml:"cells"`
	// Stale names the models whose cells Load has left out.
	Stale []string `toml:"-"`
}

// Cell is one model's score in one role.
type Cell struct {
	Role string `koanf:"role" toml:"role"`
	// Model is a name under [models], and ModelID what that stood for.
	Model   string  `koanf:"model" toml:"model"`
	ModelID string  `koanf:"model_id" toml:"model_id"`
	Score   float64 `koanf:"score" toml:"score"`
	// Resolved is set if enough cases gave a result.
	Resolved bool `koanf:"resolved" toml:"resolved"`
}

// MatrixPath returns where a home's matrix is.
func MatrixPath(home string) string { return filepath.Join(home, "role_model_matrix.toml") }

// Save writes the matrix into a home.
func (m Matrix) Save(home string) error { return writeTOML(MatrixPath(home), m) }

// readMatrix keeps only the cells that are resolved, and about a model as it is set up now.
func readMatrix(home string, models map[string]Model) (m Matrix, _ error) {
	err, own := decodeFile(MatrixPath(home), &m), checker{}
	own.between("mde", m.MDE, 0, 1)
	for i := range m.Cells {
		m.Cells[i].Model = strings.ToLower(m.Cells[i].Model)
		own.oneOf("cells.role", &m.Cells[i].Role, teamRoles...)
		own.between("cells.score", m.Cells[i].Score, 0, 1)
	}
	if err = cmp.Or(err, errors.Join(own.problems...)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%s: %w", MatrixPath(home), err)
	}
	m.Cells = slices.DeleteFunc(m.Cells, func(c Cell) bool {
		stale := c.ModelID == "" || models[c.Model].Model != c.ModelID
		if stale && !slices.Contains(m.Stale, c.Model) {
			m.Stale = append(m.Stale, c.Model)
		}
		return stale || !c.Resolved
	})
	return m, nil
}
