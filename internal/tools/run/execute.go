package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"goalpost/internal/child"
	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

const (
	// floodMiB is how much a command may print on each stream.
	floodMiB = 8
	// maxShown is the characters of both streams together. It leaves room for the notes.
	maxShown = tools.MaxOutput - 1_000
	// notFound is a shell's exit code for a program that is not on its PATH.
	notFound = 127
)

// confined matches what programs say when the sandbox stops them.
var confined = regexp.MustCompile(`(?i)permission denied|not permitted|EACCES|EPERM|cross-device|name resolution|not resolve|EAI_AGAIN|connect to|許可がありません|許可されていない`)

// run runs a call and reports how it went: as an error, unless it succeeded.
func (c Config) run(ctx context.Context, call call) (string, error) {
	command, err := c.command(call)
	if err != nil {
		return "", err
	}
	bounded, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	stdout, stderr := &capture{stop: cancel}, &capture{stop: cancel}
	stream := c.Policy.Stream
	if c.Unsandboxed {
		stream = func(ctx context.Context, command child.Command, stdout, stderr io.Writer) (int, error) {
			return command.Stream(ctx, nil, stdout, stderr)
		}
	}
	code, err := stream(bounded, command, stdout, stderr)
	if err != nil {
		return "", err
	}
	lang, output := c.Language, c.output(stdout, stderr)
	switch ending := lang.Text(i18n.RunExited, code); {
	case stdout.flooded || stderr.flooded:
		return "", errors.New(lang.Text(i18n.RunFlooded, floodMiB) + output)
	case code == 0:
		return ending + output, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case bounded.Err() != nil:
		return "", errors.New(lang.Text(i18n.RunTimedOut, lang.Span(c.Timeout)) + output)
	case !c.Unsandboxed && (code == notFound || confined.MatchString(output)):
		return "", errors.New(ending + output + "\n" + c.hint())
	default:
		return "", errors.New(ending + output)
	}
}

func (c Config) command(call call) (command child.Command, err error) {
	dir, err := c.folder(call.dir)
	if err != nil {
		return command, err
	}
	path, err := c.locate(call)
	if err != nil {
		return command, err
	}
	return child.Command{Args: append([]string{path}, call.args...), Dir: dir, Env: []string{c.pathVariable()}, Secrets: c.Secrets}, executable(path)
}

func (c Config) hint() string {
	var ports []string
	for _, port := range c.Policy.TCPPorts {
		ports = append(ports, strconv.Itoa(int(port)))
	}
	return c.Language.Text(i18n.RunSandboxHint, text.Clip(c.Language.List(ports), maxEchoed))
}

// output shows both streams. Each has half of the room, and what the other does not need.
func (c Config) output(stdout, stderr *capture) string {
	out, problems := stdout.text(c.Secrets), stderr.text(c.Secrets)
	room := func(other string) int { return max(maxShown/2, maxShown-utf8.RuneCountInString(other)) }
	return c.section("stdout", out, room(problems)) + c.section("stderr", problems, room(out))
}

func (c Config) section(name, content string, room int) string {
	if content == "" {
		return ""
	}
	if runes := []rune(content); len(runes) > room {
		half := room / 2
		content = string(runes[:half]) + "\n" + c.Language.Text(i18n.RunCut, len(runes)-2*half) + "\n" + string(runes[len(runes)-half:])
	}
	return fmt.Sprintf("\n--- %s\n%s", name, content)
}

// capture keeps all of a stream, so that secrets are masked before anything is cut,
// and stops a command that floods it.
type capture struct {
	kept    []byte
	flooded bool
	stop    func()
}

func (c *capture) Write(p []byte) (int, error) {
	if c.flooded = c.flooded || len(c.kept)+len(p) > floodMiB<<20; c.flooded {
		c.stop()
	} else {
		c.kept = append(c.kept, p...)
	}
	return len(p), nil
}

func (c *capture) text(secrets secret.Set) string {
	kept := child.Clean(c.kept, secrets)
	if c.flooded {
		kept = strings.ToValidUTF8(kept[:max(0, len(kept)-child.LongestSecret)], "")
	}
	return strings.TrimSuffix(kept, "\n")
}
