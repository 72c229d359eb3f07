package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/slack-go/slack"

	"goalpost/channels"
	"goalpost/channels/transport"
)

// retriedFor is a little less than the time for which Slack tries an event again.
const retriedFor = 4 * time.Minute

// Webhook implements [channels.Hook]. One URL serves events, commands and buttons.
func (c *Channel) Webhook(sink channels.Sink) http.Handler {
	if c.config.SigningSecret == "" {
		return nil
	}
	return &transport.Webhook{
		Sink: sink,
		Genuine: func(header http.Header, body []byte) bool {
			verifier, err := slack.NewSecretsVerifier(header, c.config.SigningSecret)
			if err == nil {
				_, err = verifier.Write(body)
			}
			return err == nil && verifier.Ensure() == nil
		},
		Forged: errors.New("no request has had a good signature yet; check signing_secret, and this machine's clock"),
		Handle: receiver{c, sink}.serve,
	}
}

func (r receiver) serve(w http.ResponseWriter, req *http.Request, body []byte) error {
	ctx := req.Context()
	var outer struct{ Challenge string }
	if json.Unmarshal(body, &outer) == nil {
		if outer.Challenge != "" {
			return answer(w, map[string]string{"challenge": outer.Challenge})
		}
		now := time.Now().Unix()
		if feed := r.feed.Load(); now-r.heard.Swap(now) >= int64(retriedFor.Seconds()) && feed != nil {
			feed.Missed() // the silence may have been a proxy that was down
		}
		return <-r.event(ctx, body)
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	command, err := slack.SlashCommandParse(req)
	switch payload := req.PostForm.Get("payload"); {
	case payload != "":
		// Slack may hang up once it has its answer, and the notice is still to come.
		r.press(context.WithoutCancel(ctx), []byte(payload), func() {
			w.Header().Set("Content-Length", "0")
			_ = http.NewResponseController(w).Flush()
		})
		return nil
	case err != nil || command.Command == "":
		return transport.ErrMalformed
	}
	return answer(w, r.command(ctx, command))
}

func answer(w http.ResponseWriter, body any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(body)
}
