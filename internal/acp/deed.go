package acp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

// The kinds of call that change nothing, and those of which the paths say enough.
var (
	harmless = []sdk.ToolKind{sdk.ToolKindRead, sdk.ToolKindSearch, sdk.ToolKindThink, sdk.ToolKindFetch, sdk.ToolKindSwitchMode}
	onFiles  = []sdk.ToolKind{sdk.ToolKindRead, sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove}
)

func (c *call) tool() string { return cmp.Or(c.name, string(c.kind), string(sdk.ToolKindOther)) }

// line says what the call does. An owner's "always" is remembered by it, so calls
// that differ in more than a file's new text must not share one.
func (c *call) line() string {
	parts := []string{cmp.Or(string(c.kind), string(sdk.ToolKindOther)), c.name, c.command}
	if c.title != c.command {
		parts = append(parts, c.fit(c.title, maxTitle))
	}
	switch {
	case slices.Contains(onFiles, c.kind) && len(c.paths) > 0:
	case c.command != "" || c.input != "":
		parts = append(parts, c.input)
	default: // Gemini CLI, for one, sends no input, and gives the arguments as content
		parts = append(parts, c.remark)
	}
	for _, path := range c.paths {
		parts = append(parts, c.quote(path))
	}
	if c.morePaths != "" {
		parts = append(parts, c.language.Text(i18n.ACPMorePaths, c.morePaths))
	}
	return c.fit(join(" ", parts...), maxLine)
}

// deed reports the call. The work folder goes by each of the names in folders.
func (c *call) deed(folders []string) tools.Deed {
	var exit string
	if c.exitCode != nil {
		exit = c.language.Text(i18n.ACPExitCode, *c.exitCode)
	}
	output := cmp.Or(c.terminal.text(maxResult, c.secrets), c.content, c.rawOutput)
	deed := tools.Deed{
		Tool: c.tool(), Arguments: c.line(), Result: join("\n", c.refusal, output, exit),
		Failed: c.refusal != "" || c.status == sdk.ToolCallStatusFailed, Unfinished: c.refusal == "" && !c.over(),
		Mutates: !slices.Contains(harmless, c.kind),
	}
	for _, path := range c.paths {
		if name, ok := within(folders, path); ok && !slices.Contains(deed.Paths, name) {
			deed.Paths = append(deed.Paths, name)
		}
	}
	return deed
}

// within returns the name that a path has in the work folder, if it is in there.
func within(folders []string, path string) (name string, ok bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folders[0], path)
	}
	for _, folder := range folders {
		if name, err := filepath.Rel(folder, path); err == nil && name != "." && filepath.IsLocal(name) {
			return filepath.ToSlash(name), true
		}
	}
	return "", false
}

// join is strings.Join for the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
