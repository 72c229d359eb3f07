// Package tools is the contract between an agent and the things it can do.
// Each family of tools has a subpackage.
package tools

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"goalpost/internal/digest"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// MaxOutput bounds a result, in characters. A tool that cuts its output says
// how much is missing and how to get it.
const MaxOutput = 12_000

// Tool is one thing that an agent can do.
type Tool struct {
	Spec llm.ToolSpec
	// Prepare reads a call's JSON arguments. It has no effect.
	Prepare func(arguments string) (Action, error)
}

// Source has tools that come and go, as a server's do.
type Source interface {
	// Tools returns them in a stable order, and an error for each server that has none
	// to give. It waits only for a first connection, and not for long, unless that
	// server has one of the needed tools.
	Tools(ctx context.Context, needed ...string) ([]Tool, []error)
}

// Action is a call that is ready to run.
type Action struct {
	// Mutates is set if the call may change anything. Such a call is journaled
	// before it runs, and is never repeated after a crash.
	Mutates bool
	// Paths are the files or folders that the call reads or, if it Mutates, may change.
	// With none, a call that Mutates may change any. Both fields hold as far as they are
	// known even if Prepare fails.
	Paths []string
	// Command, if set, is a command line that no list allows. An owner must, first.
	Command string
	// Run's error goes to the model in place of its text, and does not end the turn.
	Run func(context.Context) (Output, error)
	// Commit stands in for Run if the call's whole effect is in the store. It is given the
	// call's place in the journal, and has its effect once however often it is given that.
	// An error that is no [i18n.Explainer] ends the turn, which can be run again.
	Commit func(step int) (Output, error)
}

// Output is what a call gives.
type Output struct {
	// Text is for the model.
	Text string `json:"text"`
	// Parcel is for the chat. It is posted in the commit that records the call,
	// and so exactly once.
	Parcel *Parcel `json:"parcel,omitempty"`
	// Final ends the turn, once the other calls of the same reply have run.
	Final bool `json:"final,omitempty"`
	// Unlocks is set if calls that were refused before may now run.
	Unlocks bool `json:"unlocks,omitempty"`
	// Uncertain goes with an error, if the call may have taken effect all the same.
	Uncertain bool `json:"-"`
}

// Parcel is a file on its way to a person.
type Parcel struct {
	// Path is where it was in the work folder.
	Path string `json:"path"`
	// Copy names the copy that is sent. It is empty if the chat takes no files.
	Copy string `json:"copy,omitempty"`
	digest.File
	Made time.Time `json:"made"`
}

// maxReason keeps a reason to one thin line.
const maxReason = 60

// Explained belongs in the arguments of every tool whose spec is from [Spec].
type Explained struct{ Reason string }

// Spec describes a tool that takes the given arguments, and a reason for the call.
func Spec(lang i18n.Language, name string, description i18n.Phrase, arguments ...llm.Property) llm.ToolSpec {
	reason := llm.Property{Name: "reason", Optional: true, Schema: llm.Schema{Type: "string", Description: lang.Text(i18n.ToolArgReason)}}
	return llm.ToolSpec{Name: name, Description: lang.Text(description), Parameters: llm.Object(append([]llm.Property{reason}, arguments...)...).JSON()}
}

// Reason returns why the model says that it makes a call, or "". Nothing checks it.
func Reason(call llm.ToolCall) string {
	var arguments Explained
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // the tool itself reports bad ones
	return text.Clip(text.OneLine(arguments.Reason), maxReason)
}

// Typed returns a Prepare that decodes the arguments into A. An unknown
// argument is refused, since ignoring it would do something that was not meant.
func Typed[A any](prepare func(A) (Action, error)) func(string) (Action, error) {
	return func(arguments string) (Action, error) {
		var args A
		decoder := json.NewDecoder(strings.NewReader(arguments))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&args); err != nil {
			return Action{}, i18n.Error(i18n.ToolBadArguments, err)
		}
		if surplus := strings.TrimSpace(arguments[decoder.InputOffset():]); surplus != "" {
			return Action{}, i18n.Error(i18n.ToolSurplusArguments)
		}
		return prepare(args)
	}
}
