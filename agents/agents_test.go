package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"goalpost/agents/handbook"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
	"goalpost/internal/tools/files"
)

type modelFunc func(llm.Request) llm.Reply

func (f modelFunc) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	return f(req), nil
}

// counting returns the tools "pay", which changes something, and "look", which
// does not. They count their runs by argument.
func counting(runs map[string]int) (all []tools.Tool) {
	for _, name := range []string{"pay", "look"} {
		all = append(all, tools.Tool{Spec: llm.ToolSpec{Name: name}, Prepare: func(argument string) (tools.Action, error) {
			return tools.Action{Mutates: name == "pay", Run: func(context.Context) (tools.Output, error) {
				runs[argument]++
				return tools.Output{Text: "did " + argument}, nil
			}}, nil
		}})
	}
	return all
}

// threeCalls makes three calls that share an id, then answers with their results.
func threeCalls(req llm.Request) llm.Reply {
	if len(req.Messages) == 1 {
		return llm.Reply{Calls: []llm.ToolCall{{ID: "0", Name: "pay", Arguments: "a"}, {ID: "0", Name: "look", Arguments: "b"}, {ID: "0", Name: "pay", Arguments: "c"}}}
	}
	var results []string
	for _, m := range req.Messages[2:] {
		result, _, _ := strings.Cut(m.Text, ":")
		results = append(results, result)
	}
	return llm.Reply{Text: strings.Join(results, ", ")}
}

type openGate struct{ Gate }

func (openGate) Admit(int, llm.ToolCall, string) error { return nil }

func hire(t *testing.T, model llm.Model, offered []tools.Tool) *Agent {
	return &Agent{Workspace: files.Folder{}, Shelf: &handbook.Shelf{Home: t.TempDir(), Folder: t.TempDir()}, Model: model, Tools: offered}
}

func question(journal Journal, record func(Step) error) *Turn {
	return &Turn{Request: llm.Message{Role: llm.User, Text: "go"}, Journal: journal, Record: record, Gate: openGate{}}
}

func unrecorded(Step) error { return nil }

func TestACrashAtAnyStepRepeatsNoChange(t *testing.T) {
	crash := errors.New("crash")
	// The steps: reply, intent a, result a, result b, intent c, result c.
	for lost, want := range []string{
		"did a, did b, did c",
		"did a, did b, did c",
		"Outcome unknown, did b, did c",
		"did a, did b, did c",
		"did a, did b, did c",
		"did a, did b, Outcome unknown",
	} {
		runs := map[string]int{}
		agent := hire(t, modelFunc(threeCalls), counting(runs))
		var journal Journal
		record := func(crashAt int) func(Step) error {
			return func(step Step) error {
				if len(journal) == crashAt {
					return crash
				}
				journal = append(journal, step)
				return nil
			}
		}
		if _, err := agent.Run(t.Context(), question(nil, record(lost))); !errors.Is(err, crash) {
			t.Fatalf("step %d: got %v, want the crash", lost, err)
		}
		if seen := len(journal.Calls()); seen < runs["a"]+runs["c"] {
			t.Errorf("step %d: the record shows %d calls after the runs %v", lost, seen, runs)
		}
		reply, err := agent.Run(t.Context(), question(slices.Clone(journal), record(-1)))
		if err != nil || reply.Text != want || runs["a"] != 1 || runs["c"] != 1 {
			t.Errorf("step %d: got %q, %v, with the runs %v; want %q", lost, reply.Text, err, runs, want)
		}
		if calls := journal.Calls(); len(calls) != 3 || !calls[0].Changed() || calls[1].Changed() || calls[2].Arguments != "c" {
			t.Errorf("step %d: the record is %+v", lost, calls)
		}
	}
}

func TestAModelThatNeverStopsIsWrappedUp(t *testing.T) {
	requests := 0
	agent := hire(t, modelFunc(func(req llm.Request) llm.Reply {
		requests++
		reply := llm.Reply{Calls: []llm.ToolCall{{Name: "invented", Arguments: fmt.Sprint(requests)}}}
		if req.ForbidTools {
			reply.Text = fmt.Sprint(req.Messages[len(req.Messages)-2:])
		}
		return reply
	}), counting(nil))
	reply, err := agent.Run(t.Context(), question(nil, unrecorded))
	if err != nil || requests != DefaultToolRounds+1 || len(reply.Calls) > 0 {
		t.Fatalf("after %d requests: %+v, %v", requests, reply, err)
	}
	for _, want := range []string{`no tool named "invented". The tools are: pay, look`, "Without tools, report"} {
		if !strings.Contains(reply.Text, want) {
			t.Errorf("%q is missing from %q", want, reply.Text)
		}
	}
}

func TestACallThatSaysNothingNewIsNotRunAThirdTime(t *testing.T) {
	// Each word is a reply, and each letter a call: a capital one pays, and the others look.
	for replies, want := range map[string]string{
		"a a a b":    "map[a:2] cut short",
		"ab ac ad e": "map[a:2 b:1 c:1 d:1 e:1]",
		"a a P a":    "map[P:1 a:3]",
		"Pa Pa Pa b": "map[P:2 a:2] cut short",
	} {
		runs, script := map[string]int{}, strings.Fields(replies)
		agent := hire(t, modelFunc(func(req llm.Request) (reply llm.Reply) {
			if req.ForbidTools {
				return llm.Reply{Text: " cut short"}
			} else if len(script) == 0 {
				return reply
			}
			for _, letter := range script[0] {
				reply.Calls = append(reply.Calls, llm.ToolCall{Name: map[bool]string{true: "pay", false: "look"}[letter < 'a'], Arguments: string(letter)})
			}
			script = script[1:]
			return reply
		}), counting(runs))
		if answer, err := agent.Run(t.Context(), question(nil, unrecorded)); err != nil || fmt.Sprint(runs)+answer.Text != want {
			t.Errorf("%s: got %v%s, %v; want %s", replies, runs, answer.Text, err, want)
		}
	}
}
