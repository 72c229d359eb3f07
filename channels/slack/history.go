package slack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"goalpost/channels"
	"goalpost/channels/transport"
)

const pageSize = 200

// pages calls read with each cursor in turn, until it returns none.
func pages(ctx context.Context, read func(ctx context.Context, cursor string) (next string, _ error)) error {
	for cursor := ""; ; {
		bounded, cancel := context.WithTimeout(ctx, transport.CallTimeout)
		next, err := read(bounded, cursor)
		cancel()
		if cursor = next; err != nil || next == "" {
			return classify(err)
		}
	}
}

// Chats implements [backfill.History].
func (r receiver) Chats(ctx context.Context, _ time.Time) (chats []channels.ChatID, _ error) {
	err := pages(ctx, func(ctx context.Context, cursor string) (string, error) {
		page, next, err := r.api.GetConversationsForUserContext(ctx, &slack.GetConversationsForUserParameters{
			Types: []string{"public_channel", "private_channel", "mpim", "im"}, ExcludeArchived: true, Limit: pageSize, Cursor: cursor,
		})
		for _, channel := range page {
			chats = append(chats, channels.ChatID(channel.ID))
		}
		return next, err
	})
	return chats, err
}

// Replay implements [backfill.History]. A chat's history leaves out replies, so
// they are found through their roots, as far back as the last page that it reads.
func (r receiver) Replay(ctx context.Context, chat channels.ChatID, since time.Time) error {
	var missed []message
	var threads []string
	keep := func(page []slack.Message) {
		for _, m := range page {
			if m.Channel = string(chat); timeOf(m.Timestamp).After(since) {
				missed = append(missed, message{m.Msg})
			}
		}
	}
	err := pages(ctx, func(ctx context.Context, cursor string) (string, error) {
		page, err := r.api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{ChannelID: string(chat), Limit: pageSize, Cursor: cursor})
		if err != nil || len(page.Messages) == 0 {
			return "", err
		}
		keep(page.Messages)
		for _, m := range page.Messages {
			if timeOf(m.LatestReply).After(since) {
				threads = append(threads, m.Timestamp)
			}
		}
		if !timeOf(page.Messages[len(page.Messages)-1].Timestamp).After(since) {
			return "", nil
		}
		return page.ResponseMetaData.NextCursor, nil
	})
	var unreadable error // threads that cannot be read must not cost the rest
	for _, thread := range threads {
		if err != nil {
			break
		}
		err = pages(ctx, func(ctx context.Context, cursor string) (string, error) {
			page, _, next, err := r.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
				ChannelID: string(chat), Timestamp: thread, Oldest: stamp(since), Limit: pageSize, Cursor: cursor,
			})
			keep(page)
			return next, err
		})
		if err != nil && channels.Classify(err).Final() {
			unreadable, err = err, nil
		}
	}
	if err != nil {
		return err
	}
	slices.SortStableFunc(missed, func(a, b message) int { return timeOf(a.Timestamp).Compare(timeOf(b.Timestamp)) })
	return cmp.Or(r.deliver(ctx, missed...), unreadable)
}

// timeOf reads a ts, which is seconds, a dot, and microseconds.
func timeOf(ts string) time.Time {
	microseconds, _ := strconv.ParseInt(strings.Replace(ts, ".", "", 1), 10, 64)
	return time.UnixMicro(microseconds)
}

func stamp(t time.Time) string { return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000) }
