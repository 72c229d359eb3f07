package attachments

import (
	"context"
	"errors"
	"io"
	"time"

	"goalpost/channels"
	"goalpost/internal/backoff"
	"goalpost/internal/media"
	"goalpost/internal/vault"
)

const (
	downloadTries   = 7
	downloadTimeout = 5 * time.Minute
)

var retryPolicy = backoff.Policy{First: 500 * time.Millisecond, Max: 30 * time.Second}

var errTooLarge = &channels.Failure{Kind: channels.Permanent, Cause: errors.New("the file is too large")}

// capped fails as soon as too much is written, whatever size was announced.
type capped struct {
	io.Writer
	left int64
}

func (c *capped) Write(p []byte) (int, error) {
	if c.left -= int64(len(p)); c.left < 0 {
		return 0, errTooLarge
	}
	return c.Writer.Write(p)
}

func (p *Porter) download(ctx context.Context, from channels.Name, a channels.Attachment) (vault.ID, error) {
	limit := media.MaxMB[media.Other] * media.MB
	fetcher, ok := p.Channels[from].(channels.Fetcher)
	if !ok {
		return "", errors.New("its channel is not set up")
	} else if a.Size > limit {
		return "", errTooLarge
	}
	for try := 1; ; try++ {
		if err := p.downloads.Acquire(ctx, 1); err != nil {
			return "", err
		}
		bounded, cancel := context.WithTimeout(ctx, downloadTimeout)
		id, err := p.Vault.Stage(func(w io.Writer) error { return fetcher.Fetch(bounded, a, &capped{w, limit}) })
		cancel()
		p.downloads.Release(1)
		if err == nil {
			return id, nil
		}
		failure := channels.Classify(err)
		if failure.Final() || try == downloadTries || backoff.Sleep(ctx, retryPolicy.After(try, failure.RetryAfter)) != nil {
			return "", err
		}
	}
}
