// Package vault keeps files apart from every work folder, and deletes them by age
// and by total size.
package vault

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"goalpost/internal/durable"
	"goalpost/internal/text"
)

// A file is deleted at this age, or sooner if the newer ones fill this much.
const (
	MaxAge   = 30 * 24 * time.Hour
	MaxBytes = 500 << 20
)

// ID is a file's name in the vault. It starts with the time of its making, and
// cannot be guessed.
type ID string

func (id ID) made() time.Time {
	stamp, _, _ := strings.Cut(string(id), "-")
	nanoseconds, _ := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(0, nanoseconds)
}

// Vault is one folder. It is an [fs.FS], whose names are IDs.
type Vault struct {
	dir     string
	changed chan struct{}
}

// New returns the vault in dir, which is made when it is first needed.
func New(dir string) *Vault { return &Vault{dir: dir, changed: make(chan struct{}, 1)} }

// Open implements [fs.FS].
func (v *Vault) Open(name string) (fs.File, error) { return os.OpenInRoot(v.dir, name) }

// staged ends the name of a file that does not count towards the limits yet, so
// that one which only passes through pushes no other out.
const staged = ".staged"

// maxStaged is when a staged file is taken for one that a crash left behind.
const maxStaged = 24 * time.Hour

// Stage holds what write writes, for Keep or Remove. After an error nothing is held.
func (v *Vault) Stage(write func(io.Writer) error) (ID, error) {
	if err := os.MkdirAll(v.dir, 0o700); err != nil {
		return "", err
	}
	id := ID(strconv.FormatInt(time.Now().UnixNano(), 10) + "-" + text.Random(16) + staged)
	file, err := os.OpenFile(v.path(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	if err = durable.Fill(file, write); err != nil {
		v.Remove(id)
		return "", err
	}
	return id, nil
}

// Keep gives a staged file its lasting id. It is on disk when Keep returns.
func (v *Vault) Keep(id ID) (ID, error) {
	kept := ID(strings.TrimSuffix(string(id), staged))
	if err := os.Rename(v.path(id), v.path(kept)); err != nil {
		return id, err
	}
	select {
	case v.changed <- struct{}{}:
	default:
	}
	return kept, durable.SyncDir(os.Open, v.dir)
}

// Put is Stage and Keep.
func (v *Vault) Put(content []byte) (ID, error) {
	id, err := v.Stage(durable.From(bytes.NewReader(content)))
	if err != nil {
		return "", err
	}
	return v.Keep(id)
}

func (v *Vault) path(id ID) string { return filepath.Join(v.dir, string(id)) }

// Remove deletes a file early. If that fails, it goes at its age.
func (v *Vault) Remove(id ID) { _ = os.Remove(v.path(id)) }

// Serve deletes files as they pass the limits, until ctx ends.
func (v *Vault) Serve(ctx context.Context) {
	for {
		oldest, err := v.sweep()
		if err != nil {
			zerolog.Ctx(ctx).Error().Err(err).Str("folder", v.dir).Msg("cannot delete old files")
		}
		select {
		case <-ctx.Done():
			return
		case <-v.changed:
		case <-time.After(time.Until(oldest.Add(MaxAge))):
		}
	}
}

// sweep returns when the oldest file that it leaves was made.
func (v *Vault) sweep() (oldest time.Time, failed error) {
	oldest = time.Now()
	entries, err := os.ReadDir(v.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return oldest, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return ID(b.Name()).made().Compare(ID(a.Name()).made()) })
	var total int64
	for _, entry := range entries {
		info, err := entry.Info()
		made := ID(entry.Name()).made()
		if err != nil || made.UnixNano() == 0 {
			continue // gone already, or not ours
		}
		expired := time.Since(made) >= maxStaged
		if !strings.HasSuffix(entry.Name(), staged) {
			total += info.Size()
			expired = total > MaxBytes || time.Since(made) >= MaxAge
		}
		if expired {
			failed = errors.Join(failed, os.Remove(v.path(ID(entry.Name()))))
		} else {
			oldest = made
		}
	}
	return oldest, failed
}
