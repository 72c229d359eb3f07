package admin

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"strings"

	"goalpost/channels"
	"goalpost/dispatch/command"
	"goalpost/dispatch/inbox"
)

// maxForm holds the longest file that can be edited, however it is encoded.
const maxForm = 1 << 20

// outcome is what a form is answered: plain text to show, or a page to go to.
type outcome struct {
	Notice string `json:"notice,omitempty"`
	Next   string `json:"next,omitempty"`
	// Version is that of a file which has been saved.
	Version string `json:"version,omitempty"`
	status  int
}

// refusal leaves what was typed in its form.
func refusal(why string) outcome { return outcome{Notice: why, status: http.StatusBadRequest} }

func (h *Handler) refuse(why error) outcome {
	return refusal(h.Chat.Secrets.Hide(h.word("refused", h.Chat.Language.Explain(why))))
}

func (o outcome) refused() bool { return o.status >= http.StatusBadRequest }

func (o outcome) write(w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(o.status, http.StatusOK))
	return json.NewEncoder(w).Encode(o)
}

// form is one that was posted. The script makes its id, so that it can post it again after a
// failure without harm.
type form struct {
	*http.Request
	id channels.EventID
}

func (f form) field(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(f.PostForm.Get(name), "\r\n", "\n"))
}

type actionFunc func(form) (outcome, error)

var eventID = regexp.MustCompile(`^[\w-]+$`)

func (h *Handler) action(act actionFunc) handlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		if r.ParseForm() != nil {
			return outcome{Notice: h.word("formTooLarge"), status: http.StatusRequestEntityTooLarge}.write(w)
		}
		result, err := h.carryOut(r, act)
		if err != nil {
			return err
		}
		return result.write(w)
	}
}

func (h *Handler) carryOut(r *http.Request, act actionFunc) (outcome, error) {
	id := r.PostForm.Get("id")
	if len(id) > 64 || !eventID.MatchString(id) {
		return refusal(h.word("notSent")), nil
	}
	return act(form{r, channels.EventID(id)})
}

// command carries one out as if the operator had typed it.
func (h *Handler) command(f form, c command.Command) (outcome, error) {
	return h.submit(f, inbox.Form{Event: h.Chat.event(f.id), Command: c})
}

func (h *Handler) submit(f form, order inbox.Form) (outcome, error) {
	switch result, err := h.Inbox.Submit(f.Context(), order); {
	case result.Refused:
		return refusal(result.Answer.PlainText()), err
	case order.Command.Kind == command.GoalCreate: // with no id if it was posted twice
		return outcome{Next: path.Join("/goals", string(result.Goal))}, err
	default:
		return outcome{Notice: result.Answer.PlainText()}, err
	}
}
