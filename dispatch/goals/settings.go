package goals

import (
	"context"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/spend"
	"goalpost/goal"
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

	Judge judge.Judge
	// JudgeModelID is the server's name for Judge.Model.
	JudgeModelID string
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
	return store.Update(ctx, d.Store, requestAdmission)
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
