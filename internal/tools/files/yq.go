package files

import (
	"cmp"
	"context"
	"encoding/json"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/internal/tools/keypath"
)

var yqOps = []string{"get", "set", "remove"}

type yqArgs struct {
	tools.Explained
	Op, Path, Key string
	// Value is nil for JSON's null too, which is how some models leave an argument out.
	Value *json.RawMessage
	Apply flag
}

func (f Folder) yqTool() tools.Tool {
	return tools.Tool{
		Spec: tools.Spec(f.lang, "yq", i18n.YqTool,
			operation(yqOps),
			required("path", ""),
			required("key", f.lang.Text(i18n.YqArgKey)),
			optional("value", "string", f.lang.Text(i18n.YqArgValue)),
			optional("apply", "boolean", ""),
		),
		Prepare: tools.Typed(func(a yqArgs) (tools.Action, error) {
			op, opErr := oneOf(a.Op, yqOps)
			name, err := f.needed("path", a.Path)
			if op == "get" {
				return f.action(false, []string{name}, func(_ context.Context, f Folder) (string, error) { return f.get(name, a.Key) }), err
			}
			if op == "set" && a.Value == nil {
				opErr = i18n.Error(i18n.YqNeedsValue)
			}
			return f.editAction([]string{name}, a.Apply, func(ctx context.Context, f Folder) (string, error) {
				return f.edit(ctx, name, a.Apply, func(_ context.Context, view string) (string, error) {
					document, err := keypath.Parse(name, view)
					switch {
					case err != nil:
						return "", err
					case op == "set":
						return document.Set(a.Key, *a.Value)
					}
					return document.Remove(a.Key)
				})
			}), cmp.Or(opErr, err)
		}),
	}
}

func (f Folder) get(name, key string) (string, error) {
	file, err := f.readFile(name, maxParsedMiB)
	if err != nil {
		return "", err
	}
	document, err := keypath.Parse(name, f.view(file))
	if err != nil {
		return "", err
	}
	value, err := document.Get(key)
	if head, cut := text.Head(value, tools.MaxOutput); cut {
		return join(head, f.lang.Text(i18n.YqMore, tools.MaxOutput)), err
	}
	return value, err
}
