package admin

import (
	"slices"

	"goalpost/dispatch/folders"
	"goalpost/dispatch/health"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/turns"
	"goalpost/store"
)

const maxUnsent = 50

type healthPage struct {
	Channels []health.Channel
	Unsent   []health.Undelivered
	Unshown  int
	Nodes    []node
	Faults   []string
}

type node struct{ Name, Work string }

func (h *Handler) health(v *visit) any {
	p := healthPage{
		Channels: slices.DeleteFunc(health.Read(v.tx).Channels, func(c health.Channel) bool { return c.Name == turns.ExternalChannel }),
		Unsent:   health.Unsent(v.tx, maxUnsent), Unshown: max(0, health.CountUnsent(v.tx, maxCounted)-maxUnsent),
	}
	deployment, err := h.Inbox.Goals.Waves.Folders.Deployment(v.Context())
	v.tx.Fail(err)
	for _, n := range deployment.Nodes {
		p.Nodes = append(p.Nodes, node{n.Name, folders.Describe(h.Chat.Language, n)})
	}
	for _, fault := range deployment.Faults() {
		p.Faults = append(p.Faults, h.Chat.Language.Explain(fault))
	}
	return p
}

// settleUnsent tries a failed send again, or drops it.
func (h *Handler) settleUnsent(f form) (result outcome, _ error) {
	err := store.Update(f.Context(), h.Chat.Store, func(tx *store.Tx) {
		switch unsent, found := health.Take(tx, f.field("key")); {
		case !found:
			result.Notice = h.word("alreadyHandled")
		case f.field("verb") == "resend" && len(unsent.Messages) > 0:
			result.Notice = h.word("resent")
			outbox.Post(tx, unsent.To, unsent.Messages...)
		default:
			result.Notice = ""
		}
	})
	return result, err
}
