package goals

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/presence"
	"goalpost/dispatch/turns"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// Policy is how a goal finds its agent.
type Policy string

// The first two move a goal. With any other, it is for the agent that answers where it was set.
const (
	RoundRobin Policy = "round_robin"
	LLMSelect  Policy = "llm_select"
	// RoleTeam only says, in the audit log, that this gateway is meant to form teams.
	RoleTeam Policy = "role_team"
)

// rotations holds the agent that had the last goal, at each level.
const rotations store.Table[goal.Autonomy, agents.ID] = "goal-rotation"

// candidates returns the agents that may have a new goal, if there is a choice. Its files
// are in one agent's folder, its grants for one agent's tools, and its terms for one level
// of autonomy.
func (d *Driver) candidates(tx *store.Tx, request turns.Request, files int) []agents.ID {
	s := d.settings()
	if s.Policy != RoundRobin && s.Policy != LLMSelect || files+len(request.Goal.Grants) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(request.Goal.Candidates), func(id agents.ID) bool {
		return s.Autonomy[id] != s.Autonomy[request.Agent] || id == s.Delegation.Verifier || presence.Stopped(tx, id)
	})
}

// assign gives a new goal its agent, or leaves that to a model.
func (d *Driver) assign(tx *store.Tx, r *record, candidates []agents.ID) {
	switch policy := d.settings().Policy; {
	case len(candidates) > 1 && policy == LLMSelect:
		r.Candidates = candidates
		return
	case policy == RoleTeam:
		d.log(tx, r, audit.Assigned, i18n.LogAssigned, r.Agent, policy)
	case len(candidates) > 0:
		last, _ := rotations.Get(tx, r.Terms.Autonomy)
		r.Agent, r.Assigned = candidates[max(0, slices.IndexFunc(candidates, func(id agents.ID) bool { return id > last }))], true
		rotations.Put(tx, r.Terms.Autonomy, r.Agent)
		d.log(tx, r, audit.Assigned, i18n.LogAssigned, r.Agent, policy)
	}
	d.formTeam(tx, r)
}

const chooseTool = "assign"

// choose asks the judge's model for the goal's agent. Whatever goes wrong leaves the one it has.
func (j *job) choose(ctx context.Context) error {
	var ids, roster []string
	for _, id := range j.g.Candidates {
		if agent := j.Agents.Get(id); agent != nil {
			ids, roster = append(ids, string(id)), append(roster, text.OneLine(fmt.Sprintf("%s: %s %s", id, agent.Team.Role, agent.Description)))
		}
	}
	reply, err := j.watched(j.s.Judge.Model).Complete(ctx, llm.Request{
		System:   j.Language.Text(i18n.ChooseSystem, chooseTool),
		Messages: []llm.Message{{Role: llm.User, Text: llm.Blocks(j.Language, append(j.g.contractBlocks(""), llm.Block{Name: "agents", Text: strings.Join(roster, "\n")})...)}},
		Tools: []llm.ToolSpec{{
			Name: chooseTool, Description: j.Language.Text(i18n.ChooseTool),
			Parameters: llm.Object(llm.Property{Name: "agent", Schema: llm.Schema{Type: "string", Enum: ids}}).JSON(),
		}},
	})
	if err != nil && !errors.As(err, new(*llm.Failure)) {
		return err
	}
	var choice struct{ Agent string }
	if err == nil && (len(reply.Calls) != 1 || json.Unmarshal([]byte(reply.Calls[0].Arguments), &choice) != nil || !slices.Contains(ids, strings.ToLower(choice.Agent))) {
		err = i18n.Error(i18n.ChoiceUnusable)
	}
	return j.edit(func(tx *store.Tx, r *record) {
		if r.Candidates, r.Assigned = nil, true; err == nil {
			r.Agent = agents.ID(strings.ToLower(choice.Agent))
			j.log(tx, r, audit.Assigned, i18n.LogAssigned, r.Agent, LLMSelect)
		} else {
			j.log(tx, r, audit.Assigned, i18n.LogNotAssigned, r.Agent, j.Language.Explain(err))
		}
		j.formTeam(tx, r)
		j.redraw(tx, r)
	})
}
