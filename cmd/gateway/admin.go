package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"strconv"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch"
	"goalpost/internal/admin"
	"goalpost/internal/config"
	"goalpost/internal/i18n"
	"goalpost/internal/tools/mcp"
)

func (s setup) page(r running) *admin.Handler {
	return admin.NewHandler(admin.Options{
		Chat: r.chat, Inbox: r.gateway.Inbox(), Home: homeFiles{s, r.gateway}, Banner: s.banner, Draining: s.drainer.draining.Load, Log: s.log,
		PublicURL: s.settings.Admin.PublicURL, MetricsToken: s.settings.Admin.MetricsToken,
	})
}

// homeFiles is the [admin.Home] of a running gateway.
type homeFiles struct {
	setup
	gateway *dispatch.Gateway
}

func (h homeFiles) Settings() ([]admin.Setting, error) {
	c, err := config.Load(h.home, h.path)
	if err == nil && !c.FromFile() { // making one would turn off the channels that the environment has turned on
		err = i18n.Error(i18n.Page["noConfigFile"])
	}
	judges := []string{"mav"}
	if len(c.Dispatch.JudgeCommand) > 0 {
		judges = append(judges, config.ExternalJudge)
	}
	return []admin.Setting{
		{Key: "dispatch.enabled", Value: strconv.FormatBool(c.Dispatch.Enabled), Choices: []string{"true", "false"}},
		{Key: "dispatch.judge", Value: c.Dispatch.Judge, Choices: judges},
		{Key: "goal_loop.resume_on_restart", Value: c.GoalLoop.ResumeOnRestart, Choices: []string{"pause", "auto"}},
		{Key: "spend.request_tokens", Value: strconv.Itoa(c.Spend.RequestTokens)},
		{Key: "delegation.ask_timeout_secs", Value: strconv.FormatFloat(c.Delegation.AskTimeoutSecs, 'f', -1, 64)},
		{Key: "language", Value: c.Language, Choices: []string{"en", "ja"}},
	}, err
}

// Change leaves the reload to the watch on the file.
func (h homeFiles) Change(ctx context.Context, settings []admin.Setting) error {
	if err := h.edit(settings); err != nil {
		return err
	}
	return h.callReload(ctx, settings...)
}

func (h homeFiles) edit(settings []admin.Setting) error {
	h.reloading.Lock()
	defer h.reloading.Unlock()
	var changes []config.Change
	for _, s := range settings {
		if !json.Valid([]byte(s.Value)) { // as numbers and booleans are
			s.Value = strconv.Quote(s.Value)
		}
		changes = append(changes, config.Change{Key: s.Key, Value: json.RawMessage(s.Value)})
	}
	return config.Edit(h.home, h.path, changes...)
}

func (h homeFiles) Roles() []string { return config.Roles(h.home) }

func (h homeFiles) Hire(ctx context.Context, name, role string) (warning string, _ error) {
	c, err := h.hire(ctx, strings.ToLower(name), role)
	if err != nil {
		return "", err
	}
	if h.reload(ctx, h.gateway); c.Fallback() != h.settings.Fallback() {
		warning = h.language().Text(i18n.AgentFallbackMoved, c.Fallback(), h.settings.Fallback())
	}
	return warning, nil
}

// hire has the agent join at once. The watch on the files cannot do that for any new folder,
// whose guards may not be written yet.
func (h homeFiles) hire(ctx context.Context, id, role string) (config.Config, error) {
	h.reloading.Lock()
	defer h.reloading.Unlock()
	folder, err := config.Hire(h.home, h.path, id, role, "")
	if err != nil {
		return config.Config{}, err
	}
	var c config.Config
	if _, err = h.adopt(ctx, agents.ID(id)); err == nil { // in place of any that was deleted
		c, err = h.admit(id)
	}
	if err != nil {
		return c, errors.Join(err, os.RemoveAll(folder))
	}
	return c, nil
}

// admit lets the agent of a new folder join. It needs h.reloading held.
func (h homeFiles) admit(id string) (config.Config, error) {
	c, err := config.Load(h.home, h.path)
	before, known := h.settings.Agents[id]
	if h.settings.Agents[id] = c.Agents[id]; err == nil && h.models[c.Agents[id].Model] == nil {
		err = i18n.Error(i18n.Page["modelIsNew"], c.Agents[id].Model)
	}
	var agent *agents.Agent
	if err == nil {
		agent, err = h.agent(id)
	}
	if err != nil {
		if h.settings.Agents[id] = before; !known {
			delete(h.settings.Agents, id)
		}
		return c, err
	}
	h.roster.Add(agents.ID(id), agent)
	return c, nil
}

func (h homeFiles) Servers() (all []admin.Server) {
	for _, s := range h.hub.Status() {
		all = append(all, admin.Server{
			Name: path.Join(s.Agent, s.Server), State: h.language().Text(serverStates[s.State]), Cause: s.Cause, Down: s.State == mcp.Failed, Tools: s.Tools, LeftOut: s.LeftOut,
		})
	}
	return all
}
