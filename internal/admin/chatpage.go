package admin

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/channels/transport"
	"goalpost/dispatch/attachments"
	"goalpost/dispatch/inbox"
	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/vault"
	"goalpost/store"
)

type chatPage struct {
	Agent   agents.ID
	Entries []Entry
	// Latest is set on the page that follows the transcript, and Earlier is the "before" of the previous one.
	Latest  bool
	Earlier int
}

func (h *Handler) chat(v *visit) any {
	before, _ := strconv.Atoi(v.query("before"))
	p := chatPage{Agent: h.Inbox.Router.Pick(v.tx, address), Latest: before <= 0}
	if p.Latest {
		p.Entries, v.revision = since(v.tx, v.revision)
	} else {
		p.Entries = entriesBefore(v.tx, before)
	}
	if len(p.Entries) > 0 && entries.Count(v.tx, store.Query{Before: store.Ordinal(p.Entries[0].Number), Limit: 1}) > 0 {
		p.Earlier = p.Entries[0].Number
	}
	return p
}

// maxUploadMB bounds the files of one message together.
const maxUploadMB = 200

// upload reads a form that may have files, which go straight to disk. A refusal leaves none there.
func (h *Handler) upload(act func(form, []channels.Attachment) (outcome, error)) handlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		r.Body = http.MaxBytesReader(w, r.Body, maxUploadMB*1_000_000+maxForm)
		files, err := h.receive(r)
		var result outcome
		if errors.As(err, new(*http.MaxBytesError)) {
			result = outcome{Notice: h.word("uploadTooLarge", maxUploadMB), status: http.StatusRequestEntityTooLarge}
		} else if err != nil {
			result = h.refuse(err)
		} else if result, err = h.carryOut(r, func(f form) (outcome, error) { return act(f, files) }); err != nil {
			return err // the message may have been taken, and would then need its files
		}
		if result.refused() {
			for _, file := range files {
				h.Chat.Files.Remove(vault.ID(file.Ref))
			}
		}
		return result.write(w)
	}
}

func (h *Handler) receive(r *http.Request) (files []channels.Attachment, _ error) {
	parts, err := r.MultipartReader()
	for r.PostForm = (url.Values{}); err == nil; {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: // one that wraps it is a body that was cut off
			return files, nil
		case err != nil:
			return files, err
		case part.FormName() == "id" || part.FormName() == "text":
			value, err := io.ReadAll(io.LimitReader(part, maxForm))
			if r.PostForm.Set(part.FormName(), string(value)); err != nil {
				return files, err
			}
		case part.FileName() == "":
		case len(files) == attachments.MaxFiles:
			return files, i18n.Error(i18n.FilesTooMany, attachments.MaxFiles)
		default:
			id, err := h.Chat.Files.Stage(durable.From(part))
			if err != nil {
				return files, err
			}
			files = append(files, channels.Attachment{Ref: string(id), Name: part.FileName()})
			if err := h.Chat.Files.Share(id); err != nil { // since any node may take the turn
				return files, err
			}
		}
	}
	return nil, err
}

func (h *Handler) send(f form, files []channels.Attachment) (outcome, error) {
	switch message := f.field("text"); {
	case utf8.RuneCountInString(message) > inbox.MaxText:
		return refusal(h.Chat.Language.Text(i18n.MessageTooLong, inbox.MaxText)), nil
	case message == "" && files == nil:
		return refusal(h.word("empty")), nil
	default:
		return outcome{}, h.Chat.Submit(f.Context(), h.Inbox, f.id, message, files...)
	}
}

// chatAgent returns who answers in the web chat.
func (h *Handler) chatAgent(ctx context.Context) (id agents.ID, err error) {
	err = store.View(ctx, h.Chat.Store, func(tx *store.Tx) { id = h.Inbox.Router.Pick(tx, address) })
	return id, err
}

// paths lists the files of the chat's agent, for completion.
func (h *Handler) paths(w http.ResponseWriter, r *http.Request) error {
	id, err := h.chatAgent(r.Context())
	if err != nil {
		return err
	}
	var found struct {
		Paths []string `json:"paths"`
		Cut   bool     `json:"cut"`
	}
	agent, err := h.Inbox.Goals.Waves.Folders.Visit(r.Context(), id)
	if err == nil {
		found.Paths, found.Cut, err = agent.Workspace.Paths(r.Context())
	}
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(found)
}

func (h *Handler) file(w http.ResponseWriter, r *http.Request) error {
	if transport.ServeDownload(w, r, h.Chat.Files, r.PathValue("id"), r.PathValue("name")) != nil {
		http.Error(w, h.Chat.Language.Text(i18n.FileLinkGone), http.StatusNotFound)
	}
	return nil
}
