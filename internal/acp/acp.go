// Package acp has an outside coding agent do a turn, as a client of version 1 of
// the Agent Client Protocol. Each turn is one process and one session.
package acp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/child"
	"goalpost/internal/i18n"
	"goalpost/internal/safely"
	"goalpost/internal/secret"
	"goalpost/internal/tools"
)

const (
	// handshakeTimeout leaves time for a launcher that downloads the agent first.
	handshakeTimeout = 2 * time.Minute
	// grace is how long an agent has to wind up a turn that is over.
	grace = 2 * time.Second
)

// Agent is a [tools.Worker]. It may do several jobs at once.
type Agent struct {
	// Command gives Args and Env. It is run in each job's folder.
	Command  child.Command
	Language i18n.Language
	Secrets  secret.Set
	// Timeout bounds the work on a prompt, not counting waits for a person.
	Timeout time.Duration

	handshake time.Duration // in place of handshakeTimeout
}

// turn is one job on its way.
type turn struct {
	Agent
	job    tools.Job
	record *record
	clock  *clock
	conn   *sdk.Connection
	// end ends the turn's context, and says why.
	end context.CancelCauseFunc
	// asking is held while a person is asked.
	asking sync.Mutex

	logins []sdk.AuthMethod
	// stray is the last line of standard output that was no message.
	stray string
}

// Work does the job, and leaves no process behind. If ctx ends, the error is ctx's.
func (a Agent) Work(ctx context.Context, job tools.Job) (tools.Report, error) {
	if err := ctx.Err(); err != nil {
		return tools.Report{}, err
	}
	a.Command.Dir, a.Command.Secrets = job.Folder, a.Secrets
	a.handshake = cmp.Or(a.handshake, handshakeTimeout)
	process, err := a.Command.Start()
	if err != nil {
		return tools.Report{}, i18n.Error(i18n.ACPCannotStart, a.Secrets.Cause(err.Error()))
	}
	t := &turn{Agent: a, job: job, record: &record{editor: editor{a.Language, a.Secrets}, job: job}}
	if err = t.run(ctx, process); err != nil {
		err = cmp.Or(ctx.Err(), t.explain(err, process.Stop()))
	}
	return t.record.report(), err
}

// run sees the turn through. Once it returns, the process has ended and none of the
// job's functions is called again.
func (t *turn) run(ctx context.Context, process *child.Process) error {
	ctx, t.end = context.WithCancelCause(ctx)
	t.clock = &clock{ring: t.end}
	fromAgent, toSDK := io.Pipe()
	t.conn = sdk.NewConnection(t.handler(ctx), input{process.Stdin, t.end}, fromAgent)
	t.conn.SetLogger(slog.New(slog.DiscardHandler))

	// Apart from this goroutine, as a write to an agent that does not read heeds no context.
	var talking sync.WaitGroup
	var outcome error
	talking.Go(func() {
		defer toSDK.Close()
		t.end(safely.Do(func() error { return t.listen(process.Stdout, toSDK) }))
	})
	finished := make(chan struct{})
	talking.Go(func() {
		defer close(finished)
		outcome = safely.Do(func() error { return t.converse(ctx) })
	})

	select {
	case <-finished:
	case <-ctx.Done():
	case <-process.Done():
	}
	select {
	case <-finished:
	case <-time.After(grace):
		t.end(errGone) // if for no other reason: a child that left the group holds the pipe open
	}
	cause := context.Cause(ctx)
	t.end(nil)
	process.Stop()
	talking.Wait()
	t.asking.Lock()
	defer t.asking.Unlock()
	t.clock.stop()

	// An agent may answer and leave at once.
	if cause == nil || errors.Is(cause, errGone) && !unanswered(outcome) {
		return outcome
	}
	return cause
}
