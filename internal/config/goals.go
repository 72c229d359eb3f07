package config

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Goals are the sections that may change while the gateway runs.
type Goals struct {
	Dispatch         Dispatch         `koanf:"dispatch"`
	GoalLoop         GoalLoop         `koanf:"goal_loop"`
	DispatchGuard    DispatchGuard    `koanf:"dispatch_guard"`
	TaskForwardModel TaskForwardModel `koanf:"task_forward_model"`
	Checks           map[string]Check `koanf:"checks"`
	Spend            Spend            `koanf:"spend"`
	Delegation       Delegation       `koanf:"delegation"`
	Team             Team             `koanf:"team"`
	Matrix           Matrix
}

// Spend is [spend]. Tokens are effective ones, and 0 is no cap.
type Spend struct {
	RequestTokens  int     `koanf:"request_tokens"`
	GoalTokens     int     `koanf:"goal_tokens"`
	AgentDayTokens int     `koanf:"agent_day_tokens"`
	RequestUSD     float64 `koanf:"request_usd"`
	GoalUSD        float64 `koanf:"goal_usd"`
	AgentDayUSD    float64 `koanf:"agent_day_usd"`
}

// Dispatch is [dispatch].
type Dispatch struct {
	Enabled            bool    `koanf:"enabled"`
	JudgeModel         string  `koanf:"judge_model"`
	JudgeEffort        string  `koanf:"judge_effort"`
	TwoStageJudge      bool    `koanf:"two_stage_judge"`
	GroundingPrecheck  bool    `koanf:"grounding_precheck_enabled"`
	StrictReplyParsing string  `koanf:"strict_reply_parsing"`
	Judge              string  `koanf:"judge"`
	JudgeCommand       Command `koanf:"judge_command"`
	JudgeTimeoutSecs   float64 `koanf:"judge_timeout_secs"`

	Policy             string     `koanf:"policy"`
	Admission          string     `koanf:"admission"`
	EphemeralMaxActive int        `koanf:"ephemeral_max_active"`
	QueueMaxDepth      int        `koanf:"queue_max_depth"`
	QueueItemTTLSecs   float64    `koanf:"queue_item_ttl_secs"`
	TeamBudget         TeamBudget `koanf:"team_budget"`
}

// ExternalJudge is the value of Dispatch.Judge with which JudgeCommand counts.
const ExternalJudge = "external"

// GoalLoop is [goal_loop].
type GoalLoop struct {
	IterationCap          int     `koanf:"iteration_cap"`
	IterationCapSimple    int     `koanf:"iteration_cap_simple"`
	WallClockHours        float64 `koanf:"wall_clock_hours"`
	MaxConcurrent         int     `koanf:"max_concurrent"`
	ResumeOnRestart       string  `koanf:"resume_on_restart"`
	CriteriaLedger        string  `koanf:"criteria_ledger"`
	StalledSecs           float64 `koanf:"stalled_secs"`
	ProgressReportMinutes float64 `koanf:"progress_report_minutes"`
	ToolStreakAdvisory    bool    `koanf:"tool_streak_advisory"`
	SteeringEnabled       bool    `koanf:"steering_enabled"`
	PlannerEnabled        bool    `koanf:"planner_enabled"`
}

// DispatchGuard is [dispatch_guard].
type DispatchGuard struct {
	WindowSecs   int `koanf:"window_secs"`
	MaxInWindow  int `koanf:"max_in_window"`
	CooldownSecs int `koanf:"cooldown_secs"`

	MaxHopDepth         int `koanf:"max_hop_depth"`
	RoleTeamMaxInWindow int `koanf:"role_team_max_in_window"`
}

// TaskForwardModel is [task_forward_model].
type TaskForwardModel struct {
	Enabled bool `koanf:"enabled"`
}

// Check is [checks.<name>].
type Check struct {
	Command     Command `koanf:"command"`
	TimeoutSecs float64 `koanf:"timeout_secs"`
}

// Command is a program and its arguments.
type Command []Argument

// Argument is the one kind of text that keeps the spaces around it.
type Argument string

// Args returns the command as plain strings.
func (c Command) Args() (args []string) {
	for _, a := range c {
		args = append(args, string(a))
	}
	return args
}

func defaultGoals() Goals {
	return Goals{
		Dispatch: Dispatch{
			Enabled: true, JudgeModel: DefaultModel, TwoStageJudge: true, GroundingPrecheck: true, StrictReplyParsing: "shadow",
			Judge: "mav", JudgeCommand: Command{}, JudgeTimeoutSecs: 120,
			Policy: "fixed_hierarchy", Admission: "queue", EphemeralMaxActive: 32, QueueMaxDepth: 64, QueueItemTTLSecs: 600,
			TeamBudget: TeamBudget{MaxSpawnsPerTask: 12, MaxTurnsPerRole: 3},
		},
		GoalLoop: GoalLoop{
			IterationCap: 5, IterationCapSimple: 3, WallClockHours: 24, MaxConcurrent: 3, ResumeOnRestart: "pause", CriteriaLedger: "enforce",
			StalledSecs: 600, ProgressReportMinutes: 10, ToolStreakAdvisory: true, SteeringEnabled: true,
		},
		DispatchGuard:    DispatchGuard{WindowSecs: 60, MaxInWindow: 20, CooldownSecs: 60, MaxHopDepth: 5, RoleTeamMaxInWindow: 60},
		Delegation:       Delegation{MaxHops: 8, AskTimeoutSecs: 600},
		Team:             Team{Gate: "auto"},
		TaskForwardModel: TaskForwardModel{Enabled: true},
		Spend:            Spend{RequestTokens: 1_000_000, GoalTokens: 3_000_000, AgentDayTokens: 20_000_000, RequestUSD: 5, GoalUSD: 15, AgentDayUSD: 50},
	}
}

const (
	day             = 24 * 60 * 60
	checkTimeoutSec = 300
)

var (
	efforts   = []string{"", "none", "minimal", "low", "medium", "high", "xhigh"}
	checkName = regexp.MustCompile(`^[\pL\d][\pL\pM\d_.-]*$`)
)

func (k *checker) goals(c *Config) {
	d, loop, guard := &c.Dispatch, &c.GoalLoop, c.DispatchGuard
	k.modelName("dispatch.judge_model", &d.JudgeModel, c.Models)
	k.oneOf("dispatch.judge_effort", &d.JudgeEffort, efforts...)
	k.oneOf("dispatch.strict_reply_parsing", &d.StrictReplyParsing, "off", "shadow", "enforce")
	if k.oneOf("dispatch.judge", &d.Judge, "mav", ExternalJudge); d.Judge == ExternalJudge {
		k.command("dispatch.judge_command", d.JudgeCommand)
	}
	k.between("dispatch.judge_timeout_secs", d.JudgeTimeoutSecs, 0.1, day)

	k.between("goal_loop.iteration_cap", float64(loop.IterationCap), 1, 100)
	k.between("goal_loop.iteration_cap_simple", float64(loop.IterationCapSimple), 1, 100)
	k.between("goal_loop.wall_clock_hours", loop.WallClockHours, 0.0001, 8760)
	k.between("goal_loop.max_concurrent", float64(loop.MaxConcurrent), 1, 10_000)
	k.oneOf("goal_loop.resume_on_restart", &loop.ResumeOnRestart, "pause", "auto")
	k.oneOf("goal_loop.criteria_ledger", &loop.CriteriaLedger, "off", "report", "enforce")
	k.between("goal_loop.stalled_secs", loop.StalledSecs, 0, day)
	loop.ProgressReportMinutes = max(0, loop.ProgressReportMinutes)
	k.between("goal_loop.progress_report_minutes", loop.ProgressReportMinutes, 0, day)

	k.between("dispatch_guard.window_secs", float64(guard.WindowSecs), 1, day)
	k.between("dispatch_guard.max_in_window", float64(guard.MaxInWindow), 1, 1_000_000)
	k.between("dispatch_guard.cooldown_secs", float64(guard.CooldownSecs), 1, day)

	s := c.Spend
	for key, value := range map[string]float64{
		"request_tokens": float64(s.RequestTokens), "goal_tokens": float64(s.GoalTokens), "agent_day_tokens": float64(s.AgentDayTokens),
		"request_usd": s.RequestUSD, "goal_usd": s.GoalUSD, "agent_day_usd": s.AgentDayUSD,
	} {
		if k.between("spend."+key, value, 0, 1e12); value > 0 && value < 0.0001 {
			k.fail("spend."+key, "is too small to allow any call; 0 turns the cap off")
		}
	}

	c.Checks = k.each("checks", c.Checks, func(key string, check Check) Check {
		if !isName(checkName, strings.TrimPrefix(key, "checks.")) {
			k.fail(key, "needs a name of up to 40 letters, digits, dots, - and _")
		}
		k.command(key+".command", check.Command)
		check.TimeoutSecs = cmp.Or(check.TimeoutSecs, checkTimeoutSec)
		k.between(key+".timeout_secs", check.TimeoutSecs, 0.1, day)
		return check
	})
}

// command finds the program, and a script for it to run, from the config's folder. A
// check runs in a work folder, where those paths would name files that the agent can write.
func (k *checker) command(key string, c Command) {
	if len(c) == 0 || strings.TrimSpace(string(c[0])) == "" {
		k.fail(key, "is missing: give a program and its arguments, as a list")
		return
	}
	c[0] = Argument(strings.TrimSpace(string(c[0])))
	script := 1 + slices.IndexFunc(c[1:], func(a Argument) bool { return !strings.HasPrefix(string(a), "-") })
	for _, i := range []int{0, script} {
		path, err := absolute(string(c[i]), k.dir)
		info, missing := os.Stat(path)
		switch {
		case err != nil:
			k.fail(key, "%v", err)
		case i == 0 && filepath.Base(string(c[0])) != string(c[0]), i > 0 && missing == nil && info.Mode().IsRegular():
			c[i] = Argument(path)
		}
	}
	if _, err := exec.LookPath(string(c[0])); err != nil {
		k.fail(key, "cannot be run: %s: %v", c[0], errors.Unwrap(err))
	}
}
