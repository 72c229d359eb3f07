package files

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
	"goalpost/internal/tools/linediff"
)

type diffArgs struct {
	tools.Explained
	From, To string
	Offset   number
}

func (f Folder) diffTool() tools.Tool {
	return tools.Tool{
		Spec: tools.Spec(f.lang, "diff", i18n.DiffTool, required("from", ""), required("to", ""), optional("offset", "integer", "")),
		Prepare: tools.Typed(func(a diffArgs) (tools.Action, error) {
			from, fromErr := f.needed("from", a.From)
			to, toErr := f.needed("to", a.To)
			return f.action(false, []string{from, to}, func(_ context.Context, f Folder) (string, error) {
				return f.diff(from, to, int(a.Offset))
			}), cmp.Or(fromErr, toErr)
		}),
	}
}

func (f Folder) diff(from, to string, offset int) (string, error) {
	before, fromErr := f.readFile(from, maxParsedMiB)
	after, toErr := f.readFile(to, maxParsedMiB)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return "", err
	}
	if bytes.Equal(before.raw, after.raw) {
		return f.lang.Text(i18n.DiffSame), nil
	}
	diff := linediff.Of(f.view(before), f.view(after)).Unified(from, to)
	if diff == "" {
		return f.lang.Text(i18n.DiffSameText), nil
	}
	return page(f.lang, diff, offset), nil
}

// view returns a file as it is compared and edited: masked, with lines that end in LF.
// A secret of several lines may be recognisable with either ending.
func (f Folder) view(file textFile) string {
	return f.secrets.Hide(toLF(f.secrets.Hide(string(file.text))))
}

func toLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }
