package mcp

import (
	"time"

	sdk "github.com/mark3labs/mcp-go/mcp"

	"goalpost/internal/backoff"
)

const (
	briefStream     = 10 * time.Second
	maxBriefStreams = 3
)

// streams decides whether a stream of notifications is opened once more. It gives up after
// a few brief ones in a row, since with a server that keeps none open that would be polling.
type streams struct {
	opened time.Time
	brief  int
}

func (s *streams) again() bool {
	if s.brief++; time.Since(s.opened) >= briefStream {
		s.brief = 0
	}
	s.opened = time.Now()
	return s.brief < maxBriefStreams
}

// listen subscribes to changes, as one must since 2026-07-28.
func (s *session) listen() {
	for attempts := new(streams); s.ctx.Err() == nil && attempts.again(); {
		_ = s.client.Listen(s.ctx, sdk.SubscriptionFilter{ToolsListChanged: true}) // the transport notices a lost server
		_ = backoff.Sleep(s.ctx, time.Second)
	}
}
