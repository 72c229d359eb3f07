package admin

import (
	"slices"

	"goalpost/dispatch/audit"
	"goalpost/dispatch/health"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/turns"
	"goalpost/store"
)

const maxUnsent, maxEntries = 50, 100

type healthPage struct {
	Channels []health.Channel
	Unsent   []health.Undelivered
	Unshown  int
}

func (*Handler) health(v *visit) any {
	return healthPage{
		slices.DeleteFunc(health.Read(v.tx).Channels, func(c health.Channel) bool { return c.Name == turns.ExternalChannel }),
		health.Unsent(v.tx, maxUnsent), max(0, health.CountUnsent(v.tx, maxCounted)-maxUnsent),
	}
}

// resend tries a failed send again, or drops it.
func (h *Handler) resend(f form) (result outcome, _ error) {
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

type activityPage struct {
	Entries []audit.Entry
	// Earlier is where the next page begins.
	Earlier audit.Cursor
}

func (*Handler) activity(v *visit) any {
	entries, earlier := audit.Page(v.tx, audit.Cursor(v.query("from")), maxEntries)
	return activityPage{entries, earlier}
}
