package openai

import (
	"encoding/base64"
	"encoding/json"
	"slices"

	sdk "github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/packages/param"
	"github.com/openai/openai-go/v4/responses"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
	"goalpost/internal/media"
)

func (w *responsesWire) input(req llm.Request) (items responses.ResponseInputParam) {
	if req.System != "" {
		items = append(items, inputMessage(responses.EasyInputMessageRoleSystem, llm.Message{Text: req.System}))
	}
	names := map[string]string{}
	for _, m := range wirekit.History(req.Messages, w.origin, wirekit.UniqueIDs()) {
		switch m.Role {
		case llm.User:
			items = append(items, inputMessage(responses.EasyInputMessageRoleUser, m))
		case llm.Assistant:
			for _, call := range m.Calls {
				names[call.ID] = call.Name
			}
			items = append(items, w.assistantItems(m)...)
		case llm.Tool:
			result := &responses.ResponseInputItemFunctionCallOutputParam{CallID: sdk.String(m.CallID)}
			if result.Output.OfString = sdk.String(m.Text); w.dialect.agentAPI {
				result.Name = sdk.String(names[m.CallID]) // for some of the vendors behind it
			}
			items = append(items, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: result})
		}
	}
	return items
}

func (w *responsesWire) assistantItems(m llm.Message) (items responses.ResponseInputParam) {
	// Perplexity's input has no place for the parts of its output, so only its signatures go back.
	if native, ok := wirekit.Native[[]json.RawMessage](m); ok && !w.dialect.agentAPI {
		for _, item := range native {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](item))
		}
		return items
	}
	if m.Text != "" {
		items = append(items, inputMessage(responses.EasyInputMessageRoleAssistant, m))
		if len(m.Calls) > 0 && w.dialect.phases {
			items[0].OfMessage.Phase = responses.EasyInputMessagePhaseCommentary
		}
	}
	native, _ := wirekit.Native[[]item](m)
	for _, call := range m.Calls {
		function := &responses.ResponseFunctionToolCallParam{CallID: call.ID, Name: call.Name, Arguments: call.Arguments}
		if i := slices.IndexFunc(native, func(it item) bool { return it.CallID == call.ID && it.Signature != "" }); i >= 0 {
			function.SetExtraFields(map[string]any{"thought_signature": native[i].Signature})
		}
		items = append(items, responses.ResponseInputItemUnionParam{OfFunctionCall: function})
	}
	return items
}

func inputMessage(role responses.EasyInputMessageRole, m llm.Message) responses.ResponseInputItemUnionParam {
	message := &responses.EasyInputMessageParam{Role: role, Type: responses.EasyInputMessageTypeMessage}
	parts := &message.Content.OfInputItemContentList
	if len(m.Media) == 0 {
		message.Content.OfString = sdk.String(m.Text)
	} else if m.Text != "" {
		*parts = append(*parts, responses.ResponseInputContentUnionParam{OfInputText: &responses.ResponseInputTextParam{Text: m.Text}})
	}
	for _, file := range m.Media {
		*parts = append(*parts, param.Override[responses.ResponseInputContentUnionParam](marshal(inputPart(file))))
	}
	return responses.ResponseInputItemUnionParam{OfMessage: message}
}

// inputPart is not of the SDK's types, which lack Meta's audio and video, and give an
// image a field that Perplexity lacks.
func inputPart(file llm.Media) map[string]any {
	switch file.Type.Kind() {
	case media.Image:
		return map[string]any{"type": "input_image", "image_url": dataURL(file)}
	case media.Video:
		return map[string]any{"type": "input_video", "video_url": dataURL(file)}
	case media.Audio:
		return map[string]any{"type": "input_audio", "input_audio": map[string]string{
			"data": base64.StdEncoding.EncodeToString(file.Content), "format": audioFormats[file.Type],
		}}
	default:
		return map[string]any{"type": "input_file", "filename": file.Name, "file_data": dataURL(file)}
	}
}
