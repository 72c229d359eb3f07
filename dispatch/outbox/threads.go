package outbox

import (
	"context"
	"strings"

	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// A thread under one of our messages is needed before the platform has named it.
// So it goes by that message's handle everywhere in the gateway, for good, and
// only this file knows the platform's id.
const ownThread = "~"

const (
	platformThreads store.Table[channels.ThreadID, channels.ThreadID]       = "thread"
	ownThreads      store.Table[channels.ConversationID, channels.ThreadID] = "thread-of"
)

// ThreadOf returns the id of the thread that [OpenThread] opens for a handle.
func ThreadOf(handle Handle) channels.ThreadID { return channels.ThreadID(ownThread + handle) }

// OpenThread opens a thread under a message that was given to [Show], on a channel
// that can. If that fails, what is sent to the thread goes to the chat.
func OpenThread(tx *store.Tx, handle Handle, at channels.Address, title string) {
	enqueue(tx, delivery{To: at, Purpose: threading, Handle: handle, Title: title})
}

// FromPlatform returns the address by which the gateway knows a place.
func FromPlatform(tx *store.Tx, where channels.Address) channels.Address {
	if where.Thread != "" {
		if own, found := ownThreads.Peek(tx, where.Conversation()); found {
			return where.In(own)
		}
	}
	return where
}

// ToPlatform returns the address by which the platform knows a place.
func ToPlatform(tx *store.Tx, where channels.Address) channels.Address {
	if strings.HasPrefix(string(where.Thread), ownThread) {
		where.Thread, _ = platformThreads.Peek(tx, where.Thread)
	}
	return where
}

func (a *attempt) openThread(ctx context.Context) error {
	threader, ok := a.Channel.(channels.Threader)
	if !ok || a.posted.ID == "" {
		return a.task.Finish(a.finish) // the root was never posted, which is on record
	}
	thread, err := threader.OpenThread(ctx, a.target, a.posted.ID, a.Title)
	if err != nil {
		return a.failed(ctx, channels.Classify(err), channels.Part{})
	}
	return a.task.Finish(func(tx *store.Tx) {
		platformThreads.Put(tx, ThreadOf(a.Handle), thread)
		ownThreads.Put(tx, a.To.In(thread).Conversation(), ThreadOf(a.Handle))
		a.finish(tx)
	})
}

func (a *attempt) doWithoutThread(tx *store.Tx, cause string) {
	Say(tx, a.To, channels.Say(a.Language, i18n.NoThread, cause))
}
