package files

import (
	"context"
	"fmt"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
	"goalpost/internal/tools/linematch"
)

const (
	maxContext = 3
	// countsRoom is for the files' counts that follow a listing that was cut.
	countsRoom = 1000
)

type grepArgs struct {
	tools.Explained
	Pattern, Path, Include string
	Context                number
	CountOnly              flag `json:"count_only"`
}

func (f Folder) grepTool() tools.Tool {
	return tools.Tool{
		Spec: tools.Spec(f.lang, "grep", i18n.GrepTool,
			required("pattern", ""),
			optional("path", "string", ""),
			optional("include", "string", f.lang.Text(i18n.GrepArgInclude)),
			optional("context", "integer", "0-3"),
			optional("count_only", "boolean", ""),
		),
		Prepare: tools.Typed(func(a grepArgs) (tools.Action, error) {
			return f.action(false, nil, func(ctx context.Context, f Folder) (string, error) { return f.grep(ctx, a) }), nil
		}),
	}
}

func (f Folder) grep(ctx context.Context, a grepArgs) (string, error) {
	g, err := newLineSearch(f, "", a.Pattern)
	if err != nil {
		return "", err
	}
	include, err := newNameFilter("include", "", a.Include)
	if err != nil {
		return "", err
	}
	start, err := f.named(a.Path)
	if err != nil {
		return "", err
	}
	g.around, g.countOnly = min(int(a.Context), maxContext), bool(a.CountOnly)
	err = g.run(ctx, start, include.passes)
	return g.result(include.advice(f.lang)), err
}

// lineSearch is a search for lines, in one folder or in several one after another.
type lineSearch struct {
	search
	expr      string
	pattern   *linematch.Pattern
	maxMiB    int64
	around    int
	countOnly bool
	// sections, if set, tells what part of a file each of its lines is in.
	sections func(content []byte) func(line int) string

	matches, counts listing
	clipped         bool
}

func newLineSearch(f Folder, flags, expr string) (*lineSearch, error) {
	if expr == "" {
		return nil, i18n.Error(i18n.FileNeeds, "pattern")
	}
	parsed, err := parse("pattern", flags, expr)
	if err != nil {
		return nil, err
	}
	pattern, err := linematch.Compile(parsed)
	return &lineSearch{Folder: f, expr: expr, pattern: pattern, maxMiB: maxTextMiB}, err
}

// run counts in all files, and then reads again the few whose lines there is room for.
func (g *lineSearch) run(ctx context.Context, start string, wanted func(name string) bool) error {
	files, err := g.scan(ctx, start, wanted)
	if err != nil {
		return err
	}
	matcher := g.pattern.Matcher(ctx)
	for _, file := range files {
		if !file.read {
			g.skipped.add(g.shown(file.path))
		}
		if file.lines == 0 {
			continue
		}
		before := g.matches.total
		if !g.countOnly && !g.matches.full() {
			if content, err := g.readText(file.path, g.maxMiB); err == nil {
				g.excerpt(g.shown(file.path), content, matcher)
			}
		}
		g.matches.total = max(g.matches.total, before+file.lines)
		g.counts.add(fmt.Sprintf("%s: %d", g.shown(file.path), file.lines))
	}
	return context.Cause(ctx)
}

func (g *lineSearch) result(notes ...string) string {
	if g.clipped {
		notes = append(notes, g.lang.Text(i18n.SearchClipped))
	}
	if g.matches.total == 0 && (strings.Contains(g.expr, `\|`) || strings.Contains(g.expr, `\n`) || strings.Contains(g.expr, "\n")) {
		notes = append(notes, g.lang.Text(i18n.SearchDialect))
	}
	total := g.lang.Text(i18n.SearchTotal, g.matches.total, g.counts.total)
	switch {
	case g.countOnly:
		return g.report(join(total, g.counts.text(g.lang)), notes...)
	case g.matches.total > len(g.matches.items):
		g.counts.shrink(countsRoom)
		return g.report(join(g.matches.text(g.lang), total, g.counts.text(g.lang)), notes...)
	}
	return g.report(g.matches.text(g.lang), notes...)
}
