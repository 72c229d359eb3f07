// Package control lets the command line reach a running gateway, which holds the
// store's lock.
//
// It speaks HTTP over a Unix socket in the gateway's home. Whoever may open that
// socket may already read the store, so there is no further login. Answers are
// text for the terminal, in the gateway's language.
package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Operation is something that the command line can ask for.
type Operation string

// The operations, with their arguments.
const (
	Status   Operation = "/status"
	Audit    Operation = "/audit"
	Export   Operation = "/export"
	Allowed  Operation = "/allowed" // revoke
	Agents   Operation = "/agents"  // start, stop
	Pairings Operation = "/pairings"
	Pair     Operation = "/pair"   // code, choice
	Revoke   Operation = "/revoke" // account
)

func socketPath(home string) string { return filepath.Join(home, "control.sock") }

// Listen opens the socket. The caller must hold the store's lock, which proves
// that a socket already there was left by a crash.
func Listen(ctx context.Context, home string) (net.Listener, error) {
	path := socketPath(home)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return nil, fmt.Errorf("%w (a socket's path may have about 100 bytes; this one has %d)", err, len(path))
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// ErrNoGateway means that nothing listens on the socket.
var ErrNoGateway = errors.New("no gateway answers")

// Call asks the gateway that runs in home, and copies its answer to out.
func Call(ctx context.Context, home string, op Operation, arguments url.Values, out io.Writer) error {
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true, ResponseHeaderTimeout: 30 * time.Second,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socketPath(home))
		},
	}}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://gateway"+string(op)+"?"+arguments.Encode(), nil)
	if err != nil {
		return err
	}
	res, err := client.Do(req)
	if err != nil {
		return fmt.Errorf("%w in %s. Start it, or set GATEWAY_HOME to its home (%w)", ErrNoGateway, home, errors.Unwrap(err))
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		why, err := io.ReadAll(res.Body)
		return errors.Join(errors.New(strings.TrimSpace(string(why))), err)
	}
	_, err = io.Copy(out, res.Body)
	return err
}
