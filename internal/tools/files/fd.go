package files

import (
	"context"
	"io/fs"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

type fdArgs struct {
	tools.Explained
	Pattern, Path string
}

func (f Folder) fdTool() tools.Tool {
	return tools.Tool{
		Spec: tools.Spec(f.lang, "fd", i18n.FdTool,
			optional("pattern", "string", ""),
			optional("path", "string", ""),
		),
		Prepare: tools.Typed(func(a fdArgs) (tools.Action, error) {
			return f.action(false, func(ctx context.Context, f Folder) (string, error) { return f.fd(ctx, a) }), nil
		}),
	}
}

func (f Folder) fd(ctx context.Context, a fdArgs) (string, error) {
	pattern, err := compile("pattern", "(?i)", a.Pattern)
	if err != nil {
		return "", err
	}
	s := search{Folder: f}
	var found listing
	err = s.walk(ctx, a.Path, func(name string, entry fs.DirEntry) {
		if entry.IsDir() {
			name += "/"
		}
		if pattern.MatchString(entry.Name()) {
			found.add(func() string { return name })
		}
	})
	return s.report(found.text(f.lang)), err
}
