package child

import (
	"context"
	"errors"
	"io"
	"os"
	"time"
)

// closeGrace is how long a process may take to end by itself once its input has.
const closeGrace = time.Second

// Process is a command that is talked to for as long as it runs.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.ReadCloser

	cancel func()
	done   chan struct{}
	result Result
}

// Start starts the command, with no time limit. The caller must call Stop.
func (c Command) Start() (_ *Process, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Process{cancel: cancel, done: make(chan struct{})}
	cmd := c.prepare(ctx)
	// Not StdoutPipe, which Wait would close on what has not been read yet.
	stdout, childsEnd, err := os.Pipe()
	if err != nil {
		cancel()
		return nil, err
	}
	defer childsEnd.Close()
	var stderr tail
	p.Stdout, cmd.Stdout, cmd.Stderr = stdout, childsEnd, &stderr
	if p.Stdin, err = cmd.StdinPipe(); err == nil {
		started := make(chan error)
		go func() {
			defer close(p.done)
			code, err := execute(cmd, func() { close(started) })
			if err != nil {
				started <- err
			}
			p.result = Result{Stderr: stderr.text(c.Secrets), Code: code}
		}()
		err = <-started
	}
	if err != nil {
		cancel()
		return nil, errors.Join(err, stdout.Close())
	}
	return p, nil
}

// Done is closed once the process and its children have ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop ends the process and its children, and returns how it ended, without its
// Stdout. It may be called again.
func (p *Process) Stop() Result {
	_ = p.Stdin.Close()
	defer time.AfterFunc(closeGrace, p.cancel).Stop()
	<-p.done
	p.cancel()
	_ = p.Stdout.Close()
	return p.result
}
