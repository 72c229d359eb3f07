// Package vault keeps files apart from every work folder, and deletes them by age
// and by total size.
package vault

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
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
	mirror  Mirror
	shared  bool
}

// New returns the vault in dir, which is made when it is first needed.
func New(dir string) *Vault { return &Vault{dir: dir, changed: make(chan struct{}, 1)} }

// Open implements [fs.FS].
func (v *Vault) Open(name string) (fs.File, error) {
	if _, err := os.Lstat(v.path(ID(name))); errors.Is(err, fs.ErrNotExist) {
		if err := v.fetch(ID(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return os.OpenInRoot(v.dir, name)
}

// staged ends the name of a file that does not count towards the limits yet, so
// that one which only passes through pushes no other out.
const staged = ".staged"

// maxStaged is when a staged file goes: one that a crash left behind, or an upload whose
// message has had a week to be answered.
const maxStaged = 7 * 24 * time.Hour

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
	defer v.touch()
	return kept, errors.Join(durable.SyncDir(os.Open, v.dir), v.Share(kept))
}

func (v *Vault) touch() {
	select {
	case v.changed <- struct{}{}:
	default:
	}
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
func (v *Vault) Remove(id ID) {
	if _ = os.Remove(v.path(id)); v.shared {
		_ = v.mirror.Delete(string(id))
	}
}

// Serve deletes files as they pass the limits, until ctx ends.
func (v *Vault) Serve(ctx context.Context) {
	for {
		due, err := v.sweep()
		if err != nil {
			zerolog.Ctx(ctx).Error().Err(err).Str("folder", v.dir).Msg("cannot delete old files")
		}
		select {
		case <-ctx.Done():
			return
		case <-v.changed:
		case <-time.After(time.Until(due)):
		}
	}
}

// sweep returns when the next one is due.
func (v *Vault) sweep() (due time.Time, _ error) {
	own, unlisted := v.sizes()
	due, err := expire(own, func(name string) error { return os.Remove(v.path(ID(name))) })
	if err = errors.Join(unlisted, err); v.mirror == nil {
		return due, err
	}
	mirrored, unlisted := v.mirror.Sizes()
	other, undeleted := expire(mirrored, v.mirror.Delete)
	return slices.MinFunc([]time.Time{due, other}, time.Time.Compare), errors.Join(err, unlisted, undeleted)
}

func (v *Vault) sizes() (map[string]int64, error) {
	entries, err := os.ReadDir(v.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	sizes := map[string]int64{}
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && ID(entry.Name()).made().UnixNano() != 0 { // or it is not ours
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes, err
}

// expire removes the files that are past the limits, and returns when the next may be.
func expire(sizes map[string]int64, remove func(name string) error) (due time.Time, failed error) {
	due = time.Now().Add(maxStaged) // of one that is staged from now on
	var total int64
	for _, name := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return ID(b).made().Compare(ID(a).made()) }) {
		ends, crowded := ID(name).made().Add(maxStaged), false
		if !strings.HasSuffix(name, staged) {
			total += sizes[name]
			ends, crowded = ID(name).made().Add(MaxAge), total > MaxBytes
		}
		if crowded || !time.Now().Before(ends) {
			failed = errors.Join(failed, remove(name))
		} else if ends.Before(due) {
			due = ends
		}
	}
	return due, failed
}
