//go:build unix

package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"goalpost/store"
	"goalpost/store/bolt"
)

// home is a folder with a store in it.
type home struct {
	*testing.T
	path string
}

func newHome(t *testing.T) home { return home{t, filepath.Join(t.TempDir(), "home")} }

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// at returns a file's path, and makes its folder.
func (h home) at(name string) string {
	path := filepath.Join(h.path, name)
	h.must(os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

func (h home) put(name, content string) { h.must(os.WriteFile(h.at(name), []byte(content), 0o600)) }
func (h home) link(name, target string) { h.must(os.Symlink(target, h.at(name))) }

func (h home) open() (store.Store, error) { return bolt.Open(h.at("store.db")) }

func (h home) use(f func(store.Store) error) {
	h.Helper()
	db, err := h.open()
	h.must(err)
	h.must(errors.Join(f(db), db.Close()))
}

func (h home) write(out io.Writer) (report Report) {
	h.use(func(db store.Store) (err error) {
		report, err = Source{Home: h.path, Omit: []string{"store.db"}, Dump: func(w io.Writer) error { return Dump(h.Context(), db, w) }}.Write(h.Context(), out)
		return err
	})
	return report
}

func (h home) restore(archive []byte) error {
	_, err := Restore(h.Context(), bytes.NewReader(archive), h.path, h.open, settled)
	return err
}

// copy backs the home up, and restores it elsewhere.
func (h home) copy() (_ home, notes string) {
	var archive bytes.Buffer
	report, other := h.write(&archive), newHome(h.T)
	h.must(other.restore(archive.Bytes()))
	return other, fmt.Sprint(report.Notes)
}

// files describes all but the store.
func (h home) files() map[string]string {
	found := map[string]string{}
	_ = fs.WalkDir(os.DirFS(h.path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || name == "store.db" {
			return err
		}
		info, err := entry.Info()
		h.must(err)
		found[name] = info.Mode().String()
		if target, err := os.Readlink(h.at(name)); err == nil {
			found[name] = "-> " + target
		} else if info.Mode().IsRegular() {
			content, err := fs.ReadFile(os.DirFS(h.path), name)
			h.must(err)
			found[name] += fmt.Sprint(" ", info.ModTime().Unix(), " ", string(content))
		}
		return nil
	})
	return found
}

func (h home) stored() (all []string) {
	h.use(func(db store.Store) error {
		return db.Dump(h.Context(), func(r store.Record) error {
			all = append(all, fmt.Sprintf("%q %q", r.Key, r.Value))
			return nil
		}, func(j store.Job) error {
			all = append(all, fmt.Sprintf("%q", j))
			return nil
		})
	})
	return all
}

func (h home) wantNothing() {
	h.Helper()
	if left, _ := os.ReadDir(h.path); len(left) > 0 {
		h.Errorf("a failed restore left %v", left)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func noise(size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return string(content)
}

func TestARestoredHomeIsTheSame(t *testing.T) {
	h := newHome(t)
	batch := store.Batch{Writes: map[store.Key][]byte{"empty": {}, "odd/\xff %2F+日\n": {0, 0xff}, "large": []byte(noise(partBytes))}}
	for n := range 30 { // over several parts
		batch.Jobs = append(batch.Jobs, store.Job{Queue: "q", Lane: "a/日", Payload: fmt.Append(nil, n, noise(partBytes/10))})
	}
	batch.Jobs = append(batch.Jobs, store.Job{Queue: "q", Lane: "b", Due: time.Now().Add(time.Hour)})
	h.use(func(db store.Store) error { return db.Commit(t.Context(), batch) })
	for name, content := range map[string]string{
		"config.toml": "# mine", "secrets/token": "1:a", "run.sh": "exit", "agents/a/workspace/store.db": "not the store",
		"agents/a/workspace/large": noise(maxReread + 1), "agents/a/workspace/" + strings.Repeat("日", 70) + "/empty": "",
	} {
		h.put(name, content)
	}
	h.must(os.Chmod(h.at("run.sh"), 0o500)) //nolint:gosec // the mode is what is tested
	h.must(os.Chtimes(h.at("run.sh"), time.Time{}, time.Unix(1e9, 9e8)))
	h.must(os.Mkdir(h.at("roles"), 0o700))
	h.link("agents/a/workspace/python", "/nowhere/python3")
	other, notes := h.copy()
	if got, want := other.files(), h.files(); !maps.Equal(got, want) || notes != "[]" {
		t.Errorf("with the notes %s, the files are\n%.40q, want\n%.40q", notes, got, want)
	}
	if got, want := other.stored(), h.stored(); !slices.Equal(got, want) || len(want) != 34 {
		t.Errorf("the store holds\n%.40q, want\n%.40q", got, want)
	}
}

//nolint:gosec // the modes are what is tested
func TestModesOutlastTheUmaskInAPrivateHome(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	h, other := newHome(t), newHome(t)
	h.put("shared/run.sh", "exit")
	h.must(errors.Join(os.Chmod(h.at("shared"), 0o775), os.Chmod(h.at("shared/run.sh"), 0o775), os.Mkdir(other.path, 0o755)))
	var archive bytes.Buffer
	h.write(&archive)
	h.must(other.restore(archive.Bytes()))
	info, err := os.Stat(other.path)
	h.must(err)
	if got, want := other.files(), h.files(); !maps.Equal(got, want) || info.Mode().Perm() != 0o700 {
		t.Errorf("the home is %v, and holds %q, want %q", info.Mode(), got, want)
	}
}

func TestOnlyTheOperatorsLinksAreFollowed(t *testing.T) {
	h, outside := newHome(t), newHome(t)
	outside.put("project/main.go", "package main")
	outside.put("private", "not for agents")
	outside.link("project/bait", outside.at("private"))
	h.put("Ordinance.md", "rules")
	h.link("agents/a/workspace", outside.at("project"))
	h.link("agents/b/workspace", outside.at("project"))
	h.link("agents/b/Construct.md", h.at("Ordinance.md"))
	h.link("agents/c/workspace", filepath.Dir(h.path))
	h.link("agents/d", outside.at("unmounted"))
	h.must(syscall.Mkfifo(h.at("agents/a/pipe"), 0o600))
	other, notes := h.copy()
	got := other.files()
	for name, want := range map[string]string{
		"agents/a/workspace/main.go": "package main", "agents/a/workspace/bait": "-> " + outside.at("private"),
		"agents/b/workspace": "-> ../a/workspace", "agents/b/Construct.md": "-> ../../Ordinance.md", "agents/c/workspace": "-> " + filepath.Dir(h.path),
	} {
		if !strings.HasSuffix(got[name], want) {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
	for _, want := range []string{`"agents/a/workspace" is a link`, `Left out "agents/a/pipe"`, `"agents/c/workspace" is kept as a link`, `"agents/d" is kept as a link`, "no config.toml"} {
		if !strings.Contains(notes, want) {
			t.Errorf("%q is missing from %s", want, notes)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestFilesThatChangeMeanwhile(t *testing.T) {
	h, other := newHome(t), newHome(t)
	h.put("a-shrinks", noise(maxReread+1))
	h.put("b-goes", "soon")
	h.put("c-stays", "whole")
	var archive bytes.Buffer
	report := h.write(writerFunc(func(p []byte) (int, error) {
		if archive.Len() == 0 { // in the middle of the first file
			h.must(errors.Join(os.Truncate(h.at("a-shrinks"), 1), os.Remove(h.at("b-goes"))))
		}
		return archive.Write(p)
	}))
	h.must(other.restore(archive.Bytes()))
	if got := other.files(); len(got) != 2 || !strings.HasSuffix(got["c-stays"], "whole") || !strings.Contains(fmt.Sprint(report.Notes), `"a-shrinks" kept changing`) {
		t.Errorf("with the notes %v, the files are %.40q", report.Notes, got)
	}
}

func TestAnUnreadableFileIsCountedAndStopsNoOther(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every file")
	}
	h := newHome(t)
	h.put("closed", "x")
	h.put("open", "y")
	h.must(os.Chmod(h.at("closed"), 0))
	if report := h.write(io.Discard); report.Unreadable != 1 || report.Files != 1 {
		t.Errorf("the report is %+v", report)
	}
}

func TestABackupFailsWithItsDump(t *testing.T) {
	_, err := Source{Home: t.TempDir(), Dump: func(w io.Writer) error {
		_, err := io.WriteString(w, `{"key":"k","value":""}`+"\n")
		return errors.Join(err, errors.New("the gateway stopped"))
	}}.Write(t.Context(), io.Discard)
	wantError(t, err, "the gateway stopped")
}

func TestADumpWithoutItsEndIsRefused(t *testing.T) {
	for _, end := range []error{nil, fmt.Errorf("no answer: %w", io.EOF)} {
		_, err := Source{Home: t.TempDir(), Dump: func(io.Writer) error { return end }}.Write(t.Context(), io.Discard)
		wantError(t, err, "not read to its end")
	}
}

func small(t *testing.T) []byte {
	h := newHome(t)
	h.use(func(db store.Store) error {
		return db.Commit(t.Context(), store.Batch{Writes: map[store.Key][]byte{"k": []byte("v")}})
	})
	h.put("agents/a/workspace/file", noise(100<<10))
	var archive bytes.Buffer
	h.write(&archive)
	return archive.Bytes()
}

func TestADamagedArchiveLeavesNothing(t *testing.T) {
	whole, h := small(t), newHome(t)
	for at := 50; at < 700; at += 10 { // through the manifest, wherever compression puts it
		wantError(t, h.restore(whole[:at]), "cut short")
	}
	for _, at := range []int{50, 400, len(whole) / 2, len(whole) - 100, len(whole) - 8, len(whole) - 1} {
		wantError(t, h.restore(whole[:at]), "cut short")
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x10
		wantError(t, h.restore(flipped), "")
		h.wantNothing()
	}
	h.must(h.restore(whole))
}

type entry struct {
	tar.Header
	content string
}

func file(name, content string) entry {
	return entry{tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600}, content}
}

func (h home) forge(entries []entry) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	out := tar.NewWriter(zipped)
	for _, e := range entries {
		h.must(out.WriteHeader(&e.Header))
		_, err := io.WriteString(out, e.content)
		h.must(err)
	}
	h.must(errors.Join(out.Close(), zipped.Close()))
	return archive.Bytes()
}

func TestWhatRestoreRefuses(t *testing.T) {
	h := newHome(t)
	beside := filepath.Dir(h.path)
	first := file(manifestName, `{"goalpost_backup_format":1}`)
	link := func(kind byte, target string) entry {
		return entry{Typeflag: kind, Name: "home/link", Linkname: target}
	}
	for _, c := range []struct {
		want    string
		entries []entry
	}{
		{"not an archive that", []entry{file("notes.txt", "{}")}},
		{"not an archive that", nil},
		{"newer release", []entry{file(manifestName, `{"goalpost_backup_format":2}`)}},
		{"leads out of the home", []entry{first, file("home/../escaped", "x")}},
		{"leads out of the home", []entry{first, file("home/"+beside+"/escaped", "x")}},
		{"leads out of the home", []entry{first, file(beside+"/escaped", "x")}},
		{"escapes", []entry{first, link(tar.TypeSymlink, beside), file("home/link/escaped", "x")}},
		{"exists", []entry{first, link(tar.TypeSymlink, "../escaped"), file("home/link", "x")}},
		{"exists", []entry{first, file("home/store.db", "x")}},
		{"neither a file", []entry{first, link(tar.TypeLink, "../escaped")}},
		{"damaged", []entry{first, file("store/1", "{")}},
		{"cut short", []entry{first, file("home/config.toml", "")}},
		{"it lists", []entry{first, file(contentsName, `{"files":1}`)}},
	} {
		wantError(t, h.restore(h.forge(c.entries)), c.want)
		h.wantNothing()
	}
	wantError(t, h.restore([]byte("plain text, of some length")), "not an archive that")
	if _, err := os.Lstat(filepath.Join(beside, "escaped")); err == nil {
		t.Error("a file was written outside the home")
	}
}

func TestRestoreReplacesNothing(t *testing.T) {
	archive, h, elsewhere := small(t), newHome(t), newHome(t)
	h.put("config.toml", "mine")
	before := h.files()
	wantError(t, h.restore(archive), "already has data, such as config.toml")
	if !maps.Equal(h.files(), before) {
		t.Errorf("the home now holds %q", h.files())
	}
	elsewhere.must(elsewhere.restore(archive))
	_, err := Restore(t.Context(), bytes.NewReader(archive), t.TempDir(), elsewhere.open, settled)
	wantError(t, err, "the store already has data")
}

func TestAHomeIsNotWholeUntilItsRestoreEnds(t *testing.T) {
	archive, h := small(t), newHome(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := Restore(ctx, bytes.NewReader(archive), h.path, func() (store.Store, error) {
		wantError(t, CheckWhole(h.path), "has not finished")
		wantError(t, h.restore(archive), "has not finished")
		interrupt()
		return h.open()
	}, settled)
	wantError(t, err, "canceled")
	h.wantNothing()
}

func settled() error { return nil }
