package tools

import (
	"context"

	"goalpost/internal/llm"
)

// Worker is an outside agent that does a whole turn with tools of its own.
type Worker interface {
	// Work fills in the report as far as it is known beside an error too.
	Work(ctx context.Context, job Job) (Report, error)
}

// Job is one turn for a [Worker].
type Job struct {
	// Folder is the work folder's absolute path.
	Folder string
	// Prompt is the whole request, history included.
	Prompt string
	Media  []llm.Media
	// Said is given each piece of the answer's text, and "" for any other sign of life.
	// Using is told of each tool call as it begins. Both are quick.
	Said  func(piece string)
	Using func(title string)
	// Permit asks an owner, which may take long. what is one printable line, and the
	// same for the same action.
	Permit func(ctx context.Context, what string) (allowed bool, _ error)
}

// Report is what a [Worker] says of its turn.
type Report struct {
	Text      string
	Truncated bool
	Usage     llm.Usage
	Deeds     []Deed
}

// Deed is one of a [Worker]'s own tool calls.
type Deed struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments,omitempty"`
	Result    string `json:"result,omitempty"`
	// Paths are relative to the work folder.
	Paths      []string `json:"paths,omitempty"`
	Failed     bool     `json:"failed,omitempty"`
	Unfinished bool     `json:"unfinished,omitempty"`
	Mutates    bool     `json:"mutates,omitempty"`
}
