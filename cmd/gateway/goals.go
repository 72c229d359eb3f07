package main

import (
	"time"

	"goalpost/agents"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/spend"
	"goalpost/goal"
	"goalpost/internal/child"
	"goalpost/internal/config"
	"goalpost/internal/llm"
	"goalpost/judge"
)

func seconds[N int | float64](n N) time.Duration {
	return time.Duration(float64(n) * float64(time.Second))
}

// goals returns the goal settings of c, on the models that are running.
func (s setup) goals(c config.Config) goals.Settings {
	loop, guard := c.GoalLoop, c.DispatchGuard
	settings := goals.Settings{
		Enabled: c.Dispatch.Enabled, RoundCap: loop.IterationCap, SimpleRounds: loop.IterationCapSimple,
		WallClock: seconds(loop.WallClockHours * 3600), MaxConcurrent: loop.MaxConcurrent, ResumeOnRestart: loop.ResumeOnRestart == "auto",
		Stall: seconds(loop.StalledSecs), Report: seconds(loop.ProgressReportMinutes * 60),
		Guard:    goals.Guard{Window: seconds(guard.WindowSecs), Cooldown: seconds(guard.CooldownSecs), Max: guard.MaxInWindow},
		Steering: loop.SteeringEnabled, StreakAdvice: loop.ToolStreakAdvisory, Forecast: c.TaskForwardModel.Enabled,
		Judge: s.judge(c), JudgeModelID: s.settings.Models[c.Dispatch.JudgeModel].Model, Autonomy: map[agents.ID]goal.Autonomy{},
	}
	limit := func(tokens int, usd float64) spend.Cap {
		return spend.Cap{Tokens: int64(tokens), Cost: llm.Dollars(usd)}
	}
	settings.Caps = spend.Caps{
		Request: limit(c.Spend.RequestTokens, c.Spend.RequestUSD), Goal: limit(c.Spend.GoalTokens, c.Spend.GoalUSD), Day: limit(c.Spend.AgentDayTokens, c.Spend.AgentDayUSD),
	}
	for _, source := range []config.Config{s.settings, c} { // an agent whose folder is gone keeps its level
		for id, agent := range source.Agents {
			settings.Autonomy[agents.ID(id)] = goal.Autonomy(agent.Capabilities.AutonomyLevel)
		}
	}
	s.teamwork(c, &settings)
	return settings
}

func (s setup) judge(c config.Config) judge.Judge {
	d := c.Dispatch
	j := judge.Judge{
		Model: s.models[d.JudgeModel], Effort: llm.Effort(d.JudgeEffort), Checks: map[string]child.Command{},
		Ledger: judge.Ledger(c.GoalLoop.CriteriaLedger), Parsing: judge.Parsing(d.StrictReplyParsing),
		SkipEvaluator: !d.TwoStageJudge, SkipGrounding: !d.GroundingPrecheck,
	}
	if d.JudgeModel != config.DefaultModel {
		j.Fallback = s.models[config.DefaultModel]
	}
	if d.Judge == config.ExternalJudge {
		j.External = child.Command{Args: d.JudgeCommand.Args(), Dir: c.Folder, Timeout: seconds(d.JudgeTimeoutSecs), Secrets: s.secrets}
	}
	for name, check := range c.Checks {
		j.Checks[name] = child.Command{Args: check.Command.Args(), Timeout: seconds(check.TimeoutSecs), Secrets: s.secrets}
	}
	return j
}
