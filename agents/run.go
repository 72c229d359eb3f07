package agents

import (
	"context"
	"slices"
	"strings"
	"time"

	"goalpost/agents/handbook"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

// run is a turn in progress. Its state follows from the steps alone, so a live
// turn and a resumed one cannot differ.
type run struct {
	*Agent
	turn    *Turn
	book    handbook.Book
	offered []tools.Tool
	answer  Answer

	steps    int
	messages []llm.Message // the turn's own, from its request on
	rounds   int
	remark   string         // the latest reply's text
	pending  []llm.ToolCall // the latest reply's calls that have no result
	begun    bool           // the first of those has a recorded intent
	fresh    bool           // one of the latest reply's calls was no repeat
	over     bool           // a tool has ended the turn
	repeats  repeats
}

var rememberSpec = i18n.Once(handbook.RememberSpec)

func (r *run) begin(ctx context.Context) (err error) {
	if r.book, err = r.Shelf.Read(); err != nil {
		return err
	}
	request := r.turn.Request
	r.offered = slices.Concat(r.Tools, r.turn.Tools, r.book.SkillTools(r.Language))
	if r.turn.Scope != "" {
		recalled, err := r.Shelf.Recall(r.turn.Scope)
		if err != nil {
			return err
		}
		if recalled != "" { // last, since it changes, and all before it is cached
			request.Text += "\n\n" + r.Language.Text(i18n.HandbookRecalled) + "\n" + r.Secrets.Hide(recalled)
		}
		if r.Remembers {
			r.offered = append(r.offered, tools.Tool{Spec: rememberSpec(r.Language), Prepare: r.Shelf.Remember(r.Language, r.turn.Scope)})
		}
	}
	r.messages = []llm.Message{request}
	for _, step := range r.turn.Journal {
		r.apply(step)
	}
	var needed []string
	for _, call := range r.pending {
		needed = append(needed, call.Name)
	}
	remote, faults := r.RemoteTools(ctx, needed...)
	if room := max(0, maxTools-len(r.offered)); len(remote) > room {
		remote, faults = remote[:room], append(slices.Clip(faults), i18n.Error(i18n.RemoteTooMany, room))
	}
	var why []string
	for _, fault := range faults {
		why = append(why, r.Language.Explain(fault))
	}
	r.offered, r.answer.Lacking = append(r.offered, remote...), r.Secrets.Hide(strings.Join(why, "; "))
	return nil
}

func (r *run) loop(ctx context.Context) (llm.Reply, error) {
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
		reply, err := r.ask(ctx, request)
		if llm.IsOverflow(err) && r.squeeze() {
			continue
		}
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

func (r *run) commit(step Step) error {
	if err := r.turn.Record(step); err != nil {
		return err
	}
	r.apply(step)
	return nil
}

func (r *run) apply(step Step) {
	switch {
	case step.Reply != nil:
		r.messages = append(r.messages, llm.Message{Role: llm.Assistant, Text: step.Reply.Text, Calls: step.Reply.Calls, Native: step.Reply.Native})
		r.pending, r.remark, r.fresh = step.Reply.Calls, step.Reply.Text, false
		r.rounds++
	case step.Result != nil:
		r.repeats.note(r.pending[0], *step.Result, r.begun)
		r.messages = append(r.messages, llm.Message{Role: llm.Tool, CallID: r.pending[0].ID, Text: step.Result.Text})
		r.pending, r.over, r.fresh = r.pending[1:], r.over || step.Result.Final, r.fresh || !step.Result.Repeat
	}
	r.steps, r.begun = r.steps+1, step.Intent
}

// answerCall gives the first pending call its result.
func (r *run) answerCall(ctx context.Context) error {
	call := r.pending[0]
	switch {
	case r.begun:
		return r.commit(Step{Result: r.unknown()})
	case r.repeats.spent(call):
		result := r.result(tools.Output{}, i18n.Error(i18n.ToolRepeated))
		result.Repeat = true
		return r.commit(Step{Result: result})
	}
	r.turn.Progress.calling(r.remark, call.Name, tools.Reason(call))
	action, refusal := r.prepare(call)
	if refusal == nil {
		if refusal = r.turn.Gate.Admit(r.steps, call, action.Command); endsTurn(refusal) {
			return refusal
		}
	}
	if refusal != nil {
		result := r.result(tools.Output{}, refusal)
		result.Refused = action.Mutates
		return r.commit(Step{Result: result, Paths: action.Paths})
	}
	if action.Commit != nil {
		output, err := action.Commit(r.steps)
		if endsTurn(err) {
			return err
		}
		return r.commit(Step{Result: r.result(output, err)})
	}
	if action.Mutates {
		return r.change(action.Paths, func() *Result {
			result := r.result(action.Run(ctx))
			if action.Paths == nil && result.Status == Failed && ctx.Err() != nil {
				return r.unknown() // a program or a server was cut off, at who knows what point
			}
			return result
		})
	}
	output, err := action.Run(ctx)
	if ctx.Err() != nil {
		return ctx.Err() // it was cut short, and is safe to repeat
	}
	return r.commit(Step{Result: r.result(output, err), Paths: action.Paths})
}

// endsTurn tells an error of the gateway's own from one that is for the model.
func endsTurn(err error) bool { return err != nil && !i18n.Explained(err) }

// change runs a call that may change something, between its intent and its result.
func (r *run) change(paths []string, do func() *Result) error {
	intent, after := Step{Intent: true, Paths: paths}, func() (_, _ *Snapshot) { return nil, nil }
	if r.turn.Camera != nil {
		intent.Files, after = r.turn.Camera(paths)
	}
	if err := r.commit(intent); err != nil {
		return err
	}
	step := Step{Result: do(), Paths: paths}
	step.Were, step.Files = after()
	step.At = time.Now()
	return r.commit(step)
}

func (r *run) result(output tools.Output, err error) *Result {
	result := Result{Status: OK, Output: output}
	if err != nil {
		result.Status, result.Text = Failed, r.Language.Text(i18n.ToolFailed, r.Language.Explain(err))
	}
	if output.Uncertain {
		result.Status = Unknown
	}
	result.Text = r.Secrets.Hide(result.Text)
	return &result
}

func (r *run) unknown() *Result {
	return &Result{Status: Unknown, Text: r.Language.Text(i18n.ToolOutcomeUnknown)}
}

var flaws = map[llm.Flaw]i18n.Phrase{llm.CutOff: i18n.ToolCutOff, llm.Masked: i18n.ToolMasked}

func (r *run) prepare(call llm.ToolCall) (tools.Action, error) {
	var names []string
	for _, tool := range r.offered {
		if tool.Spec.Name == call.Name {
			action, err := tool.Prepare(call.Arguments)
			if call.Flaw != "" {
				err = i18n.Error(flaws[call.Flaw])
			} else if r.turn.ReadOnly && action.Mutates {
				err = i18n.Error(i18n.ToolReadOnly)
			}
			return action, err
		}
		names = append(names, tool.Spec.Name)
	}
	return tools.Action{}, i18n.Error(i18n.ToolMissing, call.Name, strings.Join(names, ", "))
}
