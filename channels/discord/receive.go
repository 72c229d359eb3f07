package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/channels/backfill"
	"goalpost/channels/transport"
	"goalpost/internal/cache"
)

// receiver is one Run.
type receiver struct {
	*Channel
	life   context.Context // which outlasts each connection
	sink   channels.Sink
	feed   *backfill.Feed
	tasks  sync.WaitGroup
	places cache.Cache[string, place]

	// These belong to the goroutine that connects.
	session        session
	identifies     identifies
	withoutContent bool
	registered     bool

	mu   sync.Mutex
	self user
	// guilds holds each server's role for the bot, which people mention as often as the bot.
	guilds map[string]string
}

// Run implements [channels.Channel].
func (c *Channel) Run(ctx context.Context, sink channels.Sink) {
	r := &receiver{Channel: c, life: ctx, sink: sink}
	r.feed = backfill.New(ctx, sink, r)
	defer r.feed.Wait()
	defer r.tasks.Wait()
	transport.Keep(ctx, sink, func(ctx context.Context) error {
		if err := r.feed.Start(); err != nil {
			return err
		}
		return r.connect(ctx)
	})
}

type guild struct {
	ID          string
	Unavailable bool
	Roles       []struct {
		ID   string
		Tags struct {
			BotID string `json:"bot_id"`
		}
	}
}

// dispatch takes an event from the gateway, and does not wait.
func (r *receiver) dispatch(kind string, data json.RawMessage) error {
	var err error
	switch kind {
	case "READY":
		return r.ready(data)
	case "GUILD_CREATE", "GUILD_DELETE":
		var g guild
		err = json.Unmarshal(data, &g)
		r.noteGuild(g, kind == "GUILD_DELETE" && !g.Unavailable)
	case "MESSAGE_CREATE":
		var m message
		if err = json.Unmarshal(data, &m); m.byPerson() {
			r.feed.Live(channels.ChatID(m.ChannelID), timeOf(m.ID), func(ctx context.Context) error { return r.live(ctx, m) })
		}
	case "INTERACTION_CREATE":
		var i interaction
		err = json.Unmarshal(data, &i)
		r.tasks.Go(func() { r.interact(r.life, i) })
	}
	if err != nil {
		zerolog.Ctx(r.life).Warn().Err(err).Str("event", kind).Msg("a Discord event could be read only in part; using that part")
	}
	return nil
}

func (r *receiver) ready(data json.RawMessage) error {
	var ready struct {
		User        user
		Guilds      []guild
		Application struct{ ID string }
	}
	if err := json.Unmarshal(data, &ready); err != nil {
		return err
	}
	r.mu.Lock()
	r.self, r.guilds = ready.User, map[string]string{}
	r.mu.Unlock()
	for _, g := range ready.Guilds {
		r.noteGuild(g, false)
	}
	r.feed.Missed()
	if !r.registered {
		r.registered = true
		r.tasks.Go(func() { r.register(r.life, ready.Application.ID) })
	}
	return nil
}

func (r *receiver) noteGuild(g guild, left bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if delete(r.guilds, g.ID); left || r.guilds == nil {
		return
	}
	r.guilds[g.ID] = ""
	for _, role := range g.Roles {
		if role.Tags.BotID == r.self.ID {
			r.guilds[g.ID] = role.ID
		}
	}
}

// directNote starts the key of each DM channel, which a bot cannot list.
const directNote = "dm/"

func (r *receiver) live(ctx context.Context, m message) error {
	if m.GuildID == "" {
		if err := r.sink.Note(ctx, directNote+m.ChannelID, m.ChannelID); err != nil {
			return err
		}
		return r.deliver(ctx, place{ID: m.ChannelID}, m)
	}
	at, err := r.place(ctx, m.ChannelID)
	if err != nil {
		return err
	}
	return r.deliver(ctx, at, m)
}

func (r *receiver) deliver(ctx context.Context, at place, messages ...message) error {
	r.mu.Lock()
	read := reader{channel: r.config.Name, self: r.self, role: r.guilds[at.GuildID], at: at}
	r.mu.Unlock()
	var events []channels.Event
	for _, m := range messages {
		if event := read.translate(m); m.byPerson() && event.Concerns() {
			events = append(events, event)
		}
	}
	_, err := r.sink.Accept(ctx, events)
	return err
}

func (r *receiver) place(ctx context.Context, id string) (place, error) {
	return r.places.Get(id, func() (at place, err error) {
		err = r.call(ctx, http.MethodGet, discordgo.EndpointChannel(id), nil, &at)
		return at, err
	})
}

// Chats implements [backfill.History].
func (r *receiver) Chats(ctx context.Context, since time.Time) (chats []channels.ChatID, _ error) {
	directs, err := r.sink.Notes(ctx, directNote)
	for _, id := range directs {
		chats = append(chats, channels.ChatID(id))
	}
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
		if err := r.deliver(ctx, at, page...); err != nil || len(page) < pageSize {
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
