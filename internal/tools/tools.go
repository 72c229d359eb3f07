// Package tools is the contract between an agent and the things it can do.
// Each family of tools has a subpackage.
package tools

import (
	"context"
	"encoding/json"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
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

// Action is a call that is ready to run.
type Action struct {
	// Mutates is set if the call may change anything. Such a call is journaled
	// before it runs, and is never repeated after a crash.
	Mutates bool
	// Run returns the result for the model. Its error, too, goes to the model
	// and does not end the turn.
	Run func(context.Context) (string, error)
}

// Typed returns a Prepare that decodes the arguments into A. An unknown
// argument is refused, since ignoring it would do something that was not meant.
func Typed[A any](prepare func(A) (Action, error)) func(string) (Action, error) {
	return func(arguments string) (Action, error) {
		var args A
		decoder := json.NewDecoder(strings.NewReader(arguments))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&args); err != nil {
			return Action{}, i18n.Error(i18n.ToolBadArguments, err.Error())
		}
		if surplus := strings.TrimSpace(arguments[decoder.InputOffset():]); surplus != "" {
			return Action{}, i18n.Error(i18n.ToolSurplusArguments)
		}
		return prepare(args)
	}
}
