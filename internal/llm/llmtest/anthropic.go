package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type block struct {
	Type, Text, ID, Name, Thinking, Signature string
	Input, Content                            json.RawMessage
	CallID                                    string `json:"tool_use_id"`
	Source                                    struct {
		Type string `json:"media_type"`
		Data string
	}
}

func readAnthropic(r *Request, body []byte) error {
	var in struct {
		Model     string
		Stream    bool
		MaxTokens int64 `json:"max_tokens"`
		System    []block
		Messages  []struct {
			Role    string
			Content []block
		}
		Tools []struct {
			Type, Name string
			Schema     schema `json:"input_schema"`
		}
		Choice   struct{ Type string } `json:"tool_choice"`
		Thinking struct {
			Type, Display string
			Budget        int64 `json:"budget_tokens"`
		}
		Output struct {
			Effort string
			Format struct{ Type, Schema json.RawMessage }
		} `json:"output_config"`
	}
	err := json.Unmarshal(body, &in)
	r.Model, r.Stream, r.MaxTokens, r.ToolChoice, r.Effort = in.Model, in.Stream, in.MaxTokens, in.Choice.Type, in.Output.Effort
	budgeted := in.Thinking.Type == "enabled"
	if r.summarize = budgeted || in.Thinking.Display == "summarized"; budgeted {
		r.Effort = fmt.Sprint(in.Thinking.Budget)
	}
	if format := in.Output.Format; format.Schema != nil {
		r.Format.JSONSchema.Strict = true
		err = cmp.Or(err, json.Unmarshal(format.Schema, &r.Format.JSONSchema.Schema), refuse(map[string]bool{"format.type is required": string(format.Type) != `"json_schema"`}))
	}
	for _, tool := range in.Tools {
		if tool.Type != "" {
			r.ProviderTools = append(r.ProviderTools, tool.Name)
			continue
		}
		r.Tools = append(r.Tools, Tool{Function{tool.Name, tool.Schema}})
		for name := range tool.Schema.Properties {
			err = cmp.Or(err, refuse(map[string]bool{"a property key does not match the pattern: " + name: !isPlain(name, "_.-")}))
		}
	}
	if len(in.System) > 0 {
		err = cmp.Or(err, r.readBlocks("system", in.System))
	}
	for i, m := range in.Messages {
		err = cmp.Or(err, r.readBlocks(m.Role, m.Content), refuse(map[string]bool{
			"a round's results must be in one message": i > 0 && m.Role == "user" && in.Messages[i-1].Role == "user",
		}))
	}
	firstCalls := slices.IndexFunc(r.Messages, func(m Message) bool { return len(m.Calls) > 0 })
	old := strings.Contains(r.Model, "-4-5")
	return cmp.Or(err, r.checkIDs(), refuse(map[string]bool{
		"anthropic-version and max_tokens are required":           r.Header.Get("Anthropic-Version") == "" || in.MaxTokens == 0,
		"a maximum of 4 blocks with cache_control may be given":   strings.Count(r.Body, `"cache_control":`) > 4,
		"budget_tokens must be at least 1024, and below the most": budgeted && (in.Thinking.Budget < 1024 || in.Thinking.Budget >= in.MaxTokens),
		"expected thinking, but found tool_use":                   budgeted && firstCalls >= 0 && !r.Messages[firstCalls].Signed,
		"this model has no adaptive thinking":                     old && in.Thinking.Type == "adaptive",
		"this model has only adaptive thinking":                   !old && in.Thinking.Type != "" && in.Thinking.Type != "adaptive",
		"no such effort":                                          !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, in.Output.Effort),
	}))
}

func (r *Request) readBlocks(role string, blocks []block) (err error) {
	m := Message{Role: role}
	for _, b := range blocks {
		switch b.Type {
		case "text":
			m.Content += b.Text
			err = cmp.Or(err, refuse(map[string]bool{"text content blocks must not be blank": strings.TrimSpace(b.Text) == ""}))
		case "image", "document":
			err = cmp.Or(err, m.attach("", b.Source.Type, b.Source.Data))
		case "tool_use":
			m.Calls = append(m.Calls, PastCall{b.ID, Call{b.Name, string(b.Input)}})
		case "tool_result":
			var content []block
			if err = cmp.Or(err, json.Unmarshal(b.Content, &content), refuse(map[string]bool{"results must come first": m.Content != ""})); err != nil {
				return err
			}
			r.Messages = append(r.Messages, Message{Role: "tool", CallID: b.CallID, Content: content[0].Text})
		case "thinking":
			if m.Signed = b.Signature == r.bind(b.Thinking); !m.Signed {
				return errSignature
			}
		case "web_search_tool_result":
			m.Signed = true
		}
	}
	if role != "user" || m.Content != "" || m.Media != nil || len(blocks) == 0 {
		r.Messages = append(r.Messages, m)
	}
	return err
}

// bind signs thinking together with all that was said before it.
func (r *Request) bind(thinking string) string {
	values := []any{r.Model, thinking}
	for _, m := range r.Messages {
		values = append(values, m.Content)
	}
	return sign(values...)
}

func writeAnthropic(s *stream) {
	u, index := s.Usage, -1
	s.event(object{"type": "message_start", "message": object{"role": "assistant", "content": []object{}, "usage": object{
		"input_tokens": u.Input - u.Cached - u.Written, "cache_read_input_tokens": u.Cached, "cache_creation_input_tokens": u.Written, "output_tokens": 1,
	}}})
	stop := func() {
		if index >= 0 {
			s.event(object{"type": "content_block_stop", "index": index})
		}
	}
	start := func(block object) {
		stop()
		index++
		s.event(object{"type": "content_block_start", "index": index, "content_block": block})
	}
	delta := func(kind, field, piece string) {
		s.event(object{"type": "content_block_delta", "index": index, "delta": object{"type": kind + "_delta", field: piece}})
	}
	use := func(kind, id, name, arguments string) {
		start(object{"type": kind, "id": id, "name": name, "input": object{}})
		for piece := range pieces(arguments) {
			delta("input_json", "partial_json", piece)
		}
	}
	s.event(object{"type": "ping"})
	if s.Thinking != "" {
		start(object{"type": "thinking", "thinking": "", "signature": ""})
		for piece := range pieces(s.summary()) {
			delta("thinking", "thinking", piece)
		}
		delta("signature", "signature", s.to.bind(s.summary()))
	}
	if s.Grounding != nil {
		for i, query := range s.Grounding.Queries {
			id := fmt.Sprint("srvtoolu_", s.serial, "_", i)
			use("server_tool_use", id, "web_search", marshal(object{"query": query}))
			start(object{"type": "web_search_tool_result", "tool_use_id": id, "content": s.sources("url", object{"type": "web_search_result"})})
		}
	}
	start(object{"type": "text", "text": ""})
	if !s.say(func(piece string) { delta("text", "text", piece) }) {
		return
	}
	reason := "end_turn"
	for i, call := range s.Calls {
		reason = "tool_use"
		use("tool_use", fmt.Sprint("toolu_", s.serial, "_", i), call.Name, call.Arguments)
	}
	stop()
	reason = cmp.Or(map[string]string{"length": "max_tokens", "content_filter": "refusal"}[s.Finish], s.Finish, reason)
	s.event(object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": object{"output_tokens": u.Output}})
	s.event(object{"type": "message_stop"})
}
