package attachments

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/media"
	"goalpost/internal/safely"
)

const (
	// MaxFiles bounds the files of one message.
	MaxFiles = 20
	// MaxShownMB bounds what one request shows a model: 20 MB as base64, with room
	// for the prompt.
	MaxShownMB = 14

	// parallel is how many files of one message are worked on at once.
	parallel = 4
	// largeImage is the memory of a photo of some 25 million pixels.
	largeImage = 64 * media.MB
)

// Delivery is the files of one message.
type Delivery struct {
	From        channels.Name
	To          *agents.Agent
	Attachments []channels.Attachment
	// Folder is for those that are saved. With the same one, receiving again after
	// a crash leaves no second copy.
	Folder string
}

// Receive downloads the files and puts each where it belongs. If it refuses one,
// it keeps none, and its error is an [i18n.Explainer]. Those that were saved by then
// go to the work folder's trash.
func (p *Porter) Receive(ctx context.Context, d Delivery) (files []File, err error) {
	if len(d.Attachments) > MaxFiles {
		return nil, i18n.Error(i18n.FilesTooMany, MaxFiles)
	}
	files = make([]File, len(d.Attachments))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i, attachment := range d.Attachments {
		group.Go(func() error {
			return safely.Do(func() error { return p.take(groupCtx, d, attachment, &files[i]) })
		})
	}
	if err = group.Wait(); err == nil {
		files = slices.DeleteFunc(files, func(f File) bool { return f.Type == "" })
		err = p.place(ctx, d, files)
	}
	if err != nil {
		for i := range files {
			p.release(&files[i])
			if files[i].Path != "" {
				_ = d.To.Workspace.Restore(files[i].Path, nil) // the first error is the one that explains
			}
		}
		return nil, cmp.Or(ctx.Err(), err)
	}
	return files, nil
}

func (p *Porter) release(file *File) {
	if file.Kept != "" {
		p.Vault.Remove(file.Kept)
		file.Kept = ""
	}
}

// take brings one attachment into the vault and checks it. A guess that proves
// wrong leaves file empty.
func (p *Porter) take(ctx context.Context, d Delivery, a channels.Attachment, file *File) (err error) {
	shownName := safeName(a.Name, "")
	switch file.Kept, err = p.download(ctx, d.From, a); {
	case errors.Is(err, errTooLarge):
		return i18n.Error(i18n.FileOverLimit, shownName, media.MaxMB[media.Other])
	case err != nil && a.Guess && channels.Classify(err).Final():
		return nil
	case err != nil && channels.Classify(err).Final():
		return i18n.Error(i18n.FileNotGiven, shownName, p.Secrets.Cause(err.Error()))
	case err != nil:
		return i18n.Error(i18n.FileNotFetched, shownName, p.Secrets.Cause(err.Error()))
	}
	if err := p.identify(file, a); err != nil {
		return err
	}
	kind := file.Type.Kind()
	switch {
	case file.Size > media.MaxMB[kind]*media.MB:
		return i18n.Error(i18n.FileOverLimit, file.Name, media.MaxMB[kind])
	case kind == media.Other || p.transcribes(*file):
		return nil
	case kind == media.Image:
		if err := p.shrink(ctx, file); err != nil {
			return err
		}
	}
	return carried(d.To, *file)
}

// carried refuses a file that the agent's model cannot be shown.
func carried(agent *agents.Agent, file File) error {
	if slices.Contains(agent.Carries, file.Type) {
		return nil
	}
	var types []string
	for _, t := range agent.Carries {
		types = append(types, t.Label())
	}
	why := i18n.FileNotCarried
	if file.Type.Kind() == media.Audio {
		why = i18n.AudioNotCarried
	}
	return i18n.Error(why, file.Name, file.Type.Label(), strings.Join(types, ", "))
}

func (p *Porter) identify(file *File, a channels.Attachment) error {
	content, err := p.Vault.Open(string(file.Kept))
	if err != nil {
		return err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return err
	}
	found, extension, err := media.Detect(content)
	file.Name, file.Type, file.Size = safeName(a.Name, extension), found, info.Size()
	if found.Kind() == media.Audio {
		// A transcription server goes by the extension.
		file.Name = strings.TrimSuffix(file.Name, path.Ext(file.Name)) + extension
	}
	return err
}

func (p *Porter) shrink(ctx context.Context, file *File) error {
	if err := p.conversions.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.conversions.Release(1)
	content, err := fs.ReadFile(p.Vault, string(file.Kept))
	if err != nil {
		return err
	}
	memory, err := media.Memory(content) // Shrink gives any other error again
	if errors.Is(err, media.ErrTooLarge) {
		return i18n.Error(i18n.FileImageTooLarge, file.Name, media.MaxPixels/1_000_000, media.MaxSide, media.MaxMemory/media.MB)
	}
	if err := p.unpacked.Acquire(ctx, memory); err != nil {
		return err
	}
	defer p.unpacked.Release(memory)
	if memory > largeImage {
		defer runtime.GC() // or the next would be unpacked beside this one's remains
	}
	small, err := media.Shrink(content)
	if err != nil {
		return i18n.Error(i18n.FileBadImage, file.Name, err.Error())
	}
	p.release(file)
	file.Type, file.Size, file.Scale = small.Type, int64(len(small.Content)), small.Scale
	file.Kept, err = p.Vault.Stage(durable.From(bytes.NewReader(small.Content)))
	return err
}

// place does, once every file has passed, what costs money or shows in the work folder.
func (p *Porter) place(ctx context.Context, d Delivery, files []File) error {
	var shown int64
	for _, file := range files {
		if file.Type.Kind() != media.Other && !p.transcribes(file) {
			shown += file.Size
		}
	}
	if shown > MaxShownMB*media.MB {
		return i18n.Error(i18n.FilesTooLarge, MaxShownMB)
	}
	distinguish(files)
	for i, file := range files {
		if p.transcribes(file) {
			if err := p.transcribe(ctx, &files[i]); err != nil {
				return err
			}
		}
	}
	for i, file := range files {
		var err error
		if file.Type.Kind() == media.Other {
			err = p.save(d, &files[i])
		} else if file.Kept != "" {
			files[i].Kept, err = p.Vault.Keep(file.Kept)
		}
		if err != nil {
			return i18n.Error(i18n.FileNotKept, file.Name, p.Language.Explain(err))
		}
	}
	return nil
}

func (p *Porter) transcribes(file File) bool {
	return file.Type.Kind() == media.Audio && p.Transcriber != nil
}

func (p *Porter) transcribe(ctx context.Context, file *File) error {
	content, err := fs.ReadFile(p.Vault, string(file.Kept))
	if err != nil {
		return err
	}
	if file.Heard, err = p.Transcriber.Transcribe(ctx, llm.Media{Name: file.Name, Type: file.Type, Content: content}); err != nil {
		return i18n.Error(i18n.FileNotHeard, file.Name, p.Language.Explain(err))
	}
	p.release(file)
	return nil
}

func (p *Porter) save(d Delivery, file *File) error {
	defer p.release(file)
	content, err := p.Vault.Open(string(file.Kept))
	if err != nil {
		return err
	}
	defer content.Close()
	name := path.Join(d.Folder, file.Name)
	if err := d.To.Workspace.Save(name, content); err != nil {
		return err
	}
	file.Path = name
	return nil
}
