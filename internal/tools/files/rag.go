package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/tools"
)

var ragOps = []string{"outline", "search", "read"}

type ragArgs struct {
	tools.Explained
	Op, Path, Pattern, Heading string
	Line, Offset               number
}

// library is an agent's reference folders. Nothing here writes to one, or creates it.
type library struct {
	// Folder has the language and the secrets, and no place.
	Folder
	names, dirs []string
}

// NewRAG returns the tool rag, which reads the Markdown in the folders at the absolute
// paths dirs. The model knows each by its last name, with -2 and so on for repeats.
func NewRAG(dirs []string, lang i18n.Language, secrets secret.Set) tools.Tool {
	l := library{Folder: New("", lang, secrets), dirs: dirs}
	for _, dir := range dirs {
		base := cmp.Or(strings.Trim(filepath.Base(dir), `/\ `), "root")
		name := base
		for n := 2; slices.Contains(l.names, name); n++ {
			name = base + "-" + strconv.Itoa(n)
		}
		l.names = append(l.names, name)
	}
	spec := tools.Spec(lang, "rag", i18n.RagTool,
		operation(ragOps),
		optional("path", "string", ""),
		optional("pattern", "string", lang.Text(i18n.RagArgPattern)),
		optional("heading", "string", lang.Text(i18n.RagArgHeading)),
		optional("line", "integer", lang.Text(i18n.RagArgLine)),
		optional("offset", "integer", ""),
	)
	spec.Description += " " + strings.Join(l.names, ", ")
	return tools.Tool{Spec: spec, Prepare: tools.Typed(func(a ragArgs) (tools.Action, error) {
		op, err := oneOf(a.Op, ragOps)
		return timed(func(ctx context.Context) (string, error) {
			switch op {
			case "outline":
				return l.outline(ctx, a)
			case "search":
				return l.search(ctx, a)
			}
			return l.read(a)
		}), err
	})}
}

// visit points s at the folder that name is in, or at each for no name, and calls use with
// the path within it. When all are visited, one that is missing only gets a note.
func (l library) visit(s *search, name string, use func(start string) error) (notes []string, err error) {
	clean := path.Clean(strings.Trim(strings.ReplaceAll(name, `\`, "/"), "/ "))
	top, start, _ := strings.Cut(clean, "/")
	if top != "." && !slices.Contains(l.names, top) {
		return nil, i18n.Error(i18n.RagNoFolder, name, strings.Join(l.names, ", "))
	}
	for i, dir := range l.dirs {
		if top != "." && top != l.names[i] {
			continue
		}
		if s.root, err = os.OpenRoot(dir); err != nil {
			err = i18n.Error(i18n.RagUnavailable, l.names[i])
			if top != "." {
				return nil, err
			}
			notes = append(notes, "["+l.lang.Explain(err)+"]")
			continue
		}
		s.prefix = l.names[i] + "/"
		if err = cmp.Or(use(cmp.Or(start, ".")), s.root.Close()); errors.Is(err, fs.ErrNotExist) {
			return nil, i18n.Error(i18n.RagNotFound, clean)
		} else if err != nil {
			return nil, err
		}
	}
	return notes, nil
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(path.Ext(name)))
}
