package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/i18n"
	"goalpost/internal/media"
)

const (
	// maxMessageMB is just under the line at which the SDK hangs up without saying why.
	maxMessageMB = 10
	// maxRequests bounds the goroutines that the SDK starts, one for each.
	maxRequests = 2000
)

// listen reads the agent's output to its end, and says why it ended.
//
// The SDK reads ahead of its handler, hangs up once 1,024 notifications wait, and
// reports an exit before it has handled those that came first. So updates are
// recorded here, which slows a hasty agent down instead, and it is given the rest.
func (t *turn) listen(output io.Reader, toSDK io.Writer) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessageMB*media.MB)
	for requests := 0; lines.Scan(); {
		var message struct {
			ID     *json.RawMessage
			Method string
			Params json.RawMessage
		}
		line := bytes.TrimSpace(lines.Bytes())
		switch err := json.Unmarshal(line, &message); {
		case len(line) == 0:
		case err != nil || message.ID == nil && message.Method == "":
			t.stray = t.Secrets.Cause(string(line))
		case message.ID == nil && message.Method != sdk.ProtocolMethodCancelRequest:
			t.record.notified(message.Method, message.Params)
		default:
			if message.ID != nil && message.Method != "" {
				if requests++; requests > maxRequests {
					return i18n.Error(i18n.ACPManyRequests, maxRequests)
				}
			}
			if _, err := fmt.Fprintf(toSDK, "%s\n", line); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return i18n.Error(i18n.ACPLongMessage, maxMessageMB)
	}
	return errGone
}

// input is an agent's standard input. It tells of a failed write itself, since the
// SDK makes that look like an error of the agent's.
type input struct {
	io.Writer
	failed func(cause error)
}

func (in input) Write(p []byte) (int, error) {
	n, err := in.Writer.Write(p)
	if err != nil {
		in.failed(errGone)
	}
	return n, err
}
