package files

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/tools"
)

type args = map[string]any

// bench is a work folder inside a folder that also holds secret.txt.
type bench struct {
	testing.TB
	outside, dir string
	// references are rag's folders, besides the work folder.
	references []string
}

func newBench(tb testing.TB, contents map[string]string) bench {
	b := bench{TB: tb, outside: tb.TempDir()}
	b.dir = filepath.Join(b.outside, "workspace")
	b.put("../secret.txt", "outside")
	for name, content := range contents {
		b.put(name, content)
	}
	return b
}

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) put(name, content string) {
	path := filepath.Join(b.dir, name)
	b.must(os.MkdirAll(filepath.Dir(path), 0o700))
	b.must(os.WriteFile(path, []byte(content), 0o600))
}

// secrets are as many and as long as a gateway's.
var secrets = secret.NewSet("sk-key-for-tests", "sk-proj-"+strings.Repeat("Ab3x", 30), "123456789:"+strings.Repeat("Cd5yZ", 7), "-----BEGIN KEY\nlines of a key")

func (b bench) prepare(name string, a args) (tools.Action, error) {
	encoded, err := json.Marshal(a)
	b.must(err)
	all := append(New(b.dir, i18n.English, secrets).Tools(), NewRAG(append([]string{b.dir}, b.references...), i18n.English, secrets))
	return all[slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Spec.Name == name })].Prepare(string(encoded))
}

// call returns a tool's result, or its error behind "error: ".
func (b bench) call(name string, a args) string {
	var output tools.Output
	action, err := b.prepare(name, a)
	if err == nil {
		output, err = action.Run(b.Context())
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return output.Text
}

func (b bench) expect(name string, a args, want string) {
	b.Helper()
	if got := b.call(name, a); !strings.Contains(got, want) || strings.HasPrefix(got, "error: ") != strings.HasPrefix(want, "error: ") {
		b.Errorf("%s %v\n got %.500q\nwant %q", name, a, got, want)
	}
}

// tree lists the regular files below dir with their contents.
func (b bench) tree(dir string) (files []string) {
	b.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			files = append(files, name+"="+string(content))
		}
		return err
	}))
	return files
}

func TestFileOperations(t *testing.T) {
	b := newBench(t, nil)
	for _, step := range []struct {
		args
		want string
	}{
		{args{"op": "write", "path": "a/b.txt", "content": "一"}, "Wrote 3 bytes to a/b.txt"},
		{args{"op": "write", "path": "a/b.txt", "content": "x"}, "error: a/b.txt already exists"},
		{args{"op": "write", "path": "a/b.txt", "overwrite": true}, `error: this call needs "content"`},
		{args{"op": "write", "path": "a", "content": "x", "overwrite": true}, "error: a is not a regular file"},
		{args{"op": "Append", "path": "./a//b.txt", "content": "二"}, "Appended"},
		{args{"op": "append", "path": "new.txt", "content": "n"}, "Appended"},
		{args{"op": "read", "path": filepath.Join(b.dir, "a/b.txt")}, "一二"},
		{args{"op": "copy", "path": "a/b.txt", "to": "c/d.txt"}, "Copied"},
		{args{"op": "copy", "path": "c/d.txt", "to": "c/d.txt", "overwrite": true}, "error: c/d.txt cannot be moved or copied onto itself"},
		{args{"op": "append", "path": "c/d.txt", "content": ""}, "error: this call needs"},
		{args{"op": "move", "path": "new.txt", "to": "c/d.txt"}, "error: c/d.txt already exists"},
		{args{"op": "move", "path": "a", "to": "e/f"}, "Moved"},
		{args{"op": "write", "path": "new.txt", "content": "", "overwrite": true}, "Wrote 0 bytes"},
		{args{"op": "read", "path": "new.txt"}, "has 0 characters"},
		{args{"op": "mkdir", "path": "empty/folder"}, "exists now"},
		{args{"op": "read", "path": "a/b.txt"}, "error: a/b.txt does not exist"},
		{args{"op": "remove", "path": "."}, "error: . cannot be changed"},
		{args{"op": "delete", "path": "c"}, "error: op must be one of"},
		{args{"op": "read", "file": "c"}, `error: the arguments do not fit the tool's schema (json: unknown field "file")`},
	} {
		b.expect("file", step.args, step.want)
	}
	if got, want := fmt.Sprint(b.tree(b.dir)), "[c/d.txt=一二 e/f/b.txt=一二 new.txt=]"; got != want {
		t.Errorf("the folder holds %s, want %s", got, want)
	}
}

func TestRemoveOnlyMovesToTheTrash(t *testing.T) {
	b := newBench(t, map[string]string{"notes/a.txt": "keep"})
	_, trashed, _ := strings.Cut(strings.TrimSuffix(b.call("file", args{"op": "remove", "path": "notes"}), "."), " to ")
	b.expect("file", args{"op": "read", "path": "notes/a.txt"}, "error: notes/a.txt does not exist")
	b.expect("file", args{"op": "remove", "path": ".trash"}, "error: .trash cannot be changed")
	b.expect("file", args{"op": "write", "path": trashed + "/a.txt", "content": "", "overwrite": true}, "error: "+trashed)
	b.expect("file", args{"op": "move", "path": trashed, "to": "back"}, "Moved")
	b.expect("file", args{"op": "read", "path": "back/a.txt"}, "keep")
}

func TestNothingLeadsOutside(t *testing.T) {
	b := newBench(t, map[string]string{"in.txt": "inside"})
	b.must(os.Symlink("..", filepath.Join(b.dir, "up")))
	b.must(os.Symlink(b.outside, filepath.Join(b.dir, "absolute")))
	for _, path := range []string{"../secret.txt", "a/../../secret.txt", filepath.Join(b.outside, "secret.txt"), "up/secret.txt", "absolute/secret.txt", "up/new/file"} {
		for _, op := range fileOps {
			b.expect("file", args{"op": op, "path": path, "to": "taken.txt", "content": "x", "overwrite": true}, "error: ")
		}
		for _, op := range []string{"move", "copy"} {
			b.expect("file", args{"op": op, "path": "in.txt", "to": path, "overwrite": true}, "error: ")
		}
		b.expect("grep", args{"pattern": ".", "path": path}, "error: ")
		b.expect("fd", args{"path": filepath.Dir(path)}, "error: ")
		b.expect("diff", args{"from": "in.txt", "to": path}, "error: ")
		b.expect("sd", sd(path, "out", "in"), "error: ")
	}
	b.must(os.Symlink("../secret.txt", filepath.Join(b.dir, "link")))
	for _, op := range []string{"read", "write", "append", "copy"} {
		b.expect("file", args{"op": op, "path": "link", "to": "taken.txt", "content": "x", "overwrite": true}, "error: ")
	}
	b.expect("sd", sd("link", "out", "in"), "error: ")
	b.expect("grep", args{"pattern": "outside"}, "No matches")
	b.expect("fd", args{"pattern": "secret"}, "No matches")
	if got, want := fmt.Sprint(b.tree(b.outside)), "[secret.txt=outside workspace/in.txt=inside]"; got != want {
		t.Errorf("the disk holds %s, want %s", got, want)
	}
}

func TestOnlyOneOfManyWritersCreatesAFile(t *testing.T) {
	b := newBench(t, nil)
	var wrote atomic.Int32
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() {
			if strings.HasPrefix(b.call("file", args{"op": "write", "path": "a", "content": "x"}), "Wrote") {
				wrote.Add(1)
			}
		})
	}
	if writers.Wait(); wrote.Load() != 1 || len(b.tree(b.dir)) != 1 {
		t.Errorf("%d writers won, and left %q", wrote.Load(), b.tree(b.dir))
	}
}

func TestAllOfManyAppendsToANewFileLand(t *testing.T) {
	b := newBench(t, nil)
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() { b.expect("file", args{"op": "append", "path": "log", "content": "x"}, "Appended") })
	}
	writers.Wait()
	if got := b.tree(b.dir); !slices.Equal(got, []string{"log=" + strings.Repeat("x", 16)}) {
		t.Errorf("they left %q", got)
	}
}

func TestReadingAsFilesAreSaved(t *testing.T) {
	b := newBench(t, map[string]string{
		"bom.txt": "\ufeffhead\r\ntail\r\n", "utf16.txt": "\xff\xfeh\x00e\x00a\x00d\x00", "binary": "head\x00", "sjis.txt": "\x93\xfa\x96\x7b",
		"long.txt": strings.Repeat("あ", tools.MaxOutput) + "end",
	})
	b.expect("grep", args{"pattern": "^head$"}, "bom.txt:1: head\nutf16.txt:1: head\n[Not searched, because they are links, not text, too large or unreadable: 2, such as binary.]")
	b.expect("file", args{"op": "read", "path": "sjis.txt"}, "error: sjis.txt is not text in UTF-8")
	b.expect("file", args{"op": "read", "path": "long.txt"}, "あ\n[3 more characters. The same call returns the same text: read on with offset 12000")
	if got := b.call("file", args{"op": "read", "path": "long.txt", "offset": tools.MaxOutput}); got != "end" {
		t.Errorf("the rest reads %q", got)
	}
	if got := b.call("file", args{"op": "read", "path": "bom.txt", "line": 2}); got != "tail\r\n" {
		t.Errorf("line 2 reads %q", got)
	}
	b.must(os.Truncate(filepath.Join(b.dir, "long.txt"), maxTextMiB<<20+1))
	b.expect("file", args{"op": "read", "path": "long.txt"}, "error: long.txt is over the limit of 32 MiB")
}

func TestNoCutShowsPartOfASecret(t *testing.T) {
	b := newBench(t, map[string]string{"env": strings.Repeat("x", maxLine-10) + "sk-key-for-tests"})
	b.expect("grep", args{"pattern": "x"}, "x[secret]")
	b.expect("grep", args{"pattern": "sk-k"}, "No matches")
	b.expect("file", args{"op": "read", "path": "env", "offset": maxLine - 9}, "secret]")
}

func TestTwoCallsInOneAreRefused(t *testing.T) {
	const call = `{"op":"mkdir","path":"a"}`
	if _, err := New(t.TempDir(), i18n.English, secret.Set{}).Tools()[0].Prepare(call + call); err == nil {
		t.Error("the second was dropped without a word")
	}
}

func TestSearching(t *testing.T) {
	b := newBench(t, map[string]string{
		"a.md": "1\n2\nhit\n4\nhit\n6\n7\n8\n9\nhit", "Docs/B.go": "hit", "node_modules/x.md": "hit", "many.txt": strings.Repeat("many "+strings.Repeat("x", 300)+"\n", 500),
	})
	b.expect("grep", args{"pattern": "hit", "include": `\.md$`, "context": 1},
		"a.md:2- 2\na.md:3: hit\na.md:4- 4\na.md:5: hit\na.md:6- 6\na.md:9- 9\na.md:10: hit\n[Hidden and build folders were not entered: 1, such as node_modules.")
	b.expect("grep", args{"pattern": "hit", "count_only": true}, "4 matching lines in 2 files:\nDocs/B.go: 1\na.md: 3")
	b.expect("grep", args{"pattern": "hit", "path": "node_modules"}, "node_modules/x.md:1: hit")
	b.expect("grep", args{"pattern": "(?i)HIT", "path": "Docs/B.go"}, "Docs/B.go:1: hit")
	b.expect("grep", args{"pattern": "hit", "include": "*.md"}, "error: include is not a valid regular expression")
	b.expect("grep", args{"pattern": "hit", "path": "nowhere"}, "error: nowhere does not exist")
	b.expect("grep", args{"pattern": "many"}, "more are not shown. Narrow the pattern or the path.]\n500 matching lines in 1 files:\nmany.txt: 500")
	if n := len([]rune(b.call("grep", args{"pattern": "many", "context": 3}))); n > tools.MaxOutput {
		t.Errorf("a result of %d characters", n)
	}
	b.expect("fd", args{}, "Docs/\nDocs/B.go\na.md\nmany.txt\nnode_modules/\n")
	b.expect("fd", args{"pattern": "^docs"}, "Docs/\n[Hidden")
}

func TestAPathThatEndsInASlashIsAFolder(t *testing.T) {
	b := newBench(t, map[string]string{"a": "1", "b": "2"})
	b.expect("file", args{"op": "move", "path": "a", "to": "archive/"}, "archive/a")
	b.expect("file", args{"op": "copy", "path": "b", "to": `archive\`, "overwrite": true}, "archive/b")
	b.expect("file", args{"op": "write", "path": "new/", "content": "3"}, "error: new/ is not a regular file")
	source, err := os.Stat(filepath.Join(b.dir, "b"))
	b.must(err)
	if copied, err := os.Stat(filepath.Join(b.dir, "archive", "b")); err != nil || copied.Mode() != source.Mode() {
		t.Errorf("the copy is %v, %v", copied, err)
	}
}

func TestAppendTakesOnlyText(t *testing.T) {
	b := newBench(t, map[string]string{"sjis.csv": "\x93\x8c\x8b\x9e,1\n", "long": strings.Repeat("東", 1<<19)})
	b.expect("file", args{"op": "append", "path": "sjis.csv", "content": "日本,2\n"}, "error: sjis.csv is not text in UTF-8")
	b.expect("file", args{"op": "append", "path": "long", "content": "京"}, "Appended")
}
