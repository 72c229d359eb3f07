package wirekit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"goalpost/internal/jsonsize"
	"goalpost/internal/llm"
)

// asEvents goes by a body's first character, since servers mislabel them. A whole
// reply becomes a stream of one event.
func asEvents(body *bufio.Reader) (io.Reader, error) {
	first, _, err := body.ReadRune()
	for err == nil && strings.ContainsRune(" \t\r\n\ufeff", first) {
		first, _, err = body.ReadRune()
	}
	_ = body.UnreadRune() // which fails only for an empty body
	switch first {
	case '<':
		return nil, &llm.Failure{Kind: llm.NotFound, Detail: "it answered with text/html, not with a stream"}
	case '{', '[':
		whole, _ := io.ReadAll(io.LimitReader(body, int64(eventLimits.Bytes)+1)) // a liveBody keeps its error
		// Blank lines may have passed it off as several events.
		if excess := eventLimits.Check(whole); excess != nil {
			return nil, &llm.Failure{Kind: llm.OverLimit, Detail: excess.Error()}
		}
		event := bytes.NewBufferString("data: ")
		if err := json.Compact(event, whole); err != nil {
			return nil, fmt.Errorf("the reply is not JSON: %w", err)
		}
		if readComplaint(whole).Error != nil {
			return nil, Classify(0, whole)
		}
		event.WriteString("\n\n")
		return event, nil
	}
	return body, nil
}

func overLimit(limit int) error {
	return &llm.Failure{Kind: llm.OverLimit, Detail: fmt.Sprintf("%d MiB", limit>>20)}
}

// liveBody takes any bytes as a sign of life, the pings and comments that SDKs swallow
// too. It reports a broken stream to [Complete] and not to the SDK, as Gemini's would
// write that to standard error.
type liveBody struct {
	body   io.Reader
	shared *exchange
}

func (l *liveBody) Read(p []byte) (int, error) {
	n, err := l.body.Read(p)
	if n > 0 {
		l.shared.draft.Touch()
	}
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		err = overLimit(maxStreamBytes)
	} else if excess, over := errors.AsType[jsonsize.Excess](err); over {
		err = &llm.Failure{Kind: llm.OverLimit, Detail: excess.Error()}
	}
	l.shared.broke = err
	return n, io.EOF
}
