// Package run provides the tool run, which executes a program with no shell.
//
// The lists decide which commands need an owner's word. What a command can do
// once it runs is up to package sandbox.
package run

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/sandbox"
	"goalpost/internal/secret"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

const (
	// maxCommand, in bytes, is below what Linux takes for one argument.
	maxCommand = 100_000
	// maxAsked is how many characters a card in a chat shows in full.
	maxAsked = 1_000
	// maxListed is how many characters of the allow list the model is shown.
	maxListed = 1_000
)

// Config is one agent's settings.
type Config struct {
	// Allow and Deny hold patterns; see [CheckPattern].
	Allow, Deny []string
	Timeout     time.Duration
	// Policy names the work folder, by its absolute path, even if Unsandboxed is set.
	Policy sandbox.Policy
	// Unsandboxed is the operator's opt-out.
	Unsandboxed bool
	Language    i18n.Language
	Secrets     secret.Set
}

// Check returns why every command would be refused, or nil.
func (c Config) Check() error {
	for _, pattern := range slices.Concat(c.Allow, c.Deny) {
		if err := CheckPattern(pattern); err != nil {
			return err
		}
	}
	if c.Unsandboxed {
		return nil
	}
	return c.Policy.Check()
}

type arguments struct {
	tools.Explained
	Program, Dir string
	Args         []string
}

// New returns the tool.
func New(c Config) tools.Tool {
	lang := c.Language
	spec := tools.Spec(lang, "run", i18n.RunTool,
		llm.Property{Name: "program", Schema: llm.Schema{Type: "string", Description: lang.Text(i18n.RunArgProgram)}},
		llm.Property{Name: "args", Optional: true, Schema: llm.Schema{Type: "array", Items: &llm.Schema{Type: "string"}}},
		llm.Property{Name: "dir", Optional: true, Schema: llm.Schema{Type: "string", Description: lang.Text(i18n.RunArgDir)}},
	)
	spec.Description = lang.Text(i18n.RunTool, lang.Span(c.Timeout), text.Clip(lang.List(c.Allow), maxListed))
	prepare := tools.Typed(c.prepare)
	return tools.Tool{Spec: spec, Prepare: func(arguments string) (tools.Action, error) {
		action, err := prepare(arguments)
		action.Mutates = true
		return action, err
	}}
}

func (c Config) prepare(a arguments) (action tools.Action, err error) {
	if err := c.Check(); err != nil {
		return action, err
	}
	call, err := c.read(a)
	if err != nil {
		return action, err
	}
	// No owner is asked about what cannot run. Run looks again, as files change meanwhile.
	if _, err := c.locate(call); err != nil {
		return action, err
	}
	if !c.allows(call) {
		action.Command = call.String()
		if length := utf8.RuneCountInString(action.Command); length > maxAsked {
			return tools.Action{}, i18n.Error(i18n.RunTooLongToAsk, length, maxAsked)
		}
	}
	action.Run = func(ctx context.Context) (tools.Output, error) {
		report, err := c.run(ctx, call)
		return tools.Output{Text: report}, err
	}
	return action, nil
}

func (c Config) read(a arguments) (call, error) {
	dir := filepath.Clean(a.Dir)
	if inside, err := filepath.Rel(c.Policy.Work, dir); err == nil {
		dir = inside
	}
	switch all := strings.Join(append([]string{a.Dir, a.Program}, a.Args...), " "); {
	case a.Program == "":
		return call{}, i18n.Error(i18n.RunNoProgram)
	case len(all) > maxCommand:
		return call{}, i18n.Error(i18n.RunTooLong, maxCommand)
	case strings.ContainsRune(all, 0):
		return call{}, i18n.Error(i18n.RunHasNUL)
	case c.Secrets.In([]byte(all)):
		return call{}, i18n.Error(i18n.RunHasSecret)
	case !filepath.IsLocal(dir):
		return call{}, i18n.Error(i18n.RunBadDir, text.Clip(a.Dir, maxEchoed))
	}
	return call{dir: dir, program: a.Program, args: a.Args}, nil
}

// folder returns the absolute path of dir, unless a link leads it out of the work folder.
func (c Config) folder(dir string) (string, error) {
	if err := os.MkdirAll(c.Policy.Work, 0o700); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(c.Policy.Work)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(dir); err != nil || !info.IsDir() {
		return "", i18n.Error(i18n.RunBadDir, text.Clip(dir, maxEchoed))
	}
	return filepath.Join(c.Policy.Work, dir), nil
}
