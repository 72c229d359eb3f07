package files

import (
	"context"
	"io/fs"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

type fdArgs struct{ Pattern, Path string }

func (f folder) fdTool() tools.Tool {
	return tools.Tool{
		Spec: llm.ToolSpec{Name: "fd", Description: f.lang.Text(i18n.FdTool), Parameters: llm.Object(
			optional("pattern", "string", ""),
			optional("path", "string", ""),
		).JSON()},
		Prepare: tools.Typed(func(a fdArgs) (tools.Action, error) {
			return f.action(false, func(ctx context.Context, f folder) (string, error) { return f.fd(ctx, a) }), nil
		}),
	}
}

func (f folder) fd(ctx context.Context, a fdArgs) (string, error) {
	pattern, err := compile("pattern", "(?i)", a.Pattern)
	if err != nil {
		return "", err
	}
	s := search{folder: f}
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
