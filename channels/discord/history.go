package discord

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"goalpost/channels"
)

// directNote starts the key of each DM channel, which a bot cannot list. The note
// is its id and, for a stranger's, the day on which to forget it.
const directNote = "dm/"

func (r *receiver) noteDirect(ctx context.Context, channel string, admitted bool) error {
	if admitted {
		return r.sink.Note(ctx, directNote+channel, channel)
	}
	return r.sink.Note(ctx, directNote+channel, channel+" "+time.Now().Add(channels.Memory).Format(time.DateOnly))
}

func (r *receiver) directChats(ctx context.Context) (chats []channels.ChatID, _ error) {
	notes, err := r.sink.Notes(ctx, directNote)
	for _, note := range notes {
		if id, until, lapses := strings.Cut(note, " "); lapses && until < time.Now().Format(time.DateOnly) {
			err = errors.Join(err, r.sink.Note(ctx, directNote+id, ""))
		} else {
			chats = append(chats, channels.ChatID(id))
		}
	}
	return chats, err
}

// Chats implements [backfill.History].
func (r *receiver) Chats(ctx context.Context, since time.Time) ([]channels.ChatID, error) {
	chats, err := r.directChats(ctx)
	r.mu.Lock()
	guilds := slices.Collect(maps.Keys(r.guilds))
	r.mu.Unlock()
	for _, id := range guilds {
		var places []place
		var active struct{ Threads []place }
		failed := errors.Join(
			r.call(ctx, http.MethodGet, discordgo.EndpointGuildChannels(id), nil, &places),
			r.call(ctx, http.MethodGet, discordgo.EndpointGuildActiveThreads(id), nil, &active))
		if failed != nil && !channels.Classify(failed).Final() {
			err = failed
		}
		for _, at := range slices.Concat(places, active.Threads) {
			if timeOf(at.LastMessageID).After(since.Add(-time.Millisecond)) {
				chats = append(chats, channels.ChatID(at.ID))
			}
		}
	}
	return chats, err
}

const pageSize = 100

// Replay implements [backfill.History].
func (r *receiver) Replay(ctx context.Context, chat channels.ChatID, since time.Time) error {
	for after := strconv.FormatInt(max(0, (since.UnixMilli()-epoch)<<timeShift-1), 10); ; {
		var page []message
		err := r.call(ctx, http.MethodGet, fmt.Sprintf("%s?limit=%d&after=%s", discordgo.EndpointChannelMessages(string(chat)), pageSize, after), nil, &page)
		if err != nil || len(page) == 0 {
			return err
		}
		at, err := r.place(ctx, string(chat))
		if err != nil {
			return err
		}
		slices.Reverse(page)
		if _, err := r.deliver(ctx, at, page...); err != nil || len(page) < pageSize {
			return err
		}
		after = page[len(page)-1].ID
	}
}

// An id holds the time of its making, in milliseconds since Discord's epoch.
const epoch, timeShift = 1420070400000, 22

func timeOf(id string) time.Time {
	made, _ := discordgo.SnowflakeTimestamp(id)
	return made
}
