package goals

import (
	"cmp"
	"io/fs"
	"slices"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/audit"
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

// stage returns the packets of one stage of a team round, and begins it if need be. The
// round can do without one that is not needed, unless it was a cap that stopped it.
func (p *play) stage(name string, role teams.Role, needed bool, briefs func() ([]waves.Brief, error)) (packets []teams.Packet, err error) {
	var members []waves.Brief
	if !slices.Contains(p.g.Team.Begun, name) {
		if members, err = briefs(); err != nil {
			return nil, err
		}
	}
	outcome, err := p.Waves.Await(p.caller(), name, func(tx *store.Tx) { p.spawn(tx, name, role, members) })
	if err != nil {
		return nil, err
	}
	handed := make([]teams.Handed, len(outcome.Results))
	var steps agents.Journal
	if err := p.caller().Update(func(tx *store.Tx) {
		steps = nil
		for i, member := range outcome.Results {
			own := member.ID.Load(tx)
			handed[i], steps = teams.Read(p.Language, role, own, member.Answer), append(steps, own...)
		}
	}); err != nil {
		return nil, err
	}
	if role == teams.Executor {
		p.steps = append(p.steps, steps...)
	}
	for _, h := range handed {
		packets = append(packets, h.Packets...)
	}
	failure := p.failure(outcome.Results, needed)
	if !slices.Contains(p.g.Team.Read, name) {
		err = p.read(name, role, outcome.Results, handed, failure == nil)
	}
	return packets, cmp.Or(err, failure)
}

func (p *play) spawn(tx *store.Tx, name string, role teams.Role, briefs []waves.Brief) {
	c, member := p.caller(), p.spec.Members[role]
	w := waves.Wave{ID: c.Wave(name), Kind: teamKind, Parent: c.Parent, Cause: c.Cause}
	p.g = change(tx, p.Goal, func(r *record) {
		r.Team.Begun, r.Team.Spawns = append(r.Team.Begun, name), r.Team.Spawns+len(briefs)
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

func (p *play) failure(members []waves.Result, needed bool) error {
	for _, m := range members {
		switch {
		case m.State == waves.Exhausted:
			return setback{Reason: goal.BudgetExhausted, Detail: capDetails[m.Span], Cause: m.Note}
		// One that said nothing has left its part undone, which is for the judge to see.
		case needed && m.State != waves.Answered && m.State != waves.Silent && m.State != waves.Blocked:
			return setback{Reason: goal.Infra, Cause: m.Part + ": " + m.Standing(p.Language), DeadEnd: m.DeadEnd}
		}
	}
	return nil
}

func (p *play) logStage(tx *store.Tx, r *record, role teams.Role, why string) {
	model := p.spec.Members[role].Model
	p.log(tx, r, audit.TeamStageFailed, i18n.LogTeamMember, role, text.Clip(why, shownInLog), model, p.s.Models[model].ID)
}

// read audits how a stage ended and, if that is final, what it handed over.
func (p *play) read(name string, role teams.Role, members []waves.Result, handed []teams.Handed, final bool) error {
	var receipts []teams.Receipt
	if err := p.agent.Workspace.Inspect(func(folder fs.FS) error {
		for _, h := range handed {
			for _, packet := range h.Packets {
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
		for i, m := range members {
			if m.State != waves.Answered {
				p.logStage(tx, r, role, m.Standing(p.Language))
			} else if final {
				p.logPackets(tx, r, role, m, handed[i])
			}
		}
		if !final {
			return
		}
		r.Team.Read = append(r.Team.Read, name)
		for _, receipt := range receipts {
			kind := map[teams.Finding]audit.Kind{teams.Outside: audit.ArtifactRefused, teams.Mismatch: audit.ArtifactMismatch}[receipt.Finding]
			p.log(tx, r, cmp.Or(kind, audit.ArtifactReceipt), i18n.LogNotice, receipt.String())
			r.Team.Receipts = append(slices.DeleteFunc(r.Team.Receipts, func(older teams.Receipt) bool { return older.Path == receipt.Path }), receipt)
		}
	})
}

func (p *play) logPackets(tx *store.Tx, r *record, role teams.Role, m waves.Result, h teams.Handed) {
	if m.Note != "" {
		p.warnOnce(tx, r, m.Note, "", string(role)+": "+m.Note)
	}
	if h.Packets == nil && role == teams.Verifier {
		p.logStage(tx, r, role, p.Language.Text(i18n.TeamNoPacket))
	}
	for _, why := range h.Skipped {
		p.log(tx, r, audit.PacketSkipped, i18n.LogPacketSkipped, role, text.Clip(why, shownInLog))
	}
	for _, packet := range h.Packets {
		p.log(tx, r, audit.TeamHandoff, i18n.LogHandoff, role, p.Round, cmp.Or(packet.ID, m.Title), len(packet.Summary), text.Clip(packet.Summary, shownInLog))
		if packet.Evidence != "" && packet.Evidence != h.Observed {
			p.log(tx, r, audit.FidelityCorrected, i18n.LogFidelity, m.Title, text.Clip(string(packet.Evidence), 20), h.Observed)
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
	siblings := job.Wave.Tasks(tx)
	for _, i := range t.After {
		before := siblings[i]
		result := summaries(teams.Read(d.Language, role, before.ID.Load(tx), before.Said(tx)).Packets)
		turn.Request.Text += "\n\n" + d.Language.Text(i18n.TeamUpstream, before.Title) + "\n" + llm.Quote(result)
	}
}
