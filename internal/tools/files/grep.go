package files

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

const (
	maxLine    = 240
	maxContext = 3
	// maxCounts is how many files' counts follow a listing that was cut.
	maxCounts = 20
)

type grepArgs struct {
	tools.Explained
	Pattern, Path, Include string
	Context                int
	CountOnly              bool `json:"count_only"`
}

func (f Folder) grepTool() tools.Tool {
	return tools.Tool{
		Spec: tools.Spec(f.lang, "grep", i18n.GrepTool,
			llm.Property{Name: "pattern", Schema: llm.Schema{Type: "string"}},
			optional("path", "string", ""),
			optional("include", "string", f.lang.Text(i18n.GrepArgInclude)),
			optional("context", "integer", "0-3"),
			optional("count_only", "boolean", ""),
		),
		Prepare: tools.Typed(func(a grepArgs) (tools.Action, error) {
			return f.action(false, func(ctx context.Context, f Folder) (string, error) { return f.grep(ctx, a) }), nil
		}),
	}
}

func (f Folder) grep(ctx context.Context, a grepArgs) (string, error) {
	if a.Pattern == "" {
		return "", i18n.Error(i18n.FileNeeds, "pattern")
	}
	pattern, err := compile("pattern", "", a.Pattern)
	if err != nil {
		return "", err
	}
	include, err := compile("include", "", a.Include)
	if err != nil {
		return "", err
	}
	s := search{Folder: f}
	var matches, counts listing
	err = s.walk(ctx, a.Path, func(name string, entry fs.DirEntry) {
		if entry.IsDir() || !include.MatchString(entry.Name()) {
			return
		}
		content, err := f.readText(name)
		if err != nil {
			s.skipped.add(name)
			return
		}
		before := matches.total
		grepFile(&matches, name, content, pattern, min(max(a.Context, 0), maxContext))
		if n := matches.total - before; n > 0 {
			counts.add(func() string { return fmt.Sprintf("%s: %d", name, n) })
		}
	})
	total := f.lang.Text(i18n.SearchTotal, matches.total, counts.total)
	switch {
	case a.CountOnly:
		return s.report(total, counts.text(f.lang)), err
	case matches.total > len(matches.items):
		counts.items = counts.items[:min(len(counts.items), maxCounts)]
		return s.report(matches.text(f.lang), total, counts.text(f.lang)), err
	}
	return s.report(matches.text(f.lang)), err
}

// grepFile adds each matching line as "path:12: text", with the lines around it
// as "path:13- text". No line is shown twice.
func grepFile(matches *listing, name string, content []byte, pattern *regexp.Regexp, around int) {
	if literal, _ := pattern.LiteralPrefix(); !bytes.Contains(content, []byte(literal)) {
		return
	}
	var earlier [][]byte // the last few lines, unless they were shown
	number, shownUpTo := 0, 0
	for line := range bytes.Lines(content) {
		number++
		content = content[len(line):]
		if line = bytes.TrimRight(line, "\r\n"); !pattern.Match(line) {
			if around > 0 && number > shownUpTo {
				earlier = append(earlier[max(0, len(earlier)+1-around):], line)
			}
			continue
		}
		matches.add(func() string {
			var out []string
			show := func(number int, separator string, line []byte) {
				out = append(out, fmt.Sprintf("%s:%d%s %s", name, number, separator, text.Clip(string(line), maxLine)))
				shownUpTo = number
			}
			for i, before := range earlier {
				show(number-len(earlier)+i, "-", before)
			}
			show(number, ":", line)
			for after := range bytes.Lines(content) {
				if after = bytes.TrimRight(after, "\r\n"); shownUpTo == number+around || pattern.Match(after) {
					break
				}
				show(shownUpTo+1, "-", after)
			}
			return strings.Join(out, "\n")
		})
		earlier = nil
	}
}
