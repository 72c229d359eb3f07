package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
)

func readChat(r *Request, body []byte) error {
	r.summarize = true
	return json.Unmarshal(body, r)
}

// UnmarshalJSON implements [json.Unmarshaler], for chat completions.
func (m *Message) UnmarshalJSON(raw []byte) error {
	type fields Message
	more := struct {
		*fields
		Content   json.RawMessage
		Reasoning string `json:"reasoning_content"`
	}{fields: (*fields)(m)}
	err := json.Unmarshal(raw, &more)
	if m.Signed = more.Reasoning != ""; err != nil || json.Unmarshal(more.Content, &m.Content) == nil {
		return err
	}
	var parts []struct {
		Type, Text string
		Image      struct{ URL string }          `json:"image_url"`
		Audio      struct{ Data, Format string } `json:"input_audio"`
		File       struct {
			Filename string
			Data     string `json:"file_data"`
		}
	}
	err = json.Unmarshal(more.Content, &parts)
	for _, part := range parts {
		if m.Content += part.Text; part.Type != "text" {
			err = cmp.Or(err, m.attach(part.File.Filename, part.Audio.Format, part.Image.URL+part.File.Data+part.Audio.Data))
		}
	}
	return err
}

func writeChat(s *stream) {
	delta := func(fields object) { s.event(object{"choices": []object{{"delta": fields}}}) }
	for piece := range pieces(s.summary()) {
		delta(object{"reasoning_content": piece})
	}
	if !s.say(func(piece string) { delta(object{"content": piece}) }) {
		return
	}
	finish := "stop"
	for i, call := range s.Calls {
		finish = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": fmt.Sprint("call_", i), "function": object{"name": call.Name}}}})
		for piece := range pieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	s.event(object{"choices": []object{{"delta": object{}, "finish_reason": cmp.Or(s.Finish, finish)}}})
	s.event(object{"choices": []object{}, "usage": object{
		"prompt_tokens": s.Usage.Input, "completion_tokens": s.Usage.Output,
		"prompt_tokens_details": object{"cached_tokens": s.Usage.Cached, "cache_write_tokens": s.Usage.Written},
	}})
	_, _ = io.WriteString(s.w, "data: [DONE]\n\n")
}
