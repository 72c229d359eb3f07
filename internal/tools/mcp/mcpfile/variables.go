package mcpfile

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"goalpost/internal/i18n"
)

var (
	// reference matches ${NAME}, Cursor's ${env:NAME} and Claude Code's ${NAME:-default}.
	reference = regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*)(:-[^}]*)?\}`)
	// credential matches a name that says its value is one, and location a name that says where one is.
	credential = regexp.MustCompile(`(?i)token|secret|passw|credential|cookie|authorization|key($|[^a-z])|(^|[^a-z])(auth|pat|pass)$`)
	location   = regexp.MustCompile(`(?i)(file|path|dir|credentials)$`)
	// ordinary matches the name of a setting. Masking its value would mangle ordinary text.
	ordinary = regexp.MustCompile(`(?i)(^|_)(path|user(name)?|lang|lc_all|locale|tz|region|zone|host|port|model|mode|env|stage|level|timeout|version|profile|branch|tokenizer|max_tokens|project(_id)?|jira_project_key|confluence_space_key)$`)
)

// expand resolves the references in a value, and notes the secrets in it.
func (e *entry) expand(field, value string) string {
	value = reference.ReplaceAllStringFunc(value, func(written string) string {
		match := reference.FindStringSubmatch(written)
		name, fallback := match[1], match[2]
		// A program that is given the variable resolves it itself, as mcp-remote and
		// shells do, and the secret stays off its command line.
		if _, given := e.Env[name]; written == WorkFolder || given && field == "args" {
			return written
		}
		if name == "userHome" {
			name = "HOME"
		}
		resolved, set := e.lookup(name)
		switch {
		case resolved == "" && fallback != "":
			return strings.TrimPrefix(fallback, ":-")
		case !set:
			if !e.Disabled { // which may be why it is
				e.fail(field, i18n.Error(i18n.MCPFileUnset, name))
			}
			return written
		case filepath.IsAbs(resolved) || ordinary.MatchString(name):
			e.noteCredential(name, resolved)
		default:
			e.Secrets = append(e.Secrets, resolved)
		}
		return resolved
	})
	e.noteURL(value)
	return value
}

// noteCredential notes a value whose name says that it is a credential.
func (e *entry) noteCredential(name, value string) {
	onlySeems := !credential.MatchString(ordinary.ReplaceAllString(name, "")) // as JIRA_PROJECT_KEY does
	if !credential.MatchString(name) || onlySeems || location.MatchString(name) && filepath.IsAbs(value) || reference.MatchString(value) {
		return
	}
	if words := strings.Fields(value); len(words) == 2 && strings.HasSuffix(strings.ToLower(name), "authorization") {
		value = words[1] // without "Bearer"
	}
	e.Secrets = append(e.Secrets, value)
}

// endingURL matches the URL in a value such as --db=postgres://host/name.
var endingURL = regexp.MustCompile(`[A-Za-z][A-Za-z\d+.-]*://.*`)

// noteURL notes the password and the keys in a value that is a URL, or ends in one.
func (e *entry) noteURL(value string) {
	u, err := url.Parse(endingURL.FindString(value))
	if err != nil || u.Host == "" {
		return
	}
	if password, ok := u.User.Password(); ok {
		e.noteCredential("password", password)
	}
	for name, values := range u.Query() {
		e.noteCredential(name, values[0])
	}
}
