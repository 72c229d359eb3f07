package acp

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// What is kept of one call, in characters but for maxPaths.
const (
	maxLine   = 1000
	maxTitle  = 300
	maxResult = 4000
	maxPaths  = 50
)

// call is what is known of one of the agent's tool calls: masked, and bounded.
type call struct {
	editor
	id     string
	kind   sdk.ToolKind
	name   string
	status sdk.ToolCallStatus
	// These are parts of its line. Command is taken out of input.
	title, command, input, remark string
	paths                         []string
	// morePaths is a hash of those that are not kept.
	morePaths string

	content, rawOutput string
	terminal           spool
	exitCode           *int
	// refusal says why it was not permitted.
	refusal string
}

// apply takes in an update, in which whatever is absent or null stays as it was.
func (c *call) apply(update sdk.ToolCallUpdate) {
	if kind, ok := update.Kind.Value(); ok {
		c.kind = sdk.ToolKind(c.label(string(kind)))
	}
	if name, ok := update.Name.Value(); ok {
		c.name = c.label(name)
	}
	if status, ok := update.Status.Value(); ok {
		c.status = sdk.ToolCallStatus(c.label(string(status)))
	}
	if title, ok := update.Title.Value(); ok && title != "" {
		c.title = c.fit(c.quote(title), maxLine)
	}
	if raw, ok := update.RawInput.Value(); ok {
		c.takeInput(decode(raw))
	}
	if raw, ok := update.RawOutput.Value(); ok {
		c.rawOutput = text.Abridge(c.plain(decode(raw)), maxResult)
	}
	if content, ok := update.Content.Value(); ok {
		c.takeContent(content)
	}
	locations, _ := update.Locations.Value()
	for _, location := range locations {
		c.addPath(location.Path)
	}
	if meta, ok := update.Meta.Value(); ok {
		c.takeTerminal(meta)
	}
}

// takeTerminal reads what a command printed and how it ended, which Codex's adapter
// tells nowhere else.
func (c *call) takeTerminal(meta sdk.Meta) {
	var printed struct{ Data string }
	if meta.Get("terminal_output_delta", &printed) == nil {
		c.terminal.add(printed.Data, maxResult, c.secrets)
	}
	var exit struct {
		Code *int `json:"exit_code"`
	}
	if meta.Get("terminal_exit", &exit) == nil {
		c.exitCode = cmp.Or(exit.Code, c.exitCode)
	}
}

func (c *call) takeInput(input any) {
	members, _ := input.(map[string]any)
	c.command = ""
	if command, ok := members["command"].(string); ok {
		c.command = c.fit(c.quote(command), maxLine)
		delete(members, "command")
		if c.kind == sdk.ToolKindExecute {
			delete(members, "description") // the model's own gloss, which is new each time
		}
	}
	c.input = c.fit(c.encode(input), maxLine)
}

func (c *call) takeContent(content []sdk.ToolCallContent) {
	var parts []string
	for _, part := range content {
		switch {
		case part.Diff != nil:
			c.addPath(part.Diff.Path)
			parts = append(parts, c.language.Text(i18n.ACPDiff, part.Diff.Path, len(part.Diff.NewText), len(orZero(part.Diff.OldText))))
		case part.Content != nil && part.Content.Content.Text != nil:
			parts = append(parts, part.Content.Content.Text.Text)
		case part.Content != nil:
			parts = append(parts, c.language.Text(i18n.ACPNotText))
		}
	}
	whole := c.secrets.Hide(strings.Join(parts, "\n"))
	c.content = text.Abridge(whole, maxResult)
	if !c.over() && whole != "" { // it is no result yet
		c.remark = c.fit(c.quote(whole), maxLine)
	}
}

func (c *call) addPath(path string) {
	switch path = c.secrets.Hide(path); {
	case path == "" || slices.Contains(c.paths, path):
	case len(c.paths) < maxPaths && len(path) <= maxLine:
		c.paths = append(c.paths, path)
	default:
		c.morePaths = hash(c.morePaths + path)
	}
}

func (c *call) over() bool {
	return c.status == sdk.ToolCallStatusCompleted || c.status == sdk.ToolCallStatusFailed
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
