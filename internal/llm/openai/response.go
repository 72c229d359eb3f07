package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"goalpost/internal/llm"
)

const (
	maxErrorBytes = 64 << 10
	// A stream spends some 300 bytes on each token, reasoning included.
	maxStreamBytes = 256 << 20
	// drainWait is how long the end of a finished stream may take to arrive.
	drainWait = 50 * time.Millisecond
)

// classifyResponse turns an error status into a failure before the SDK sees it.
// The SDK reads error bodies without a limit, and loses the status of any that
// is not in OpenAI's shape, such as a proxy's page.
func classifyResponse(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err != nil {
		return nil, err
	}
	if res.StatusCode < http.StatusBadRequest {
		res.Body = drainingBody{http.MaxBytesReader(nil, res.Body, maxStreamBytes), res.Body}
		return res, nil
	}
	defer res.Body.Close()
	// The status decides. A body that is cut or of another shape is shown as it is.
	body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes))
	failure := classify(res.StatusCode, body)
	failure.RetryAfter = retryAfter(res.Header.Get("Retry-After"))
	return nil, failure
}

// expectStream refuses a page or a whole reply, in which the SDK would find no
// events and no error.
func expectStream(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err != nil || res.StatusCode >= http.StatusBadRequest {
		return res, err
	}
	if mediaType, _, _ := mime.ParseMediaType(res.Header.Get("Content-Type")); mediaType == "text/html" || mediaType == "application/json" {
		_ = res.Body.Close()
		return nil, &llm.Failure{Kind: llm.NotFound, Detail: "it answered with " + mediaType + ", not with a stream"}
	}
	return res, nil
}

// classifyStream classifies an error that arrives inside a stream, where
// vLLM and llama.cpp give the status as its code.
func classifyStream(err error) error {
	inside, ok := errors.AsType[*ssestream.StreamError](err)
	if !ok {
		return err
	}
	var parsed struct{ Error struct{ Code int } }
	_ = json.Unmarshal(inside.Event.Data, &parsed) // any other shape leaves it 0
	return classify(cmp.Or(parsed.Error.Code, http.StatusInternalServerError), inside.Event.Data)
}

func classify(status int, body []byte) *llm.Failure {
	var parsed struct {
		Error struct{ Message, Type, Code string }
	}
	_ = json.Unmarshal(body, &parsed) // fills in what fits
	failure := &llm.Failure{
		Kind:   llm.KindOfStatus(status),
		Detail: fmt.Sprintf("HTTP %d: %s", status, cmp.Or(parsed.Error.Message, string(body), http.StatusText(status))),
	}
	if parsed.Error.Code == "insufficient_quota" || parsed.Error.Type == "insufficient_quota" {
		failure.Kind = llm.QuotaSpent // arrives as a 429, but no wait cures it
	}
	return failure
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

// drainingBody reads to the end before it closes. The SDK closes at [DONE], and
// an HTTP/1.1 connection that has not been read to its end is not reused.
type drainingBody struct {
	io.Reader
	body io.Closer
}

func (d drainingBody) Close() error {
	defer time.AfterFunc(drainWait, func() { _ = d.body.Close() }).Stop()
	_, _ = io.CopyN(io.Discard, d.Reader, maxErrorBytes)
	return d.body.Close()
}
