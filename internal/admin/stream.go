package admin

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"goalpost/store"
)

const (
	// Between readings, a stream rests this many times as long as one took, and at least minRest.
	restFactor, minRest = 20, 100 * time.Millisecond
	// maxRest brings in what changes with no commit, and keeps a proxy from closing the stream.
	maxRest = 5 * time.Second
)

// stream sends a page's live parts whenever they change. The script puts each in place of
// the element with the same id, or at the end of the chat.
func (h *Handler) stream(w http.ResponseWriter, v *visit, name string, load func(*visit) any) error {
	changed, unwatch := store.Watch(h.Chat.Store, store.Anything)
	defer unwatch()
	var urgent <-chan struct{} // whoever chats is waiting
	if name == "chat" {
		said, stop := store.Watch(h.Chat.Store, transcripts.Key(address.Chat))
		defer stop()
		urgent = said
	}
	part := "pieces"
	if h.templates()[name].Lookup("live") == nil {
		name, part, load = "layout", "frame", nil
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	for sent := ""; ; {
		began := time.Now()
		f, err := h.read(v, load)
		if err != nil {
			return err
		}
		html, err := h.render(name, part, f)
		if err != nil {
			return err
		}
		rested := time.After(max(minRest, restFactor*time.Since(began)))
		if err := sendEvent(w, html, html != sent); err != nil {
			return err
		}
		sent = html
		select {
		case <-urgent:
			continue
		case <-rested:
		case <-v.Context().Done():
			return nil
		}
		select {
		case <-changed:
		case <-time.After(maxRest):
		case <-v.Context().Done():
			return nil
		}
	}
}

func sendEvent(w http.ResponseWriter, html string, changed bool) error {
	event := ":\n\n"
	if changed {
		data, _ := json.Marshal(html) // as a JSON string, in which no line break can end the event
		event = fmt.Sprintf("retry: 1000\ndata: %s\n\n", data)
	}
	if _, err := io.WriteString(w, event); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
