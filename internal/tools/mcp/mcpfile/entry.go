package mcpfile

import (
	"encoding/json"
	"errors"
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

const (
	maxServerName  = 100
	defaultTimeout = 2 * time.Minute
)

var (
	stdioFields = []string{"command", "args", "env", "cwd"}
	httpFields  = []string{"url", "headers"}
	fields      = slices.Concat(stdioFields, httpFields, []string{"type", "enabled", "disabled", "timeout"})
	// Other programs write these. Here they have no effect.
	idleFields = []string{"description", "autoApprove", "alwaysAllow"}

	headerName = regexp.MustCompile("^[-0-9A-Za-z!#$%&'*+.^_`|~]+$")
)

// entry reads one server, and gathers its mistakes.
type entry struct {
	Server
	fields   object
	lookup   func(string) (string, bool)
	mistakes []error
}

func (e *entry) fail(field string, cause error) {
	e.mistakes = append(e.mistakes, i18n.Error(i18n.MCPFileEntry, text.Printable(strings.TrimSuffix(e.Name+"."+field, ".")), cause))
}

func (e *entry) read(raw json.RawMessage) {
	if e.Name == "" || e.Name != text.Printable(e.Name) || utf8.RuneCountInString(e.Name) > maxServerName {
		e.fail("", i18n.Error(i18n.MCPFileName, maxServerName))
	}
	var err error
	if e.fields, err = members(raw, slices.Concat(fields, idleFields)...); err != nil {
		e.fail("", err)
		return
	}
	for _, field := range slices.Sorted(maps.Keys(e.fields)) {
		if !slices.Contains(fields, field) && !slices.Contains(idleFields, field) {
			e.fail(field, i18n.Error(i18n.MCPFileUnknown, strings.Join(fields, ", ")))
		}
	}
	enabled, disabled := e.decode("enabled", true, i18n.MCPFileFlag), e.decode("disabled", false, i18n.MCPFileFlag)
	e.Disabled = disabled || !enabled
	e.readTimeout()

	kind := "stdio"
	if e.fields["url"] != nil && e.fields["command"] == nil {
		kind = "http"
	}
	switch kind = strings.ToLower(strings.TrimSpace(e.decode("type", kind, i18n.MCPFileText))); kind {
	case "stdio":
		e.refuse(kind, httpFields)
		e.readCommand()
	case "http", "streamable-http", "streamable_http", "streamablehttp":
		e.refuse(kind, stdioFields)
		e.readEndpoint()
	case "sse":
		e.fail("type", i18n.Error(i18n.MCPFileSSE))
	default:
		e.fail("type", i18n.Error(i18n.MCPFileType))
	}
	slices.Sort(e.Secrets)
	e.Secrets = slices.Compact(e.Secrets)
}

func (e *entry) refuse(kind string, foreign []string) {
	for _, field := range foreign {
		if raw := string(e.fields[field]); raw != "" && raw != "{}" && raw != "[]" {
			e.fail(field, i18n.Error(i18n.MCPFileForeign, kind))
		}
	}
}

// readTimeout takes seconds and milliseconds, since files with either are about.
func (e *entry) readTimeout() {
	seconds, err := e.decode("timeout", json.Number(""), i18n.MCPFileTimeout).Float64() // which may be in quotes
	if errors.Is(err, strconv.ErrSyntax) {                                              // it is absent, or has been reported
		seconds = defaultTimeout.Seconds()
	}
	if seconds > time.Hour.Seconds() {
		seconds /= 1000
	}
	if seconds < 1 || seconds > time.Hour.Seconds() {
		e.fail("timeout", i18n.Error(i18n.MCPFileTimeout))
	}
	e.Timeout = time.Duration(seconds * float64(time.Second))
}

func (e *entry) readCommand() {
	e.Env = e.pairs("env", i18n.MCPFileVariable, func(name, value string) bool {
		return name != "" && !strings.Contains(name, "=") && !strings.Contains(name+value, "\x00")
	})
	e.Args = []string{e.required("command")}
	for _, arg := range e.decode[[]scalar]("args", nil, i18n.MCPFileList) {
		e.Args = append(e.Args, e.expand("args", string(arg)))
	}
	e.Dir = e.expand("cwd", e.decode("cwd", "", i18n.MCPFileText))
}

func (e *entry) readEndpoint() {
	e.Headers = e.pairs("headers", i18n.MCPFileHeader, func(name, value string) bool {
		return headerName.MatchString(name) && !strings.ContainsFunc(value, unicode.IsControl)
	})
	if e.URL = e.required("url"); e.URL == "" || reference.MatchString(e.URL) && (e.Disabled || e.mistakes != nil) {
		return // there is nothing to check until its variable is set
	}
	switch u, err := url.Parse(e.URL); {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && (u.Scheme != "http" || !Loopback(u)):
		e.fail("url", i18n.Error(i18n.MCPFileURL))
	case e.fields["type"] == nil && strings.HasSuffix(strings.TrimSuffix(u.Path, "/"), "/sse"):
		e.fail("url", i18n.Error(i18n.MCPFileSSE))
	}
}

// Loopback reports whether u names this machine, without asking DNS.
func Loopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return err == nil && address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

func (e *entry) required(field string) string {
	before := len(e.mistakes)
	value := strings.TrimSpace(e.expand(field, e.decode(field, "", i18n.MCPFileText)))
	if value == "" && len(e.mistakes) == before {
		e.fail(field, i18n.Error(i18n.MCPFileMissing))
	}
	return value
}

// pairs reads env or headers.
func (e *entry) pairs(field string, invalid i18n.Phrase, valid func(name, value string) bool) map[string]string {
	if e.fields[field] == nil {
		return nil
	}
	written, err := members(e.fields[field])
	if err != nil {
		e.fail(field, err)
	}
	if len(written) == 0 {
		return nil
	}
	pairs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		var value scalar
		if json.Unmarshal(written[name], &value) != nil {
			e.fail(field+"."+name, i18n.Error(i18n.MCPFileText))
		}
		if pairs[name] = e.expand(field+"."+name, string(value)); !valid(name, pairs[name]) {
			e.fail(field+"."+name, i18n.Error(invalid))
		}
		e.noteCredential(name, pairs[name])
	}
	return pairs
}

func (e *entry) decode[T any](field string, absent T, expected i18n.Phrase) T {
	value := absent
	if raw := e.fields[field]; raw != nil && json.Unmarshal(raw, &value) != nil {
		e.fail(field, i18n.Error(expected))
		return absent
	}
	return value
}

// scalar is a string that may be written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if strings.ContainsRune(`"[{`, rune(raw[0])) {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = scalar(raw)
	return nil
}
