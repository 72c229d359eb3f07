// Package attachments moves files between chats and agents.
//
// What a model can see or hear is kept in the vault and shown to it. Any other
// file is saved in the agent's work folder. A message's files are taken together
// or not at all, so that no tokens are spent on half a question.
package attachments

import (
	"context"
	"errors"
	"io/fs"

	"golang.org/x/sync/semaphore"

	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/media"
	"goalpost/internal/secret"
	"goalpost/internal/vault"
)

// Options are what a Porter works with.
type Options struct {
	Vault    *vault.Vault
	Channels map[channels.Name]channels.Channel
	// Transcriber, if set, turns every recording into text.
	Transcriber llm.Transcriber
	Language    i18n.Language
	Secrets     secret.Set
}

// Porter carries the files.
type Porter struct {
	Options
	sendSpec llm.ToolSpec
	// These bound the disk that downloads hold, and the processors and memory that images do.
	downloads, conversions, unpacked *semaphore.Weighted
	// These bound the bytes that models are being shown. A photo does not wait behind films.
	smallShown, largeShown *semaphore.Weighted
}

// New returns a porter.
func New(o Options) *Porter {
	return &Porter{
		Options: o, sendSpec: sendSpec(o.Language),
		downloads: semaphore.NewWeighted(32), conversions: semaphore.NewWeighted(2), unpacked: semaphore.NewWeighted(media.MaxMemory),
		smallShown: semaphore.NewWeighted(shownAtOnce), largeShown: semaphore.NewWeighted(shownAtOnce),
	}
}

const shownAtOnce = 64 * media.MB

// File is an attachment that has arrived. It has one of Kept, Path and Heard.
type File struct {
	// Name is safe as a file's name.
	Name string     `json:"name"`
	Type media.Type `json:"type"`
	Size int64      `json:"size"`
	// Scale is an image's width, as a percentage of what was sent.
	Scale int `json:"scale,omitempty"`
	// Kept is set for a file that the model is shown.
	Kept vault.ID `json:"kept,omitempty"`
	// Path is where it is in the work folder.
	Path string `json:"path,omitempty"`
	// Heard is a recording's words.
	Heard string `json:"heard,omitempty"`
}

// Shown returns the bytes of those files that a model is shown.
func Shown(files []File) (size int64) {
	for _, file := range files {
		if file.Kept != "" {
			size += file.Size
		}
	}
	return size
}

// Reserve waits until there is memory for showing a model these files. Its caller must
// not wait for another's reservation before it releases this one.
func (p *Porter) Reserve(ctx context.Context, files []File) (release func(), _ error) {
	size := min(Shown(files), shownAtOnce)
	room := p.smallShown
	if size == 0 {
		return func() {}, nil // acquiring nothing would still wait in line
	} else if size > 2*media.MB {
		room = p.largeShown
	}
	if err := room.Acquire(ctx, size); err != nil {
		return nil, err
	}
	return func() { room.Release(size) }, nil
}

// Media returns the files that a model is shown, and a line for it about each
// that has been deleted since.
func (p *Porter) Media(files []File) (shown []llm.Media, notes string, _ error) {
	for _, file := range files {
		if file.Kept == "" {
			continue
		}
		switch content, err := fs.ReadFile(p.Vault, string(file.Kept)); {
		case errors.Is(err, fs.ErrNotExist):
			notes += p.Language.Text(i18n.HeadGone, file.Name) + "\n"
		case err != nil:
			return nil, "", err
		default:
			shown = append(shown, llm.Media{Name: file.Name, Type: file.Type, Content: content})
		}
	}
	return shown, notes, nil
}
