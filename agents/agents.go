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
	"sync/atomic"

	"goalpost/agents/handbook"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/media"
	"goalpost/internal/secret"
	"goalpost/internal/tools"
)

// DefaultToolRounds is [Agent.ToolRounds] unless the agent says otherwise.
const DefaultToolRounds = 12

// ID is the name of an agent's folder.
type ID string

// Workspace is an agent's work folder. Paths are relative to it, and none leads out.
type Workspace interface {
	// Path returns where it is.
	Path() string
	// Save puts a file on disk, in place of any that is there.
	Save(path string, content io.Reader) error
	// Load returns a file of at most maxMiB, and its clean path.
	Load(path string, maxMiB int64) (content []byte, clean string, err error)
	// Paths lists the files that a search would come to, and reports whether it had to stop short.
	Paths(ctx context.Context) (paths []string, cut bool, err error)
	// Inspect lets look read the folder.
	Inspect(look func(fs.FS) error) error
	// Restore makes a path hold content or, with none, nothing. What was there goes to the trash.
	Restore(path string, content io.Reader) error
}

// Agent is one AI employee.
type Agent struct {
	// Description is for people who choose an agent.
	Description string
	Team        Team
	Shelf       *handbook.Shelf
	Workspace   Workspace
	// Nodes, if any, are the only ones that may work in its folder.
	Nodes    []string
	Language i18n.Language
	// Secrets are masked in tool results, since a file may hold one.
	Secrets secret.Set

	Model llm.Model
	// ModelID is the server's name for it.
	ModelID string
	Effort  llm.Effort
	// ContextTokens is the longest prompt that it takes, or 0 if nobody has said.
	ContextTokens int64
	// Carries lists the media that its wire can carry.
	Carries      []media.Type
	ShowThinking bool
	// Worker, if set, does the turns in place of Model and the tools.
	Worker tools.Worker

	Tools []tools.Tool
	// Remote, if set, has more.
	Remote                tools.Source
	Remembers, SendsFiles bool
	Notifies, Proposes    bool
	// ToolRounds is how many replies of one turn may call tools. After that the model
	// is asked once more, without them, to report what it has.
	ToolRounds int

	guards *atomic.Pointer[Guards] // shared with its copies
}

// Turn is one request to an agent.
type Turn struct {
	// Past is the conversation so far, a User and an Assistant message by turns, and
	// Preface what stands for the part before that.
	Preface string
	Past    []llm.Message
	Request llm.Message
	// Scope is the chat whose memory the turn shares, if any.
	Scope handbook.Scope
	// Tools are offered besides the agent's own. With WordsOnly, none may be called, and
	// with ReadOnly none that may change anything.
	Tools               []tools.Tool
	WordsOnly, ReadOnly bool

	// Journal holds the steps that earlier runs of this turn recorded.
	Journal Journal
	// Record puts a step on disk. If it fails, the turn ends with its error.
	Record func(Step) error
	Gate   Gate
	Meter  llm.Meter
	// Progress, if set, follows the turn.
	Progress *Progress
	// Camera, if set, keeps what each call does to files.
	Camera Camera
}

// Gate is where a person's permission is asked for.
type Gate interface {
	// Admit returns nil if the call at that step of the journal may run, and an
	// [i18n.Explainer] if it may not. Any other error ends the turn, which can be
	// run again from its journal.
	Admit(step int, call llm.ToolCall, command string) error
	// Await asks about what a [tools.Worker] wants to do, and waits for the answer.
	Await(ctx context.Context, what string) (allowed bool, _ error)
}

// Camera is called before a call that may change files, and what it returns after it.
type Camera func(paths []string) (before *Snapshot, after func() (were, are *Snapshot))

// Answer is how a turn ended.
type Answer struct {
	// Reply is the first that calls no tool. It is not recorded: the caller commits it
	// together with whatever follows from it. If a tool ends the turn, it has only what
	// the model said beside that call.
	llm.Reply
	// Dropped counts the oldest messages of [Turn.Past] that did not fit the context.
	Dropped int
	// Lacking says why some of the agent's tools could not be offered, or is empty.
	Lacking string
}

// Run does a turn, or goes on with one. Its answer is filled in as far as it is
// known beside an error too. It may shorten the turn's Preface.
func (a *Agent) Run(ctx context.Context, turn *Turn) (Answer, error) {
	r := &run{Agent: a, turn: turn}
	if err := r.begin(ctx); err != nil {
		return Answer{}, err
	}
	do := r.loop
	if a.Worker != nil && !turn.WordsOnly {
		do = r.handOff
	}
	var err error
	r.answer.Reply, err = do(ctx)
	return r.answer, err
}
