package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

const (
	trash = ".trash"
	// maxFileMiB bounds a file that is copied or appended to.
	maxFileMiB = 1024
)

var fileOps = []string{"read", "write", "append", "mkdir", "move", "copy", "remove"}

type fileArgs struct {
	tools.Explained
	Op, Path, To string
	// Content is a pointer, so that a forgotten argument cannot empty a file.
	Content   *string
	Overwrite bool
	Offset    int
}

func (f Folder) fileTool() tools.Tool {
	return tools.Tool{
		Spec: tools.Spec(f.lang, "file", i18n.FileTool,
			llm.Property{Name: "op", Schema: llm.Schema{Type: "string", Enum: fileOps}},
			llm.Property{Name: "path", Schema: llm.Schema{Type: "string"}},
			optional("content", "string", ""),
			optional("to", "string", f.lang.Text(i18n.FileArgTo)),
			optional("overwrite", "boolean", f.lang.Text(i18n.FileArgOverwrite)),
			optional("offset", "integer", f.lang.Text(i18n.FileArgOffset)),
		),
		Prepare: tools.Typed(func(a fileArgs) (tools.Action, error) {
			a, err := f.check(a)
			action := f.action(a.Op != "read", func(_ context.Context, f Folder) (string, error) { return f.do(a) })
			action.Paths = a.paths()
			return action, err
		}),
	}
}

// paths leaves out the source of a copy, and the files below a mkdir: they stay as they are.
func (a fileArgs) paths() []string {
	switch a.Op {
	case "move":
		return []string{a.Path, a.To}
	case "copy":
		return []string{a.To}
	case "mkdir":
		return nil
	}
	return []string{a.Path}
}

func inTrash(name string) string {
	return path.Join(trash, time.Now().UTC().Format("20060102-150405-")+text.Random(4), name)
}

// check returns the arguments in their clean form.
func (f Folder) check(a fileArgs) (_ fileArgs, err error) {
	a.Op = strings.ToLower(strings.TrimSpace(a.Op))
	switch {
	case !slices.Contains(fileOps, a.Op):
		return a, i18n.Error(i18n.FileBadOp, strings.Join(fileOps, ", "))
	case a.Path == "":
		return a, i18n.Error(i18n.FileNeeds, "path")
	case a.Content == nil && (a.Op == "write" || a.Op == "append") || a.Op == "append" && *a.Content == "":
		return a, i18n.Error(i18n.FileNeeds, "content")
	case a.To == "" && (a.Op == "move" || a.Op == "copy"):
		return a, i18n.Error(i18n.FileNeeds, "to")
	}
	if a.Path, err = f.local(a.Path); err != nil {
		return a, err
	}
	if a.To, err = f.local(a.To); err != nil {
		return a, err
	}
	changed := a.Path
	if a.Op == "move" || a.Op == "copy" {
		if a.To == a.Path { // which would pass an old file off as new work
			return a, i18n.Error(i18n.FileOntoItself, a.Path)
		}
		changed = a.To // so a file can be taken out of the trash
	}
	if top, _, _ := strings.Cut(changed, "/"); a.Op != "read" && (top == "." || strings.EqualFold(top, trash)) {
		return a, i18n.Error(i18n.FileProtected, changed)
	}
	return a, nil
}

func (f Folder) do(a fileArgs) (string, error) {
	switch a.Op {
	case "write":
		return f.lang.Text(i18n.FileWrote, len(*a.Content), a.Path), f.create(a.Path, strings.NewReader(*a.Content), a.Overwrite)
	case "append":
		return f.lang.Text(i18n.FileAppended, len(*a.Content), a.Path), f.append(a.Path, *a.Content)
	case "mkdir":
		return f.lang.Text(i18n.FileMadeDir, a.Path), f.mkdir(a.Path)
	case "move":
		return f.lang.Text(i18n.FileMoved, a.Path, a.To), f.move(a.Path, a.To, a.Overwrite)
	case "copy":
		return f.lang.Text(i18n.FileCopied, a.Path, a.To), f.copy(a.Path, a.To, a.Overwrite)
	case "remove":
		to := inTrash(a.Path)
		return f.lang.Text(i18n.FileMoved, a.Path, to), f.move(a.Path, to, false)
	}
	return f.read(a.Path, max(0, a.Offset))
}

func (f Folder) read(name string, offset int) (string, error) {
	raw, err := f.readText(name)
	if err != nil {
		return "", err
	}
	content := string(raw)
	skipped, _ := text.Head(content, offset)
	page, more := text.Head(content[len(skipped):], tools.MaxOutput)
	switch total, next := utf8.RuneCount(raw), offset+tools.MaxOutput; {
	case page == "":
		return f.lang.Text(i18n.FileEmpty, total), nil
	case more:
		return page + "\n" + f.lang.Text(i18n.FileMore, total-next, next), nil
	}
	return page, nil
}

func (f Folder) append(name, content string) error {
	if err := f.regular(name, maxFileMiB); errors.Is(err, fs.ErrNotExist) {
		return f.create(name, strings.NewReader(content), false)
	} else if err != nil {
		return err
	}
	file, err := f.root.OpenFile(name, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	var mark [2]byte
	if _, err := io.ReadFull(file, mark[:]); err == nil && (mark == [2]byte{0xff, 0xfe} || mark == [2]byte{0xfe, 0xff}) {
		return errors.Join(i18n.Error(i18n.FileAppendUTF16, name), file.Close())
	}
	return durable.Fill(file, durable.From(strings.NewReader(content)))
}

func (f Folder) copy(from, to string, overwrite bool) error {
	if err := f.regular(from, maxFileMiB); err != nil {
		return err
	}
	source, err := f.root.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return f.create(to, source, overwrite)
}
