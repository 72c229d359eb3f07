package goals

import (
	"cmp"
	"context"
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
	Begun    []string        `json:"begun,omitempty"`
	Read     []string        `json:"read,omitempty"`
	Receipts []teams.Receipt `json:"receipts,omitempty"`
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
	if spec == nil || len(j.journal) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(spec.Members)), func(m teams.Member) bool { return j.s.Models[m.Model].Model == nil }) {
		return nil, nil
	}
	p := play{job: j, spec: *spec, gone: gone}
	if err := p.gate(); err != nil || j.g.Team.Verdict == teams.Solo {
		return p.end(nil, err)
	}
	subtasks, err := p.plan()
	if err != nil || j.g.Team.Verdict == teams.Solo {
		return p.end(nil, err)
	}
	work, err := p.execute(subtasks)
	if err == nil && work.Obstacle == "" {
		work, err = p.verify(ctx, work)
	}
	if err == nil && work.Obstacle != "" {
		_, err = j.examine(ctx, work)
	}
	return p.end(goal.Submitted{Attempt: j.Number, Work: work}, err)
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

func (p *play) end(event goal.Event, err error) (goal.Event, error) {
	if s, failed := err.(setback); failed { //nolint:errorlint // nothing wraps it
		s.Attempt = p.Number
		return goal.Failed(s), nil
	}
	return event, err
}

func (p *play) unaffordable() error {
	return setback{Reason: goal.BudgetExhausted, Detail: goal.SpawnCap, Cause: p.Language.Text(i18n.TeamSpent, p.spec.Budget.Spawns)}
}

func (p *play) gate() error {
	if p.g.Team.Round == p.Round {
		return nil
	}
	decision, spent := p.spec.Decide(p.facts(p.gone)), p.g.Team.Spawns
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

// plan returns the subtasks, or none if one executor is to do it all. It settles the
// verdict and the lineup.
func (p *play) plan() (subtasks []teams.Packet, err error) {
	if p.spec.Plans() {
		most := min(teams.MaxSubtasks, p.spec.Budget.Spawns-p.g.Team.Spawns-2)
		if subtasks, err = p.stage("planner", teams.Planner, true, p.one(p.Language.Text(i18n.TeamPlanner, most))); err != nil {
			return nil, err
		}
	}
	if p.g.Team.Lineup != nil {
		return subtasks, nil
	}
	facts := p.facts(p.gone)
	facts.Planned, facts.Subtasks = true, subtasks
	decision, undecided := p.spec.Decide(facts), p.g.Team.Verdict == teams.Grey
	shapeless, tangled := p.spec.Plans() && subtasks == nil, !waves.Acyclic(teams.Dependencies(subtasks))
	lineup, affordable := p.spec.Budget.Afford(map[bool]int{false: max(1, len(subtasks)), true: 1}[tangled], p.g.Team.Spawns)
	if decision.Verdict == teams.Team && !affordable {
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
			if r.Team.Lineup, r.Team.Rounds = &lineup, r.Team.Rounds+1; tangled {
				p.logStage(tx, r, teams.Planner, p.Language.Text(i18n.SplitCyclic))
			}
			p.log(tx, r, audit.TeamRound, i18n.LogTeamRound, p.Round, p.members(), lineup.Executors, fmt.Sprint(lineup.Savings))
		}
	})
	if err == nil && shapeless && decision.Verdict == teams.Team {
		err = setback{Reason: goal.Blocked, Detail: goal.NoSubtasks}
	}
	return subtasks, err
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
		all = append(all, strings.TrimSpace(packet.Summary))
	}
	return strings.Join(all, "\n\n")
}

func (p *play) execute(subtasks []teams.Packet) (work goal.Work, _ error) {
	lineup, briefs := p.g.Team.Lineup, p.one(p.Language.Text(i18n.TeamSoleExecutor), llm.Block{Name: "subtasks", Text: summaries(subtasks)})
	if lineup.Executors > 1 {
		briefs = func() (all []waves.Brief, _ error) {
			for i, after := range teams.Dependencies(subtasks) {
				brief, _ := p.one(p.Language.Text(i18n.TeamExecutor), llm.Block{Name: "your_subtask", Text: subtasks[i].Summary})()
				brief[0].Title, brief[0].After = subtasks[i].ID, after
				all = append(all, brief[0])
			}
			return all, nil
		}
	}
	packets, err := p.stage("executors", teams.Executor, true, briefs)
	if work = p.work(packets); err != nil || work.Obstacle != "" || !lineup.Utility {
		return work, err
	}
	joined, err := p.stage("utility", teams.Utility, false, p.one(p.Language.Text(i18n.TeamUtility), llm.Block{Name: "executors_results", Text: work.Submission}))
	work.Submission = cmp.Or(summaries(joined), work.Submission)
	return work, err
}

func (p *play) work(packets []teams.Packet) goal.Work {
	work := tasks.Reader{Contract: p.g.Contract}.Round(p.steps, summaries(packets))
	work.Obstacle = tasks.Obstacle(summaries(slices.DeleteFunc(slices.Clone(packets), func(p teams.Packet) bool { return !p.Blocked })))
	return work
}

// verify can only send the work back once. The judge has the last word either way.
func (p *play) verify(ctx context.Context, work goal.Work) (goal.Work, error) {
	findings, err := p.stage("verifier", teams.Verifier, false, func() ([]waves.Brief, error) {
		c, _, err := p.gather(ctx, work)
		c.Context = p.g.Context
		return []waves.Brief{{Message: p.Language.Text(i18n.TeamVerifier) + "\n\n" + c.Account(p.Language)}}, err
	})
	if err != nil || len(findings) == 0 || *findings[0].Pass || !p.g.Team.Lineup.Repair {
		return work, err
	}
	packets, err := p.stage("repair", teams.Executor, false, p.one(p.Language.Text(i18n.TeamRepair),
		llm.Block{Name: "draft_submission", Text: work.Submission}, llm.Block{Name: "verifiers_findings", Text: findings[0].Summary}))
	repaired := p.work(packets)
	repaired.Submission = cmp.Or(repaired.Submission, work.Submission)
	return repaired, err
}
