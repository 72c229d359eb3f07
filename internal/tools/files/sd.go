package files

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

const maxPreviews = 20

type sdArgs struct {
	tools.Explained
	Path, Pattern string
	Paths         list
	// Replacement is a pointer, so that a forgotten argument cannot delete the matches.
	Replacement    *string
	Literal, Apply flag
}

func (f Folder) sdTool() tools.Tool {
	paths := optional("paths", "array", f.lang.Text(i18n.SdArgPaths))
	paths.Schema.Items = &llm.Schema{Type: "string"}
	return tools.Tool{
		Spec: tools.Spec(f.lang, "sd", i18n.SdTool,
			optional("path", "string", ""),
			paths,
			required("pattern", ""),
			required("replacement", f.lang.Text(i18n.SdArgReplacement)),
			optional("literal", "boolean", f.lang.Text(i18n.SdArgLiteral)),
			optional("apply", "boolean", ""),
		),
		Prepare: tools.Typed(func(a sdArgs) (tools.Action, error) {
			names, pathErr := f.sdFiles(a)
			r, patternErr := a.replacer()
			return f.editAction(names, a.Apply, func(ctx context.Context, f Folder) (string, error) {
				if len(names) > 1 {
					return f.previews(ctx, names, r)
				}
				var matches int
				result, err := f.edit(ctx, names[0], a.Apply, r.rewrite(names[0], &matches))
				return join(result, f.lang.Text(i18n.SdReplaced, matches)), err
			}), cmp.Or(pathErr, patternErr)
		}),
	}
}

// sdFiles returns each file that is named, once.
func (f Folder) sdFiles(a sdArgs) (names []string, err error) {
	for _, given := range append(list{a.Path}, a.Paths...) {
		name, err := f.named(given)
		if err != nil {
			return []string{given}, err
		}
		if given != "" && !slices.Contains(names, name) {
			if names = append(names, name); len(names) > maxPreviews {
				return names, i18n.Error(i18n.SdTooMany, maxPreviews)
			}
		}
	}
	switch {
	case len(names) == 0:
		err = i18n.Error(i18n.FileNeeds, "path")
	case len(names) > 1 && bool(a.Apply):
		err = i18n.Error(i18n.SdOneFile)
	}
	return names, err
}

func (a sdArgs) replacer() (replacer, error) {
	switch {
	case a.Pattern == "":
		return replacer{}, i18n.Error(i18n.FileNeeds, "pattern")
	case a.Replacement == nil:
		return replacer{}, i18n.Error(i18n.FileNeeds, "replacement")
	}
	return newReplacer(a.Pattern, *a.Replacement, bool(a.Literal))
}

// rewrite fails if nothing matches, so that the model does not take the edit for made.
func (r replacer) rewrite(name string, matches *int) rewrite {
	return func(ctx context.Context, view string) (changed string, err error) {
		if changed, *matches, err = r.replace(ctx, view); err == nil && *matches == 0 {
			err = i18n.Error(i18n.SdNoMatch, name)
		}
		return changed, err
	}
}

// previews shows whole diffs while they fit, and counts the matches of the rest.
func (f Folder) previews(ctx context.Context, names []string, r replacer) (string, error) {
	var shown, leftOut []string
	room, unseen := tools.MaxOutput, 0
	for _, name := range names {
		var matches int
		d, err := f.draft(ctx, name, r.rewrite(name, &matches))
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		result := cmp.Or(strings.TrimSuffix(d.diff, "\n"), f.lang.Text(i18n.EditUnchanged, name))
		if err != nil {
			result = "[" + name + ": " + f.lang.Explain(err) + "]"
		}
		if length := utf8.RuneCountInString(result) + 1; length <= room {
			shown, room = append(shown, result), room-length
		} else {
			leftOut, unseen = append(leftOut, name), unseen+matches
		}
	}
	if leftOut != nil {
		shown = append(shown, f.lang.Text(i18n.SdLeftOut, len(leftOut), unseen, text.Clip(strings.Join(leftOut, ", "), countsRoom)))
	}
	return join(append(shown, f.lang.Text(i18n.SdPreviews))...), nil
}
