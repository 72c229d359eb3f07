package openai

import (
	"bytes"
	"context"
	"encoding/base64"

	sdk "github.com/openai/openai-go/v4"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
	"goalpost/internal/media"
)

// audioFormats are all that input_audio takes.
var audioFormats = map[media.Type]string{media.MP3: "mp3", media.WAV: "wav"}

// Carries lists what chat completions can put into a request. Whether the model behind
// it understands them is for the server to say.
var Carries = []media.Type{media.JPEG, media.PNG, media.PDF, media.MP3, media.WAV}

func userMessage(m llm.Message) sdk.ChatCompletionMessageParamUnion {
	var parts []sdk.ChatCompletionContentPartUnionParam
	if m.Text != "" {
		parts = append(parts, sdk.TextContentPart(m.Text))
	}
	for _, file := range m.Media {
		parts = append(parts, mediaPart(file))
	}
	return sdk.UserMessage(parts)
}

func mediaPart(file llm.Media) sdk.ChatCompletionContentPartUnionParam {
	if format, ok := audioFormats[file.Type]; ok {
		return sdk.InputAudioContentPart(sdk.ChatCompletionContentPartInputAudioInputAudioParam{Data: base64.StdEncoding.EncodeToString(file.Content), Format: format})
	}
	url := dataURL(file)
	if file.Type == media.PDF {
		return sdk.FileContentPart(sdk.ChatCompletionContentPartFileFileParam{FileData: sdk.String(url), Filename: sdk.String(file.Name)})
	}
	return sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: url})
}

func dataURL(file llm.Media) string {
	return "data:" + string(file.Type) + ";base64," + base64.StdEncoding.EncodeToString(file.Content)
}

// Transcribe implements [llm.Transcriber]. The server goes by the name's extension.
func (w *Wire) Transcribe(ctx context.Context, audio llm.Media) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, wirekit.CallTimeout)
	defer cancel()
	heard, err := w.audio.New(ctx, sdk.AudioTranscriptionNewParams{
		Model: w.config.Model, File: sdk.File(bytes.NewReader(audio.Content), audio.Name, string(audio.Type)),
	})
	if err != nil {
		return "", err
	}
	return heard.Text, nil
}
