package eval

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/routing"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/internal/vault"
	"goalpost/store"
)

const (
	// atOnce is few enough for the rate limits of a new account.
	atOnce = 4
	// maxAudited is more entries than one goal leaves.
	maxAudited = 10_000
)

// Folder is a work folder, with all the file tools.
type Folder interface {
	agents.Workspace
	Tools() []tools.Tool
}

// Bench is what trials run on.
type Bench struct {
	AgentID agents.ID
	// Agent is as the config has it. Each trial replaces its Workspace and its Tools.
	Agent agents.Agent
	Goals goals.Settings
	// Equip returns a work folder below a temporary one, and the agent's tools for it.
	Equip     func(temporary string) (Folder, []tools.Tool)
	OpenStore func(path string) (store.Store, error)
	Log       zerolog.Logger
}

// Run returns the results in the order of the trials, and shows each to ended as it comes,
// one at a time. Those that ctx cut off are left out.
func (b Bench) Run(ctx context.Context, trials []Trial, ended func(Result)) []Result {
	var group errgroup.Group
	var reporting sync.Mutex
	results := make([]Result, len(trials))
	group.SetLimit(atOnce)
	for i, t := range trials {
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			if r := b.try(ctx, t); r.Verdict != NoResult || ctx.Err() == nil {
				reporting.Lock()
				defer reporting.Unlock()
				results[i] = r
				ended(r)
			}
			return nil
		})
	}
	_ = group.Wait() // a trial's failure is in its result
	return slices.DeleteFunc(results, func(r Result) bool { return r.Verdict == "" })
}

func (b Bench) try(ctx context.Context, t Trial) Result {
	end, err := b.stage(ctx, t)
	r, lang := end.result(t), b.Agent.Language
	notes := end.standIns
	if !r.wentWell() {
		notes = append([]string{end.Waiting, end.Feedback}, notes...)
	}
	if end.flaw != nil && r.Verdict != NoResult {
		notes = append(notes, lang.Explain(end.flaw))
	}
	if err != nil {
		notes = append(notes, lang.Explain(err))
	}
	r.Case = b.shown(r.Case)
	for _, note := range notes {
		if note = b.shown(note); note != "" && !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	return r
}

// shown makes a model's, a server's or a file's words fit for a terminal.
func (b Bench) shown(words string) string { return text.Printable(b.Agent.Secrets.Cause(words)) }

// stage sets up a gateway for one trial, runs it, and leaves nothing behind.
func (b Bench) stage(ctx context.Context, t Trial) (end ending, err error) {
	parent, err := filepath.Abs(os.TempDir()) // as the tools need it
	if err != nil {
		return end, err
	}
	home, err := os.MkdirTemp(parent, "goalpost-eval-")
	if err != nil {
		return end, err
	}
	defer func() { err = errors.Join(err, remove(home)) }()
	agent, settings := b.cast(t)
	folder, own := b.Equip(home)
	if agent.Workspace, agent.Tools = folder, own; t.Case.Kind() == JudgeCase {
		agent.Model, agent.ModelID, agent.ContextTokens, agent.Tools = script{t.Case, folder}, "", 0, folder.Tools()
	}
	if err := os.MkdirAll(folder.Path(), 0o700); err != nil {
		return end, err
	}
	for _, name := range sorted(t.Case.Files) {
		if err := folder.Save(name, strings.NewReader(t.Case.Files[name])); err != nil {
			return end, err
		}
	}
	db, err := b.OpenStore(filepath.Join(home, "store.db"))
	if err != nil {
		return end, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	gateway := dispatch.New(dispatch.Options{
		Store: db, Vault: vault.New(filepath.Join(home, "attachments")), Snapshots: vault.New(filepath.Join(home, "snapshots")),
		Channels: map[channels.Name]channels.Channel{}, Programs: true, Agents: new(agents.Roster).Add(b.AgentID, &agent), Bindings: routing.Bindings{{}: b.AgentID},
		Goals: settings, Language: agent.Language, Secrets: agent.Secrets, Log: b.Log,
	})
	running, stop := context.WithCancel(ctx)
	failed := make(chan error, 1)
	go func() {
		defer stop()
		failed <- gateway.Run(running)
	}()
	end, err = b.pursue(running, gateway, t.Case)
	stop()
	if failure := <-failed; failure != nil && !errors.Is(failure, context.Canceled) {
		err = failure
	}
	if err == nil {
		end.flaw = t.Case.flaw(folder)
	}
	return end, err
}

func (b Bench) pursue(ctx context.Context, gateway *dispatch.Gateway, c Case) (end ending, _ error) {
	id, err := gateway.SetGoal(ctx, dispatch.Caller{Name: "eval", Agent: b.AgentID}, c.Goal, c.Criteria)
	if err == nil {
		end.Summary, err = gateway.AwaitGoal(ctx, id)
	}
	if err != nil {
		return ending{}, err
	}
	entries, _, err := gateway.Audit(ctx, maxAudited)
	for _, entry := range entries {
		if slices.Contains(standInKinds, entry.Kind) {
			end.standIns = append(end.standIns, entry.Text)
		}
	}
	return end, err
}

// standInKinds are the audit entries which mean that a result is not quite that of the config.
var standInKinds = []audit.Kind{audit.Substituted, audit.JudgeDegraded, audit.TeamRefused, audit.TeamStageFailed}

// remove deletes a folder in which a command may have left read-only ones, as Go's cache does.
func remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(name, 0o700) // the removal says what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}
