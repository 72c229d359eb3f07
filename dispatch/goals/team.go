package goals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/goals/tasks"
	"goalpost/dispatch/teams"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/judge"
	"goalpost/store"
)

// A team round is the worker's part of a round, done in stages: planner, executors,
// utility, verifier, repair. Each stage is a wave. The attempt parks at each, and whenever
// it wakes goes through them from the top, so it finds again all that is done.

// team is a goal's, and how far its latest round has come.
type team struct {
	Spec *teams.Spec `json:"spec,omitempty"`
	// Spawns counts its members since a person last renewed its budget, and Rounds those it has worked.
	Spawns int `json:"spawns,omitempty"`
	Rounds int `json:"rounds,omitempty"`
	teamRound
}

type teamRound struct {
	Round   int           `json:"round,omitempty"`
	Verdict teams.Verdict `json:"verdict,omitempty"`
	Lineup  *teams.Lineup `json:"lineup,omitempty"`
	// Begun and Read name stages.
	Begun []string `json:"begun,omitempty"`
	Read  []string `json:"read,omitempty"`
	// Tries counts the waves of executors that were left unfinished, for another to complete.
	Tries int `json:"tries,omitempty"`
	// Declared is [judge.Case.Declared].
	Declared map[string]string `json:"declared,omitempty"`
}

// teamHasWorked reports whether the goal's team has no more than joining and verifying left of its round.
func (r *record) teamHasWorked(tx *store.Tx) bool {
	if r.Team.Round != r.Round || len(r.Team.Begun) == 0 {
		return false
	}
	latest := r.Team.Begun[len(r.Team.Begun)-1]
	w, _ := waves.Find(tx, waves.Parent{Journal: journalOf(r.ID, r.Round)}.Wave(latest))
	return !slices.ContainsFunc(w.Tasks(tx), func(t waves.Task) bool {
		switch teams.Role(t.Part) {
		case teams.Planner:
			return true
		case teams.Executor:
			return t.State == waves.Obstructed || !t.State.Finished() && !t.ID.Load(tx).Concluded(teams.HandoffTool)
		default:
			return false
		}
	})
}

// formTeam freezes a new goal's team.
func (d *Driver) formTeam(tx *store.Tx, r *record) {
	var err error
	if r.Team.Spec, err = d.settings().TeamOf(r.Agent); err != nil {
		d.log(tx, r, audit.TeamRefused, i18n.LogTeamRefused, d.Language.Explain(err))
	}
}

func (j *job) facts(gone string) teams.Facts {
	g := &j.g
	f := teams.Facts{
		CodingAgent: j.agent.Worker != nil, Irreversible: len(g.Terms.Grants) > 0, RoundsLeft: g.RoundCap - g.Round + 1, TeamRounds: g.Team.Rounds,
		Tokens: llm.Estimate(llm.Request{System: j.brief(gone)}).Input, ContextTokens: j.agent.ContextTokens,
		Criteria: len(g.Contract.Criteria), MakesFiles: judge.AsksForFiles(g.Contract),
	}
	for _, file := range g.Files {
		if file.Path != "" {
			f.Tokens += file.Size / 4
		}
	}
	return f
}

// teamwork returns the event that ends the attempt, or nil if the agent works alone.
func (j *job) teamwork(ctx context.Context, gone string) (goal.Event, error) {
	spec := j.g.Team.Spec
	if spec == nil || len(j.journal) > 0 {
		return nil, nil
	}
	p := play{job: j, spec: *spec, gone: gone}
	if err := p.decide(); err != nil || j.g.Team.Verdict == teams.Solo {
		return p.end(ctx, nil, err)
	}
	subtasks, err := p.divide()
	if err != nil || j.g.Team.Verdict == teams.Solo {
		return p.end(ctx, nil, err)
	}
	work, err := p.execute(subtasks)
	if err == nil {
		work, err = p.verify(ctx, work)
	}
	return p.end(ctx, goal.Submitted{Attempt: j.Number, Work: work}, err)
}

// play is one run through a team round.
type play struct {
	*job
	spec teams.Spec
	gone string
	// steps are those of the executors so far.
	steps agents.Journal
}

// setback is the error of a stage after which the round cannot go on.
type setback goal.Failed

func (s setback) Error() string { return s.Cause }

func (p *play) end(ctx context.Context, event goal.Event, err error) (goal.Event, error) {
	if s, failed := errors.AsType[setback](err); failed {
		soFar, _ := event.(goal.Submitted)
		_, err = p.examine(ctx, soFar.Work) // Mark done needs the files
		s.Attempt = p.Number
		return goal.Failed(s), err
	}
	return event, err
}

func (p *play) unaffordable() error {
	return setback{Reason: goal.BudgetExhausted, Detail: goal.SpawnCap, Cause: p.Language.Text(i18n.TeamSpent, p.spec.Budget.Spawns)}
}

// decide asks the gate, once a round, whether a team does it.
func (p *play) decide() error {
	if p.g.Team.Round == p.Round {
		return nil
	}
	facts := p.facts(p.gone)
	for _, m := range p.spec.Members {
		facts.ModelGone = facts.ModelGone || p.s.Models[m.Model].Model == nil
	}
	decision, spent := p.spec.Decide(facts), p.g.Team.Spawns
	if p.spec.Plans() {
		spent++
	}
	// Work that has not begun is better done alone than not at all.
	if _, affordable := p.spec.Budget.Afford(1, spent); !affordable && decision.Verdict == teams.Team && p.g.Team.Spawns > 0 {
		return p.unaffordable()
	} else if !affordable && decision.Verdict != teams.Solo {
		decision = teams.Decision{Verdict: teams.Solo, Forced: "max_spawns_per_task"}
	}
	return p.edit(func(tx *store.Tx, r *record) {
		r.Team.teamRound = teamRound{Round: p.Round, Verdict: decision.Verdict}
		p.log(tx, r, audit.TeamGate, i18n.LogTeamGate, p.Round, decision.String())
	})
}

// divide returns the subtasks, or none if one executor is to do it all. It settles the
// verdict and the lineup.
func (p *play) divide() (subtasks []teams.Packet, err error) {
	if p.spec.Plans() {
		most := min(teams.MaxSubtasks, p.spec.Budget.Spawns-p.g.Team.Spawns-2)
		if subtasks, err = p.solo(teams.Planner, "", true, p.one(p.Language.Text(i18n.TeamPlanner, most))); err != nil {
			return nil, err
		}
	}
	if p.g.Team.Lineup != nil {
		return subtasks, nil
	}
	facts := p.facts(p.gone)
	facts.Planned, facts.Subtasks = true, subtasks
	decision, undecided := p.spec.Decide(facts), p.g.Team.Verdict == teams.Grey
	shapeless, flaw := p.spec.Plans() && subtasks == nil, p.flawOf(subtasks)
	executors := max(1, len(subtasks))
	if flaw != "" {
		executors = 1
	}
	lineup, affordable := p.spec.Budget.Afford(executors, p.g.Team.Spawns)
	if _, ever := p.spec.Budget.Afford(executors, 1); !ever && !affordable { // not even after a Retry
		decision = teams.Decision{Verdict: teams.Solo, Forced: "max_spawns_per_task"}
	} else if decision.Verdict == teams.Team && !affordable {
		return nil, p.unaffordable()
	}
	err = p.edit(func(tx *store.Tx, r *record) {
		if undecided || decision.Verdict != teams.Team {
			p.log(tx, r, audit.TeamGate, i18n.LogTeamGate, p.Round, decision.String())
		}
		if r.Team.Verdict = decision.Verdict; shapeless {
			r.Team.Verdict = teams.Solo // which is what a Retry then does
			p.logStage(tx, r, teams.Planner, p.Language.Text(i18n.TeamNoSubtasks))
		} else if decision.Verdict == teams.Team {
			if r.Team.Lineup, r.Team.Rounds = &lineup, r.Team.Rounds+1; flaw != "" {
				p.logStage(tx, r, teams.Planner, flaw)
			}
			p.log(tx, r, audit.TeamRound, i18n.LogTeamRound, p.Round, p.members(), lineup.Executors, cmp.Or(strings.Trim(fmt.Sprint(lineup.Savings), "[]"), p.Language.Text(i18n.None)))
		}
	})
	if err == nil && shapeless && decision.Verdict == teams.Team {
		err = setback{Reason: goal.Blocked, Detail: goal.NoSubtasks}
	}
	return subtasks, err
}

// flawOf says why subtasks cannot each have an executor, or is empty.
func (p *play) flawOf(subtasks []teams.Packet) string {
	switch {
	case len(subtasks) > teams.MaxSubtasks:
		return p.Language.Text(i18n.PacketsTooMany, teams.MaxSubtasks)
	case !waves.Acyclic(teams.Dependencies(subtasks)):
		return p.Language.Text(i18n.SplitCyclic)
	}
	return ""
}

func (p *play) members() string {
	var all []string
	for _, role := range slices.Sorted(maps.Keys(p.spec.Members)) {
		all = append(all, string(role)+"="+p.spec.Members[role].Model)
	}
	return strings.Join(all, " ")
}

// one is the briefs of a stage with one member.
func (p *play) one(instructions string, more ...llm.Block) func() ([]waves.Brief, error) {
	return func() ([]waves.Brief, error) {
		return []waves.Brief{{Message: instructions + "\n\n" + llm.Blocks(p.Language, append(p.briefBlocks(p.gone), more...)...)}}, nil
	}
}

func summaries(packets []teams.Packet) string {
	var all []string
	for _, packet := range packets {
		if summary := strings.TrimSpace(packet.Summary); summary != "" {
			all = append(all, summary)
		}
	}
	return strings.Join(all, "\n\n")
}

func (p *play) execute(subtasks []teams.Packet) (goal.Work, error) {
	if p.g.Team.Lineup.Executors == 1 {
		subtasks = []teams.Packet{{ID: string(teams.Executor), Summary: summaries(subtasks)}}
	}
	// results has what each finished subtask came to, and earlier the calls of those that gave up.
	results, earlier := map[string]string{}, map[string]string{}
	submission := func() string {
		var all []teams.Packet
		for _, subtask := range subtasks {
			all = append(all, teams.Packet{Summary: results[subtask.ID]})
		}
		return summaries(all)
	}
	for try := 0; try <= p.g.Team.Tries; try++ {
		left := slices.DeleteFunc(slices.Clone(subtasks), func(s teams.Packet) bool { _, finished := results[s.ID]; return finished })
		members, err := p.stage(stage{
			name: "executors" + strings.Repeat("+", try), role: teams.Executor, needed: true, abandoned: try < p.g.Team.Tries,
			briefs: func() ([]waves.Brief, error) { return p.executors(left, submission(), earlier), nil },
		})
		for i, m := range members {
			if m.State.Finished() {
				results[left[i].ID] = summaries(m.Packets)
			}
			for _, call := range m.steps.Calls() {
				earlier[left[i].ID] += fmt.Sprintf("%s %s (%s)\n", call.Name, text.Clip(call.Arguments, shownInLog), call.Status)
			}
		}
		if err != nil {
			return p.workWith(submission()), err
		}
	}
	if !p.g.Team.Lineup.Utility {
		return p.workWith(submission()), nil
	}
	joined, err := p.solo(teams.Utility, "", false, p.one(p.Language.Text(i18n.TeamUtility), llm.Block{Name: "executors_results", Text: submission()}))
	return p.workWith(cmp.Or(summaries(joined), submission())), err
}

func (p *play) executors(subtasks []teams.Packet, finished string, earlier map[string]string) (all []waves.Brief) {
	instructions, block := i18n.TeamExecutor, "your_subtask"
	if p.g.Team.Lineup.Executors == 1 {
		instructions, block = i18n.TeamSoleExecutor, "subtasks"
	}
	for i, after := range teams.Dependencies(subtasks) {
		s := subtasks[i]
		brief, _ := p.one(p.Language.Text(instructions), llm.Block{Name: block, Text: s.Summary},
			llm.Block{Name: "results_of_finished_subtasks", Text: text.Clip(finished, maxResults)}, llm.Block{Name: "calls_already_made_for_your_subtask", Text: earlier[s.ID]})()
		brief[0].Title, brief[0].After = s.ID, slices.DeleteFunc(after, func(i int) bool { return i < 0 }) // which have finished
		all = append(all, brief[0])
	}
	return all
}

func (p *play) workWith(submission string) goal.Work {
	return tasks.Reader{Contract: p.g.Contract}.Round(p.steps, submission)
}

// verify can only send the work back once. The judge has the last word either way.
func (p *play) verify(ctx context.Context, work goal.Work) (goal.Work, error) {
	findings, err := p.solo(teams.Verifier, "", false, func() ([]waves.Brief, error) {
		c, _, err := p.gather(ctx, work)
		c.Context = p.g.Context
		return []waves.Brief{{Message: p.Language.Text(i18n.TeamVerifier) + "\n\n" + c.Account(p.Language)}}, err
	})
	if err != nil || len(findings) == 0 || *findings[0].Pass || !p.g.Team.Lineup.Repair {
		return work, err
	}
	packets, err := p.solo(teams.Executor, "repair", false, p.one(p.Language.Text(i18n.TeamRepair),
		llm.Block{Name: "draft_submission", Text: work.Submission}, llm.Block{Name: "verifiers_findings", Text: findings[0].Summary}))
	return p.workWith(cmp.Or(summaries(packets), work.Submission)), err
}
