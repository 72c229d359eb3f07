// Package agents runs a model with tools, one turn at a time.
//
// A turn records each step in a journal before it acts on it. Given that journal
// after a crash, it goes on where it stopped: no recorded reply is asked for
// again, no finished call runs again, and a call that may have changed something
// but has no result is reported to the model as "outcome unknown".
package agents

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/media"
	"goalpost/internal/secret"
	"goalpost/internal/tools"
)

// MaxToolRounds is how many replies of one turn may call tools. After that the
// model is asked once more, without them, to report what it has.
const MaxToolRounds = 12

// ID is the name of an agent's folder.
type ID string

// Roster is the agents of a gateway.
type Roster map[ID]*Agent

// Find returns an agent, or an error that says that it is gone.
func (r Roster) Find(id ID) (*Agent, error) {
	if agent, found := r[id]; found {
		return agent, nil
	}
	return nil, i18n.Error(i18n.AgentGone, id)
}

// Workspace is an agent's work folder. Paths are relative to it, and none leads out.
type Workspace interface {
	// Path returns where it is.
	Path() string
	// Save puts a file on disk, in place of any that is there.
	Save(path string, content io.Reader) error
	// Load returns a file of at most maxMiB, and its clean path.
	Load(path string, maxMiB int64) (content []byte, clean string, err error)
	// Inspect lets look read the folder.
	Inspect(look func(fs.FS) error) error
	// Restore makes a path hold content or, with none, nothing. What was there goes to the trash.
	Restore(path string, content io.Reader) error
}

// Agent is one AI employee.
type Agent struct {
	// Description is for people who choose an agent, and Persona for the model.
	Description, Persona string
	Model                llm.Model
	// ModelID is the server's name for it.
	ModelID string
	Effort  llm.Effort
	// Carries lists the media that the model's wire can carry.
	Carries   []media.Type
	Tools     []tools.Tool
	Workspace Workspace
	Language  i18n.Language
	// Secrets are masked in tool results, since a file may hold one.
	Secrets secret.Set
}

// Turn is one request to an agent.
type Turn struct {
	// Messages is the conversation so far, ending with the request.
	Messages []llm.Message
	// Journal holds the steps that earlier runs of this turn recorded.
	Journal Journal
	// Record puts a step on disk. If it fails, the turn ends with its error.
	Record func(Step) error
	// Tools are offered besides the agent's own.
	Tools []tools.Tool
	// Progress, if set, follows the turn.
	Progress *Progress
	// Snapshot, if set, is taken before and after each call that may change files.
	Snapshot func(paths []string, before bool) *Snapshot
}

// Run returns the agent's first reply that calls no tool. That reply is not
// recorded: the caller commits it together with whatever follows from it. If a
// tool ends the turn, the reply has only what the model said beside that call.
func (a *Agent) Run(ctx context.Context, turn Turn) (llm.Reply, error) {
	r := run{Agent: a, record: turn.Record, progress: turn.Progress, snapshot: turn.Snapshot}
	r.offered, r.messages = slices.Concat(a.Tools, turn.Tools), slices.Clip(turn.Messages)
	for _, step := range turn.Journal {
		r.apply(step)
	}
	for ctx.Err() == nil {
		if len(r.pending) > 0 {
			if err := r.answerCall(ctx); err != nil {
				return llm.Reply{}, err
			}
			continue
		}
		if r.over {
			return llm.Reply{Text: r.remark}, nil
		}
		request := r.request()
		reply, err := a.Model.Complete(ctx, request)
		if err != nil || len(reply.Calls) == 0 || request.ForbidTools {
			reply.Calls = nil
			return reply, err
		}
		if err := r.commit(Step{Reply: &reply}); err != nil {
			return llm.Reply{}, err
		}
	}
	return llm.Reply{}, ctx.Err()
}

// run is a turn in progress. Its state follows from the steps alone, so a live
// turn and a resumed one cannot differ.
type run struct {
	*Agent
	record   func(Step) error
	progress *Progress
	snapshot func(paths []string, before bool) *Snapshot
	offered  []tools.Tool
	messages []llm.Message
	rounds   int
	remark   string         // the latest reply's text
	pending  []llm.ToolCall // the latest reply's calls that have no result
	begun    bool           // the first of those has a recorded intent
	over     bool           // a tool has ended the turn
}

func (r *run) commit(step Step) error {
	if err := r.record(step); err != nil {
		return err
	}
	r.apply(step)
	return nil
}

func (r *run) apply(step Step) {
	r.begun = step.Intent
	switch {
	case step.Reply != nil:
		r.messages = append(r.messages, llm.Message{Role: llm.Assistant, Text: step.Reply.Text, Calls: step.Reply.Calls})
		r.pending, r.remark = step.Reply.Calls, step.Reply.Text
		r.rounds++
	case step.Result != nil:
		r.messages = append(r.messages, llm.Message{Role: llm.Tool, CallID: r.pending[0].ID, Text: step.Result.Text})
		r.pending, r.over = r.pending[1:], r.over || step.Result.Final
	}
}

func (r *run) request() llm.Request {
	system := strings.TrimSpace(r.Language.Text(i18n.AgentSystem, r.Workspace.Path()) + "\n\n" + r.Persona)
	request := llm.Request{System: system, Messages: r.messages, Effort: r.Effort, Draft: r.progress.asking()}
	for _, tool := range r.offered {
		request.Tools = append(request.Tools, tool.Spec)
	}
	if r.rounds >= MaxToolRounds {
		request.ForbidTools = true
		request.Messages = append(request.Messages, llm.Message{Role: llm.User, Text: r.Language.Text(i18n.AgentWrapUp, MaxToolRounds)})
	}
	return request
}

// answerCall gives the first pending call its result.
func (r *run) answerCall(ctx context.Context) error {
	if r.begun {
		return r.commit(Step{Result: &Result{Status: Unknown, Output: tools.Output{Text: r.Language.Text(i18n.ToolOutcomeUnknown)}}})
	}
	r.progress.calling(r.remark, r.pending[0])
	var output tools.Output
	action, err := r.prepare(r.pending[0])
	refused := err != nil && action.Mutates
	look := func(before bool) *Snapshot {
		if r.snapshot == nil || !action.Mutates || refused {
			return nil
		}
		return r.snapshot(action.Paths, before)
	}
	if err == nil {
		if action.Mutates {
			if err := r.commit(Step{Intent: true, Paths: action.Paths, Files: look(true)}); err != nil {
				return err
			}
		}
		if output, err = action.Run(ctx); ctx.Err() != nil && !action.Mutates {
			return ctx.Err() // it was cut short, and is safe to repeat
		}
	}
	result := Result{Status: OK, Output: output, Refused: refused}
	if err != nil {
		result.Status, result.Text = Failed, r.Language.Text(i18n.ToolFailed, r.Language.Explain(err))
	}
	result.Text = r.Secrets.Hide(result.Text)
	return r.commit(Step{Result: &result, Paths: action.Paths, Files: look(false)})
}

func (r *run) prepare(call llm.ToolCall) (tools.Action, error) {
	var names []string
	for _, tool := range r.offered {
		if tool.Spec.Name == call.Name {
			return tool.Prepare(call.Arguments)
		}
		names = append(names, tool.Spec.Name)
	}
	return tools.Action{}, i18n.Error(i18n.ToolMissing, call.Name, strings.Join(names, ", "))
}
