package openai

import (
	"context"
	"net/http"

	sdk "github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// Wire speaks chat completions. It implements [llm.Model] and [llm.Transcriber].
type Wire struct {
	config llm.Config
	origin string
	// post is a method, since a whole client here would link every service of the SDK: 19 MB.
	post   func(ctx context.Context, path string, body, response any, _ ...option.RequestOption) error
	audio  sdk.AudioTranscriptionService
	quirks quirks
}

// New returns a wire. It does no I/O.
func New(c llm.Config) *Wire {
	options := options(c)
	return &Wire{
		config: c, origin: "openai/" + c.Model,
		post: (&sdk.Client{Options: options}).Post, audio: sdk.NewAudioTranscriptionService(options...),
	}
}

// Complete implements [llm.Model].
func (w *Wire) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return wirekit.Complete(ctx, req, func(ctx context.Context, a *wirekit.Assembly) error {
		quirks := w.quirks.load()
		body, err := w.encode(&req, quirks)
		if err != nil {
			return err
		}
		var res *http.Response
		if err = w.post(ctx, "chat/completions", body, &res); err == nil {
			defer res.Body.Close()
			err = (&chatReply{Assembly: a}).read(res, w.origin)
		}
		return w.quirks.learn(ctx, chatCues, quirks, err)
	})
}
