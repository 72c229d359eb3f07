package admin

import (
	"cmp"
	"path"
	"strings"

	"goalpost/agents"
	"goalpost/agents/handbook"
)

// agentPage is the editor of an agent's handbook.
type agentPage struct {
	ID                    agents.ID
	Own, Skills, Memories []tab
	// Open is being edited, unless there is a Problem with it.
	Open             tab
	Content, Problem string
	Version          handbook.Version
}

type tab struct {
	Page        handbook.Page
	Label, Hint string
	Current     bool
}

func (h *Handler) tabOf(p, current handbook.Page) tab {
	name := map[handbook.Page]string{handbook.Persona: "persona", handbook.Memory: "memory", handbook.Ordinance: "ordinance"}[p]
	switch {
	case name != "":
		return tab{p, h.word(name), h.word(name + "Hint"), p == current}
	case p.IsSkill():
		return tab{p, path.Base(path.Dir(string(p))), h.word("skillHint"), p == current}
	}
	return tab{p, strings.TrimSuffix(path.Base(string(p)), ".md"), h.word("chatMemoryHint"), p == current}
}

func (h *Handler) agent(v *visit) any {
	p := agentPage{ID: agents.ID(v.PathValue("agent"))}
	agent, open := h.Inbox.Router.Agents.Get(p.ID), cmp.Or(handbook.Page(v.query("page")), handbook.Persona)
	if agent == nil {
		return h.notFound(v)
	}
	if name := strings.ToLower(strings.Join(strings.Fields(v.query("skill")), "-")); name != "" {
		open = handbook.SkillPage(name)
	}
	tabs := func(pages ...handbook.Page) (all []tab) {
		for _, page := range pages {
			all = append(all, h.tabOf(page, open))
		}
		return all
	}
	skills, memories := agent.Shelf.Pages()
	p.Own, p.Skills, p.Memories = tabs(handbook.Persona, handbook.Memory, handbook.Ordinance), tabs(skills...), tabs(memories...)
	_, err := h.Inbox.Goals.Waves.Folders.Visit(v.Context(), p.ID)
	if err == nil {
		p.Content, p.Version, err = agent.Shelf.Open(open)
	}
	switch {
	case err != nil:
		p.Problem = h.Chat.Language.Explain(err)
	case h.Chat.Secrets.In([]byte(p.Content)): // which saving would replace with its mask
		p.Problem = h.word("holdsSecret")
	case p.Content == "" && open.IsSkill():
		p.Content = "---\nname: " + h.tabOf(open, open).Label + "\ndescription: \n---\n"
	}
	p.Open = h.tabOf(open, open)
	return p
}

func (h *Handler) savePage(f form) (outcome, error) {
	if h.Chat.Secrets.In([]byte(f.field("content"))) {
		return refusal(h.word("holdsSecret")), nil
	}
	agent, err := h.Inbox.Goals.Waves.Folders.Visit(f.Context(), agents.ID(f.PathValue("agent")))
	if err != nil {
		return h.refuse(err), nil
	}
	version, err := agent.Shelf.Save(handbook.Page(f.field("page")), f.field("content"), handbook.Version(f.field("version")))
	if err != nil {
		return h.refuse(err), nil
	}
	return outcome{Notice: h.word("savedPage"), Version: string(version)}, nil
}
