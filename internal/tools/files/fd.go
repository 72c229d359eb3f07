package files

import (
	"context"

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
			return f.action(false, nil, func(ctx context.Context, f Folder) (string, error) { return f.fd(ctx, a) }), nil
		}),
	}
}

func (f Folder) fd(ctx context.Context, a fdArgs) (string, error) {
	filter, err := newNameFilter("pattern", anyCase, a.Pattern)
	if err != nil {
		return "", err
	}
	start, err := f.named(a.Path)
	if err != nil {
		return "", err
	}
	s := search{Folder: f}
	var found listing
	err = s.walk(ctx, start, func(e entry) {
		switch {
		case !filter.passes(f.secrets.Hide(e.Name())):
		case e.IsDir():
			found.add(s.shown(e.path) + "/")
		default:
			found.add(s.shown(e.path))
		}
	})
	return s.report(found.text(f.lang), filter.advice(f.lang)), err
}

// Paths returns the files that fd would find, and whether there are more than it looks at.
func (f Folder) Paths(ctx context.Context) (paths []string, cut bool, _ error) {
	err := f.opened(func(f Folder) error {
		s := search{Folder: f}
		defer func() { cut = s.stopped() }()
		return s.walk(ctx, ".", func(e entry) {
			if !e.IsDir() {
				paths = append(paths, s.shown(e.path))
			}
		})
	})
	return paths, cut, err
}
