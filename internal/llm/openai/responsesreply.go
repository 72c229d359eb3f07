package openai

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v4/responses"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// event is one of a Responses stream, or a whole response.
type event struct {
	Type, Object string
	Delta        string
	ItemID       string `json:"item_id"`
	Item         json.RawMessage
	Response     *json.RawMessage
	Error        *json.RawMessage
}

type response struct {
	Status     string
	Output     []json.RawMessage
	Usage      *usage
	Error      *json.RawMessage
	Incomplete struct{ Reason string } `json:"incomplete_details"`
}

// item has the members of every type of output item.
type item struct {
	Type    string
	Phase   responses.ResponseOutputMessagePhase
	Content []struct {
		Text, Refusal string
		Annotations   []llm.Source
	}
	Summary   []struct{ Text string }
	Encrypted string `json:"encrypted_content"`

	CallID    string `json:"call_id"`
	Name      string
	Arguments arguments
	Signature string `json:"thought_signature"` // Perplexity's, for Gemini behind it

	Input  string // of a search of X
	Action struct {
		Query, URL string
		Queries    []string
		Sources    []llm.Source
	}

	// Perplexity gives its tools' results, and no citations.
	Queries  []string
	Contents []llm.Source
	Results  []struct {
		llm.Source
		Sources []string
	}
}

type responsesReply struct {
	*wirekit.Assembly
	items []json.RawMessage
	// streamed is set once text has come as a delta, and writing is the item that it was for.
	streamed bool
	writing  string
	// commentary has the messages that the model marked as said on the way, and answer the others.
	commentary, answer []string
}

func (r *responsesReply) read(res *http.Response, origin string) error {
	if _, err := readEvents(res, r.Assembly, r.add); err != nil {
		return err
	}
	var native []json.RawMessage
	signed, whole := false, true
	for _, raw := range r.items {
		var it item
		if err := cmp.Or(r.Err(), decode(raw, &it)); err != nil {
			return err
		}
		r.take(it)
		signed = signed || it.Encrypted+it.Signature != ""
		whole = whole && (it.Type != "function_call" || wirekit.IsObject(string(it.Arguments)))
		// Reasoning without its content would be looked up in a store that was never written.
		if (it.Type != "reasoning" || it.Encrypted != "") && !strings.HasSuffix(it.Type, "_results") {
			native = append(native, raw)
		}
	}
	r.setCommentaryAside()
	if !signed || !whole {
		return nil
	}
	return r.Keep(origin, native)
}

func (r *responsesReply) add(e *event, raw []byte) error {
	switch {
	case e.Type == "error" || e.Error != nil:
		return wirekit.Classify(0, raw)
	case e.Object == "response":
		return r.finish(raw)
	}
	switch e.Type {
	case "response.created", "response.queued", "response.in_progress": // the request may yet be refused
	case "response.output_text.delta", "response.refusal.delta":
		if e.ItemID != r.writing {
			r.Break()
		}
		r.streamed, r.writing = true, e.ItemID
		r.Text(e.Delta)
	case "response.output_item.done":
		r.items = append(r.items, e.Item)
		r.Hold(len(e.Item))
	case "response.completed", "response.incomplete", "response.failed":
		if e.Response != nil {
			return r.finish(*e.Response)
		}
	default:
		r.Text("")
	}
	return nil
}

func (r *responsesReply) finish(raw []byte) error {
	var final response
	if err := decode(raw, &final); err != nil {
		return err
	}
	if final.Usage.report(&r.Usage); final.Error != nil {
		return wirekit.Classify(0, *final.Error)
	}
	if len(final.Output) > 0 { // some servers do not repeat the items here
		r.items = final.Output
	}
	switch r.Reason = cmp.Or(final.Incomplete.Reason, final.Status); r.Reason {
	case "completed", "requires_action":
		r.Ending = wirekit.Finished
	case "content_filter":
		r.Ending = wirekit.Filtered
	default:
		if final.Status == "incomplete" {
			r.Ending = wirekit.Length
		}
	}
	return nil
}

func (r *responsesReply) take(it item) {
	r.Break()
	switch it.Type {
	case "message":
		r.takeMessage(it)
	case "reasoning":
		for _, part := range it.Summary {
			r.Think(part.Text)
			r.Break()
		}
		for _, part := range it.Content { // open models show their reasoning itself
			r.Think(part.Text)
		}
	case "function_call":
		r.Call(it.CallID, it.Name).Write(string(it.Arguments))
	default:
		if strings.HasSuffix(it.Type, "_call") || strings.HasSuffix(it.Type, "_results") {
			r.takeSearch(it)
		}
	}
}

func (r *responsesReply) takeMessage(it item) {
	var whole strings.Builder
	for _, part := range it.Content {
		whole.WriteString(part.Text + part.Refusal)
		r.cite(part.Annotations)
	}
	if !r.streamed {
		r.Text(whole.String())
	}
	if it.Phase == responses.ResponseOutputMessagePhaseCommentary {
		r.commentary = append(r.commentary, whole.String())
	} else if whole.Len() > 0 {
		r.answer = append(r.answer, whole.String())
	}
}

// setCommentaryAside makes it thinking, if the reply has an answer too. It may repeat
// that answer, or fit the schema of a verdict and yet not be the verdict.
func (r *responsesReply) setCommentaryAside() {
	if len(r.commentary) > 0 && len(r.answer) > 0 {
		r.Restate(strings.Join(r.answer, "\n\n"))
		r.Break()
		r.Think(strings.Join(r.commentary, "\n\n"))
	}
}

func (r *responsesReply) takeSearch(it item) {
	var asked struct{ Query string }
	_ = decode([]byte(cmp.Or(it.Input, string(it.Arguments))), &asked) // only xAI's have either
	r.Searched(asked.Query, it.Action.Query)
	r.Searched(it.Action.Queries...)
	r.Searched(it.Queries...)
	r.Cite(it.Action.URL, "")
	r.cite(it.Action.Sources)
	r.cite(it.Contents)
	for _, result := range it.Results {
		r.Cite(result.URL, result.Title)
		for _, url := range result.Sources {
			r.Cite(url, "")
		}
	}
}

func (r *responsesReply) cite(sources []llm.Source) {
	for _, source := range sources {
		if strings.Trim(source.Title, "0123456789") == "" { // xAI's is the number of a footnote
			source.Title = ""
		}
		r.Cite(source.URL, source.Title)
	}
}
