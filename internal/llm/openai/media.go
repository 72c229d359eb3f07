package openai

import (
	"bytes"
	"context"
	"encoding/base64"

	sdk "github.com/openai/openai-go/v3"

	"goalpost/internal/llm"
	"goalpost/internal/media"
)

// audioFormats are all that input_audio takes.
var audioFormats = map[media.Type]string{media.MP3: "mp3", media.WAV: "wav"}

// Carries lists what this wire can put into a request. Whether the model behind
// it understands them is for the server to say.
var Carries = []media.Type{media.JPEG, media.PNG, media.PDF, media.MP3, media.WAV}

func userMessage(m llm.Message) sdk.ChatCompletionMessageParamUnion {
	if len(m.Media) == 0 {
		return sdk.UserMessage(m.Text)
	}
	parts := []sdk.ChatCompletionContentPartUnionParam{sdk.TextContentPart(m.Text)}
	for _, file := range m.Media {
		parts = append(parts, mediaPart(file))
	}
	return sdk.UserMessage(parts)
}

func mediaPart(file llm.Media) sdk.ChatCompletionContentPartUnionParam {
	encoded := base64.StdEncoding.EncodeToString(file.Content)
	if format, ok := audioFormats[file.Type]; ok {
		return sdk.InputAudioContentPart(sdk.ChatCompletionContentPartInputAudioInputAudioParam{Data: encoded, Format: format})
	}
	url := "data:" + string(file.Type) + ";base64," + encoded
	if file.Type == media.PDF {
		return sdk.FileContentPart(sdk.ChatCompletionContentPartFileFileParam{FileData: sdk.String(url), Filename: sdk.String(file.Name)})
	}
	return sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: url})
}

// Transcribe implements [llm.Transcriber]. The server goes by the name's extension.
func (w *Wire) Transcribe(ctx context.Context, audio llm.Media) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	heard, err := w.audio.New(ctx, sdk.AudioTranscriptionNewParams{
		Model: w.model, File: sdk.File(bytes.NewReader(audio.Content), audio.Name, string(audio.Type)),
	})
	if err != nil {
		return "", err
	}
	return heard.Text, nil
}
