package mcp

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"goalpost/internal/tools/mcp/mcpfile"
)

// Beside mcp.json, dataFolder stands in for a work folder for a shared server. Agents
// may write there through it, so launchers run in launchFolder.
const dataFolder, launchFolder = "mcp-data", "mcp-launch"

var (
	// An interpreter takes a script as its first argument. Given an option instead, it may be
	// told to run anything, and counts as a launcher: one that looks for code where it runs.
	interpreter = regexp.MustCompile(`(?i)^(node(js)?|py(thon)?[\d.]*|ruby|perl|php|lua|rscript|java|(ba|da|z|k)?sh|pwsh|powershell)(\.exe)?$`)
	launcher    = regexp.MustCompile(`(?i)^(p?np[mx]|yarn|bunx?|deno|tsx|ts-node|uvx?|pipx|poetry|pdm|conda|bundle|go|cargo|dotnet|mvn|gradle|make|mise|docker|podman|env|cmd)(\.exe|\.cmd)?$`)
	fetcher     = regexp.MustCompile(`(?i)^(p?npx|bunx|uvx)(\.exe|\.cmd)?$`)
	codeOption  = regexp.MustCompile(`^(--(directory|project|prefix|cwd|dir|from|with|with-editable|package|manifest-path)|-C)$`)
	script      = regexp.MustCompile(`(?i)^[^-]:?[^:]*\.([cm]?[jt]s|pyz?|rb|pl|php|lua|jar|dll|sh|ps1|bat|cmd)$`)
)

// plan is a server with its paths settled.
type plan struct {
	mcpfile.Server
	// work is what stands for the work folder.
	work string
	// makeDir is set if Dir is the gateway's choice, and may not exist yet.
	makeDir bool
	// writable, if set, is where it would take code from although an agent can write there.
	writable string
}

// planFor settles where a server runs and what its relative paths mean. A server runs
// outside any sandbox, so no file that an agent has written may be taken for its code.
func planFor(server mcpfile.Server, agent string, agents map[string]Agent) plan {
	if server.URL != "" {
		return plan{Server: server}
	}
	work := cmp.Or(agents[agent].WorkFolder, filepath.Join(server.Folder, dataFolder))
	p := plan{Server: withWorkFolder(server, work), work: work, makeDir: server.Dir == ""}
	base := from(server.Folder, p.Dir)
	writable := []string{work}
	for _, a := range agents {
		writable = append(writable, a.WorkFolder)
	}
	guard := func(path string) string {
		if slices.ContainsFunc(writable, func(folder string) bool { return within(folder, path) }) {
			p.writable = path
		}
		return path
	}

	program := filepath.Base(p.Args[0])
	scripted := interpreter.MatchString(program) && len(p.Args) > 1 && !strings.HasPrefix(p.Args[1], "-")
	launches := launcher.MatchString(program) || interpreter.MatchString(program) && !scripted
	switch {
	case !p.makeDir:
		p.Dir = base
	case launches:
		p.Dir = filepath.Join(server.Folder, launchFolder)
	default:
		p.Dir = work
	}
	if launches {
		guard(p.Dir)
	}
	own := packageArguments(p.Args)
	for i, arg := range p.Args {
		option, value, joined := strings.Cut(arg, "=")
		if !joined && i > 0 {
			option, value = p.Args[i-1], arg
		}
		if launches && i < own && codeOption.MatchString(option) {
			guard(from(p.Dir, value))
		}
		switch {
		case filepath.IsAbs(server.Args[i]) || i == 0 && arg == program: // the operator's word, or on the PATH
		case i == 0, i == 1 && scripted,
			script.MatchString(arg) && (!launches || filepath.IsAbs(arg) || exists(from(base, arg))): // else a package, such as chart.js
			p.Args[i] = guard(from(base, arg))
		case p.makeDir && i >= own && (arg == "." || strings.HasPrefix(arg, "./")):
			p.Args[i] = from(work, arg) // as if it ran there
		}
	}
	return p
}

// packageArguments returns where, in a plain command such as `npx -y package ...`, the
// package's own arguments begin. For any other command it returns len(args).
func packageArguments(args []string) int {
	at := 1 + slices.IndexFunc(args[1:], func(arg string) bool { return arg != "-y" && arg != "--yes" })
	name, _, _ := strings.Cut(args[at], "@")
	if !fetcher.MatchString(filepath.Base(args[0])) || strings.HasPrefix(name, "-") || launcher.MatchString(name) || interpreter.MatchString(name) {
		return len(args)
	}
	return at + 1
}

// withWorkFolder returns a copy of server in which [mcpfile.WorkFolder] is resolved.
func withWorkFolder(server mcpfile.Server, work string) mcpfile.Server {
	resolve, args, env := strings.NewReplacer(mcpfile.WorkFolder, work).Replace, []string{}, map[string]string{}
	for _, arg := range server.Args {
		args = append(args, resolve(arg))
	}
	for name, value := range server.Env {
		env[name] = resolve(value)
	}
	server.Args, server.Env, server.Dir = args, env, resolve(server.Dir)
	return server
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// within reports whether path is in folder, as written or by way of a link.
func within(folder, path string) bool {
	inside := func(folder, path string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	}
	return inside(folder, path) || inside(unlinked(folder), unlinked(path))
}

// unlinked resolves the links in as much of path as exists.
func unlinked(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(unlinked(parent), filepath.Base(path))
	}
	return path
}
