package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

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

var question = []llm.Message{{Role: llm.User, Text: "go"}}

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
		agent := Agent{Workspace: files.Folder{}, Model: modelFunc(threeCalls), Tools: counting(runs)}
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
		if _, err := agent.Run(t.Context(), Turn{Messages: question, Record: record(lost)}); !errors.Is(err, crash) {
			t.Fatalf("step %d: got %v, want the crash", lost, err)
		}
		if seen := len(journal.Calls()); seen < runs["a"]+runs["c"] {
			t.Errorf("step %d: the record shows %d calls after the runs %v", lost, seen, runs)
		}
		reply, err := agent.Run(t.Context(), Turn{Messages: question, Journal: slices.Clone(journal), Record: record(-1)})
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
	agent := Agent{Workspace: files.Folder{}, Tools: counting(nil), Model: modelFunc(func(req llm.Request) llm.Reply {
		requests++
		reply := llm.Reply{Calls: []llm.ToolCall{{Name: "invented"}}}
		if req.ForbidTools {
			reply.Text = fmt.Sprint(req.Messages[len(req.Messages)-2:])
		}
		return reply
	})}
	reply, err := agent.Run(t.Context(), Turn{Messages: question, Record: func(Step) error { return nil }})
	if err != nil || requests != MaxToolRounds+1 || len(reply.Calls) > 0 {
		t.Fatalf("after %d requests: %+v, %v", requests, reply, err)
	}
	for _, want := range []string{`no tool named "invented". The tools are: pay, look`, "Without tools, report"} {
		if !strings.Contains(reply.Text, want) {
			t.Errorf("%q is missing from %q", want, reply.Text)
		}
	}
}
