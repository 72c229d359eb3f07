package goals

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/goals/tasks"
	"goalpost/dispatch/teams"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/store"
)

const teamKind waves.Kind = "team"

// shownMembers is the characters that a board gives them.
const shownMembers = 300

// stage is one of a team round.
type stage struct {
	name string
	role teams.Role
	// The round can do without one that is not needed, unless it was a cap that stopped it.
	// One that is abandoned stays as it ended.
	needed, abandoned bool
	briefs            func() ([]waves.Brief, error)
}

// member is what came of one of its tasks.
type member struct {
	waves.Result
	teams.Handed
	steps agents.Journal
}

// solo returns the packets of a stage with one member, which is named after its role unless it has a name.
func (p *play) solo(role teams.Role, name string, needed bool, briefs func() ([]waves.Brief, error)) ([]teams.Packet, error) {
	members, err := p.stage(stage{name: cmp.Or(name, string(role)), role: role, needed: needed, briefs: briefs})
	if members == nil || !members[0].State.Finished() {
		return nil, err
	}
	return members[0].Packets, err
}

// stage returns the members of a stage that has settled, and begins it if need be.
func (p *play) stage(s stage) (members []member, err error) {
	var briefs []waves.Brief
	if !slices.Contains(p.g.Team.Begun, s.name) {
		briefs, err = s.briefs()
	}
	c := p.caller()
	if err == nil && !s.abandoned {
		_, err = p.Waves.Await(c, s.name, func(tx *store.Tx) { p.spawn(tx, s.name, s.role, briefs) })
	}
	if err == nil {
		err = c.Update(func(tx *store.Tx) {
			w, _ := waves.Find(tx, c.Wave(s.name))
			members = nil
			for _, result := range w.Results(tx) {
				members = append(members, p.member(tx, result))
			}
		})
	}
	if err != nil {
		return nil, err
	}
	for _, m := range members {
		if s.role == teams.Executor {
			p.steps = append(p.steps, m.steps...)
		}
	}
	var failure error
	if !s.abandoned {
		failure = p.failure(s, members)
	}
	if !slices.Contains(p.g.Team.Read, s.name) {
		err = p.read(s, members, failure == nil || p.replacesExecutors)
	}
	return members, cmp.Or(err, failure)
}

func (d *Driver) member(tx *store.Tx, result waves.Result) member {
	m, role := member{Result: result, steps: result.ID.Load(tx)}, teams.Role(result.Part)
	if m.Handed = teams.Read(role, m.steps, m.Answer); role == teams.Executor && m.Packets != nil {
		m.Packets[0].Summary = tasks.Submission(m.Answer, m.Packets[0].Summary)
	}
	return m
}

func (p *play) spawn(tx *store.Tx, name string, role teams.Role, briefs []waves.Brief) {
	c, member := p.caller(), p.spec.Members[role]
	w := waves.Wave{ID: c.Wave(name), Kind: teamKind, Insists: true, Parent: c.Parent, Cause: c.Cause}
	p.g = change(tx, p.Goal, func(r *record) {
		r.Team.Begun, r.Team.Spawns = append(r.Team.Begun, name), r.Team.Spawns+len(briefs)
		if role == teams.Executor { // who begins afresh, and so can act on them
			r.GiveNotes()
		}
		for i := range briefs {
			b := &briefs[i]
			b.Agent, b.Part, b.Model, b.Effort, b.Title = r.Agent, string(role), member.Model, member.Effort, cmp.Or(b.Title, name)
			p.log(tx, r, audit.TeamMember, i18n.LogTeamMember, role, b.Title, member.Model, p.s.Models[member.Model].ID)
			// A breaker of their own, so that a team cannot trip the one on rounds.
			w.NotBefore = p.throttle(tx, r, p.s.TeamGuard, "team:", i18n.Members)
		}
	})
	p.Waves.Spawn(tx, w, briefs...)
}

// failure returns the setback that a stage's members amount to, or nil.
func (p *play) failure(s stage, members []member) error {
	var causes []string
	failed := setback{Reason: goal.Blocked}
	for _, m := range members {
		switch {
		case m.State == waves.Exhausted:
			return setback{Reason: goal.BudgetExhausted, Detail: capDetails[m.Span], Cause: m.Note}
		case !s.needed || m.State.Finished() || m.State == waves.Blocked:
			continue
		case m.State == waves.Obstructed:
			causes = append(causes, m.Title+": "+m.Note)
		default:
			failed.Reason, causes = goal.Infra, append(causes, fmt.Sprintf("%s (%s, %s): %s", m.Title, m.Part, m.Model, m.Standing(p.Language)))
		}
		failed.DeadEnd = failed.DeadEnd || m.DeadEnd
	}
	if causes == nil {
		return nil
	}
	// A new round would do again what the other executors have finished.
	if failed.Cause = tasks.Obstacle(strings.Join(causes, "\n")); s.role == teams.Executor {
		p.replacesExecutors, failed.DeadEnd = failed.DeadEnd, false
	}
	return failed
}

func (p *play) logStage(tx *store.Tx, r *record, role teams.Role, why string) {
	model := p.spec.Members[role].Model
	p.log(tx, r, audit.TeamStageFailed, i18n.LogTeamMember, role, text.Clip(why, shownInLog), model, p.s.Models[model].ID)
}

// read audits how a stage ended and, if that is final, what it handed over.
func (p *play) read(s stage, members []member, final bool) error {
	var receipts []teams.Receipt
	if err := p.agent.Workspace.Inspect(func(folder fs.FS) error {
		for _, m := range members {
			for _, packet := range m.Packets {
				for _, artifact := range packet.Artifacts {
					receipts = append(receipts, artifact.Examine(folder, p.agent.Workspace.Path()))
				}
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return p.edit(func(tx *store.Tx, r *record) {
		p.reckon(tx, r)
		for _, m := range members {
			if m.State != waves.Answered {
				p.logStage(tx, r, s.role, m.Title+": "+m.Standing(p.Language))
			} else if final {
				p.logPackets(tx, r, s.role, m)
			}
		}
		if !final {
			return
		}
		r.Team.Read = append(r.Team.Read, s.name)
		if r.Team.Declared == nil {
			r.Team.Declared = map[string]string{}
		}
		for _, receipt := range receipts {
			kind := map[teams.Finding]audit.Kind{teams.Outside: audit.ArtifactRefused, teams.Mismatch: audit.ArtifactMismatch}[receipt.Finding]
			p.log(tx, r, cmp.Or(kind, audit.ArtifactReceipt), i18n.LogReceipt, receipt.String())
			if receipt.Finding != teams.Outside {
				r.Team.Declared[receipt.Path] = receipt.Declared
			}
		}
	})
}

func (p *play) logPackets(tx *store.Tx, r *record, role teams.Role, m member) {
	if m.Note != "" {
		p.warnOnce(tx, r, m.Note, "", string(role)+": "+m.Note)
	}
	if m.Packets == nil && role == teams.Verifier {
		p.logStage(tx, r, role, p.Language.Text(i18n.TeamNoPacket))
	}
	for _, why := range m.Skipped {
		p.log(tx, r, audit.PacketSkipped, i18n.LogPacketSkipped, role, text.Clip(why, shownInLog))
	}
	for _, packet := range m.Packets {
		p.log(tx, r, audit.TeamHandoff, i18n.LogHandoff, role, p.Round, cmp.Or(packet.ID, m.Title), len(packet.Summary), text.Clip(packet.Summary, shownInLog))
		if packet.Evidence != "" && packet.Evidence != m.Observed {
			p.log(tx, r, audit.FidelityCorrected, i18n.LogFidelity, m.Title, text.Clip(string(packet.Evidence), 20), m.Observed)
		}
	}
}

// crews is the [waves.Director] of team members.
type crews struct{ *Driver }

func (d crews) Follow(tx *store.Tx, t *waves.Tally) {
	var lines channels.Markdown
	if !t.Settles && !t.Settled {
		lines = channels.Lines(d.say(i18n.BoardTeam, t.Tasks[0].Part, t.Answered(), len(t.Tasks)), t.Lines(d.Language, shownMembers, func(t waves.Task) string { return t.Title }))
	}
	d.Show(tx, t.Cause.Goal, lines)
}

func (d crews) Obstacle(t waves.Task, steps agents.Journal) string {
	if packets := teams.Read(teams.Role(t.Part), steps, "").Packets; t.Part == string(teams.Executor) && packets != nil && packets[0].Blocked {
		return tasks.Obstacle(packets[0].Summary)
	}
	return ""
}

// Direct makes a member of the goal's own agent: it has that one's folder, tools and guards.
func (d crews) Direct(tx *store.Tx, job waves.Assignment, agent *agents.Agent, turn *agents.Turn) {
	t, s, role := job.Task, d.settings(), teams.Role(job.Task.Part)
	model, found := s.Models[t.Model]
	if !found {
		tx.Fail(i18n.Error(i18n.TeamModelGone, t.Model))
		return
	}
	agent.Model, agent.ModelID, agent.ContextTokens = watchedModel{Model: model.Model, stall: s.Stall}, model.ID, model.ContextTokens
	agent.Effort, agent.Remembers = cmp.Or(t.Effort, agent.Effort), false
	// The goal sends its files itself, once the judge has seen them.
	turn.Tools = append(slices.DeleteFunc(turn.Tools, func(t tools.Tool) bool { return t.Spec.Name == "send_file" }), teams.Handoff(d.Language, role))
	switch role {
	case teams.Planner:
		turn.ReadOnly = true
	case teams.Executor:
		turn.Camera = d.Keeper.Camera(agent.Workspace)
	case teams.Verifier:
		agent.Tools, agent.Remote, turn.Tools = nil, nil, turn.Tools[len(turn.Tools)-1:]
	case teams.Utility:
		agent.Tools, agent.Remote, turn.Tools = nil, nil, nil
	}

	r, _ := records.Peek(tx, job.Wave.Cause.Goal)
	shown, _, err := d.Porter.Media(slices.Concat(r.Files, r.NoteFiles))
	tx.Fail(err)
	turn.Request = llm.Message{Role: llm.User, Text: t.Asked(tx)}
	for _, file := range shown {
		if slices.Contains(model.Carries, file.Type) {
			turn.Request.Media = append(turn.Request.Media, file)
		}
	}
	if left := len(shown) - len(turn.Request.Media); left > 0 {
		turn.Request.Text += "\n\n" + d.Language.Text(i18n.MediaNotForwarded, left)
	}
	// A member that resumes after a Retry is given the notes that came with that.
	if notes := r.givenNotes(d.Language); notes.Text != "" && role != teams.Verifier {
		turn.Request.Text += "\n\n" + llm.Blocks(d.Language, notes)
	}
	siblings := job.Wave.Tasks(tx)
	for _, i := range t.After {
		before := siblings[i]
		result := summaries(d.member(tx, waves.Result{Task: before, Answer: before.Said(tx)}).Packets)
		turn.Request.Text += "\n\n" + d.Language.Text(i18n.TeamUpstream, before.Title) + "\n" + llm.Quote(result)
	}
}
