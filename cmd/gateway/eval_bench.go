package main

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/teams"
	"goalpost/internal/config"
	"goalpost/internal/eval"
	"goalpost/internal/i18n"
	"goalpost/internal/tools"
	"goalpost/internal/tools/files"
	"goalpost/store"
	"goalpost/store/bolt"
)

// bench wires the agent and the models as a gateway would, but for temporary folders.
func (e evaluation) bench() (b eval.Bench, _ error) {
	id := cmp.Or(strings.ToLower(e.Agent), e.settings.Fallback())
	a, found := e.settings.Agents[id]
	if !found {
		return b, i18n.Error(i18n.EvalUnknownAgent, id, e.language().List(slices.Sorted(maps.Keys(e.settings.Agents))))
	} else if a.Runtime == config.ACPRuntime {
		return b, i18n.Error(i18n.EvalCodingAgent, id)
	}
	if e.Matrix { // a fallback's work would be put down to the model that failed
		e.settings.Models = maps.Clone(e.settings.Models)
		for name, m := range e.settings.Models {
			m.Fallback = ""
			e.settings.Models[name] = m
		}
	}
	e.connect()
	roster, err := e.agents()
	if err != nil {
		return b, err
	}
	agent := roster.Get(agents.ID(id))
	if err := e.commands(a).Check(); err != nil && a.Capabilities.Has("run") {
		e.say(i18n.StartCannotRun, id, e.language().Explain(err))
	}
	leftOut := toolsLeftOut(a, agent)
	if len(leftOut) > 0 {
		e.warn(i18n.Error(i18n.EvalLeftOut, e.language().List(leftOut)))
	}
	return eval.Bench{
		AgentID: agents.ID(id), Agent: *agent, Goals: e.goals(e.settings), Log: e.log,
		OpenStore: func(path string) (store.Store, error) { return bolt.Open(path) },
		Equip: func(temporary string) (eval.Folder, []tools.Tool) {
			folder, commands := files.New(filepath.Join(temporary, "workspace"), e.language(), e.secrets), e.commands(a)
			policy := &commands.Policy
			policy.Work, policy.Home, policy.Hidden = folder.Path(), filepath.Join(temporary, "run-home"), append(policy.Hidden, a.Workspace())
			return folder, slices.DeleteFunc(e.tools(a, folder, commands), func(t tools.Tool) bool { return slices.Contains(leftOut, t.Spec.Name) })
		},
	}, nil
}

// toolsLeftOut names those that need an owner, or that nothing would keep to a temporary folder.
func toolsLeftOut(a config.Agent, agent *agents.Agent) (names []string) {
	for _, tool := range agent.Tools {
		name, guards := tool.Spec.Name, agent.Guards()
		if guards.EachCall.Has(name) || guards.Scoped.Has(name) || name == "run" && !a.Run.Sandbox {
			names = append(names, name)
		}
	}
	return names
}

// checkKeys refuses to start unless every model that the trials use can be asked.
func (e evaluation) checkKeys(bench eval.Bench, trials []eval.Trial) error {
	var used []string
	for _, t := range trials {
		used = append(append(used, t.Seat.Model), bench.Teammates(t)...)
		if t.Seat.Role != teams.Verifier {
			used = append(used, e.settings.Dispatch.JudgeModel)
		}
		if t.Seat.Role != teams.Executor && t.Case.Kind() == eval.WorkCase {
			used = append(used, e.settings.Agents[string(bench.AgentID)].Model)
		}
	}
	for _, name := range slices.Sorted(slices.Values(used)) {
		if variable := e.settings.Models[name].Needs(); variable != "" {
			return i18n.Error(i18n.EvalNeedsKey, name, variable)
		}
	}
	return nil
}
