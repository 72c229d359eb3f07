package goals

import (
	"context"
	"errors"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/teams"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/llm"
	"goalpost/internal/media"
	"goalpost/judge"
	"goalpost/store"
)

// Settings are the operator's. A goal keeps the rounds, the time and the autonomy
// that it was created with; the rest is read for each attempt.
type Settings struct {
	// Enabled lets goals run. Without it they are stored and wait.
	Enabled                bool
	RoundCap, SimpleRounds int
	WallClock              time.Duration
	MaxConcurrent          int
	Autonomy               map[agents.ID]goal.Autonomy
	// ResumeOnRestart goes on with a round that a restart cut off, without asking.
	ResumeOnRestart bool

	// Stall is how long a model may send nothing before its attempt starts again, and
	// Report how long a round may finish no step before people are told. 0 is for good.
	Stall, Report time.Duration
	Guard         Guard

	// Caps hold for conversations too.
	Caps spend.Caps

	Steering, StreakAdvice, Forecast bool

	Policy Policy
	// Planner lets a goal be split into sub-goals.
	Planner bool
	// Teams holds those that the operator has asked for. They play on Models.
	Teams      map[agents.ID]teams.Wish
	TeamBudget teams.Budget
	TeamGuard  Guard
	Matrix     teams.Matrix
	Models     map[string]Model

	// These hold for conversations too.
	Waves      waves.Limits
	Delegation delegation.Settings

	Judge judge.Judge
	// JudgeModelID is the server's name for Judge.Model.
	JudgeModelID string
}

// Model is one under [models].
type Model struct {
	llm.Model
	// ID is the server's name for it.
	ID            string
	ContextTokens int64
	Carries       []media.Type
}

// TeamOf returns the team that an agent's next goal gets, or nil.
func (s Settings) TeamOf(agent agents.ID) (*teams.Spec, error) {
	wish, asked := s.Teams[agent]
	if !asked {
		return nil, nil
	}
	return wish.Resolve(s.Matrix, s.TeamBudget, func(name string) string { return llm.Family(s.Models[name].ID) })
}

func (s Settings) rounds(c goal.Contract) int {
	if c.Simple() {
		return min(s.RoundCap, s.SimpleRounds)
	}
	return s.RoundCap
}

func (s Settings) keepsLedger() bool { return s.Judge.Ledger != judge.LedgerOff }

// edition is the settings for as long as they hold.
type edition struct {
	Settings
	replaced chan struct{}
}

func newEdition(s Settings) *edition { return &edition{s, make(chan struct{})} }

func (d *Driver) settings() *edition { return d.current.Load() }

// Configure replaces the settings while goals run.
func (d *Driver) Configure(ctx context.Context, s Settings) error {
	d.Ledger.Configure(s.Caps)
	close(d.current.Swap(newEdition(s)).replaced)
	d.Delegation.Configure(s.Delegation)
	return errors.Join(d.Waves.Configure(ctx, s.Waves), store.Update(ctx, d.Store, requestAdmission))
}

func (d *Driver) awaitEnabled(ctx context.Context) error {
	for s := d.settings(); !s.Enabled; s = d.settings() {
		select {
		case <-s.replaced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
