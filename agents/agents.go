// Package agents runs a model with tools, one turn at a time.
//
// A turn records each step in a journal before it acts on it. Given that journal
// after a crash, it goes on where it stopped: no recorded reply is asked for
// again, no finished call runs again, and a call that may have changed something
// but has no result is reported to the model as "outcome unknown".
package agents

import (
	"context"
	"slices"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/secret"
	"goalpost/internal/tools"
)

// MaxToolRounds is how many replies of one turn may call tools. After that the
// model is asked once more, without them, to report what it has.
const MaxToolRounds = 12

// Agent is one AI employee.
type Agent struct {
	Model llm.Model
	Tools []tools.Tool
	// Workspace is the work folder's path, for the prompt.
	Workspace string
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
}

// Run returns the agent's first reply that calls no tool. That reply is not
// recorded: the caller commits it together with whatever follows from it.
func (a *Agent) Run(ctx context.Context, turn Turn) (llm.Reply, error) {
	r := run{Agent: a, record: turn.Record, messages: slices.Clip(turn.Messages)}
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
	messages []llm.Message
	rounds   int
	pending  []llm.ToolCall // the latest reply's calls that have no result
	begun    bool           // the first of those has a recorded intent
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
		r.pending = step.Reply.Calls
		r.rounds++
	case step.Result != nil:
		r.messages = append(r.messages, llm.Message{Role: llm.Tool, CallID: r.pending[0].ID, Text: step.Result.Text})
		r.pending = r.pending[1:]
	}
}

func (r *run) request() llm.Request {
	request := llm.Request{System: r.Language.Text(i18n.AgentSystem, r.Workspace), Messages: r.messages}
	for _, tool := range r.Tools {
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
		return r.commit(Step{Result: &Result{Status: Unknown, Text: r.Language.Text(i18n.ToolOutcomeUnknown)}})
	}
	var output string
	action, err := r.prepare(r.pending[0])
	if err == nil {
		if action.Mutates {
			if err := r.commit(Step{Intent: true}); err != nil {
				return err
			}
		}
		if output, err = action.Run(ctx); ctx.Err() != nil && !action.Mutates {
			return ctx.Err() // it was cut short, and is safe to repeat
		}
	}
	result := Result{Status: OK, Text: output}
	if err != nil {
		result = Result{Status: Failed, Text: r.Language.Text(i18n.ToolFailed, r.Language.Explain(err))}
	}
	result.Text = r.Secrets.Hide(result.Text)
	return r.commit(Step{Result: &result})
}

func (r *run) prepare(call llm.ToolCall) (tools.Action, error) {
	var names []string
	for _, tool := range r.Tools {
		if tool.Spec.Name == call.Name {
			return tool.Prepare(call.Arguments)
		}
		names = append(names, tool.Spec.Name)
	}
	return tools.Action{}, i18n.Error(i18n.ToolMissing, call.Name, strings.Join(names, ", "))
}
