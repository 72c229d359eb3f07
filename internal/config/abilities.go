package config

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goalpost/internal/tools/mcp/mcpfile"
	"goalpost/internal/tools/run"
)

// Capabilities is [capabilities] in agent.toml.
type Capabilities struct {
	AutonomyLevel string `koanf:"autonomy_level"`
	// Tools are the built-in ones, and MCPTools the names or patterns of servers'.
	Tools                 *[]string `koanf:"tools"`
	MCPTools              *[]string `koanf:"mcp_tools"`
	ApprovalRequiredTools []string  `koanf:"approval_required_tools"`
	ScopedTools           []string  `koanf:"scoped_tools"`
	GrantTTLSecs          float64   `koanf:"grant_ttl_secs"`
}

// Run is [run] in agent.toml.
type Run struct {
	Allow       []string `koanf:"allow"`
	Deny        []string `koanf:"deny"`
	TimeoutSecs float64  `koanf:"timeout_secs"`
	Read        []string `koanf:"read"`
	TCPPorts    []int    `koanf:"tcp_ports"`
	Sandbox     bool     `koanf:"sandbox"`
}

// ACP is [acp] in agent.toml.
type ACP struct {
	Command Command `koanf:"command"`
	// Env says where to find each variable's value in the file, and holds it after Load.
	Env         map[string]string `koanf:"env"`
	TimeoutSecs float64           `koanf:"timeout_secs"`
}

// ACPRuntime is the value of Agent.Runtime with which ACP counts.
const ACPRuntime = "acp"

var (
	defaultTools = []string{"file", "grep", "fd", "diff", "sd", "yq", "remember", "send_file", "notify", "propose"}
	builtInTools = append(slices.Clip(defaultTools), "run")
)

// Has reports whether a built-in tool is turned on.
func (c Capabilities) Has(tool string) bool {
	if c.Tools == nil {
		return slices.Contains(defaultTools, tool)
	}
	return slices.Contains(*c.Tools, tool)
}

func (k *checker) agent(a *Agent, servers []mcpfile.Server) {
	c := &a.Capabilities
	a.Model = strings.ToLower(a.Model)
	k.oneOf("effort", &a.Effort, efforts...)
	k.between("max_tool_iterations", float64(a.MaxToolIterations), 1, 1000)
	k.oneOf("capabilities.autonomy_level", &c.AutonomyLevel, "operator", "collaborator", "consultant", "approver", "observer")
	k.between("capabilities.grant_ttl_secs", c.GrantTTLSecs, 1, 30*day)
	if c.Tools != nil {
		for i := range *c.Tools {
			if strings.EqualFold((*c.Tools)[i], "rag") {
				k.fail("capabilities.tools", `"rag" is turned on by rag_folders, and is not listed here`)
			} else {
				k.oneOf("capabilities.tools", &(*c.Tools)[i], builtInTools...)
			}
		}
	}
	k.connections(a)
	k.nodes(a)
	k.schedules(a)
	own := slices.Concat(builtInTools, []string{"rag", "skill", "blackboard"}, a.ownTeam().Tools(true))
	k.toolNames("capabilities.approval_required_tools", c.ApprovalRequiredTools, own, servers)
	k.toolNames("capabilities.scoped_tools", c.ScopedTools, own, servers)
	c.ApprovalRequiredTools, c.ScopedTools = a.ownTeam().Cover(c.ApprovalRequiredTools), a.ownTeam().Cover(c.ScopedTools)
	if c.MCPTools != nil {
		k.toolNames("capabilities.mcp_tools", *c.MCPTools, own, servers)
	}
	k.paths("rag_folders", a.RAGFolders)
	for _, folder := range a.RAGFolders { // which would show one chat's memory in another
		if below, err := filepath.Rel(folder, filepath.Join(a.Folder, "memories")); err == nil && filepath.IsLocal(below) {
			k.fail("rag_folders", "%q holds the agent's own folder", folder)
		}
	}
	k.run(&a.Run, c.Has("run"))
	if k.oneOf("runtime", &a.Runtime, "model", ACPRuntime); a.Runtime == ACPRuntime {
		k.acp(a)
	} else if len(a.ACP.Command)+len(a.ACP.Env) > 0 {
		k.fail("acp", `counts only with runtime = "acp", above the first heading`)
	}
}

// toolNames refuses a name that can match no tool, since a mistyped guard would guard nothing.
func (k *checker) toolNames(key string, names, own []string, servers []mcpfile.Server) {
	var prefixes []string
	for _, server := range servers {
		prefixes = append(prefixes, mcpfile.ToolPrefix(server.Name))
	}
	for _, name := range names {
		start, open := strings.CutSuffix(strings.ToLower(name), "*")
		builtIn := func(tool string) bool { return tool == start || open && strings.HasPrefix(tool, start) }
		served := func(prefix string) bool {
			prefix = strings.ToLower(prefix)
			return strings.HasPrefix(start, prefix) && start != prefix || open && strings.HasPrefix(prefix, start)
		}
		if strings.ContainsAny(start, "*?. ") || !slices.ContainsFunc(own, builtIn) && !slices.ContainsFunc(prefixes, served) {
			k.fail(key, "%q is neither a built-in tool nor <server>__<tool> of a server in mcp.json, whose tools start with %q; `gateway status` lists them. It may end in *", name, prefixes)
		}
	}
}

// paths makes each absolute, and checks that it is there.
func (k *checker) paths(key string, paths []string) {
	for i, written := range paths {
		var err error
		if paths[i], err = absolute(written, k.dir); err == nil {
			_, err = os.Stat(paths[i])
		}
		if written == "" {
			k.fail(key, "holds an empty path")
		} else if err != nil {
			k.fail(key, "%q cannot be used: %v", written, err)
		}
	}
}

func (k *checker) run(r *Run, on bool) {
	if !on && len(r.Allow) > 0 {
		k.fail("run.allow", `counts only with "run" in [capabilities] tools`)
	}
	for _, pattern := range slices.Concat(r.Allow, r.Deny) {
		if err := run.CheckPattern(pattern); err != nil {
			k.fail("run", "%v", err)
		}
	}
	k.between("run.timeout_secs", r.TimeoutSecs, 0.1, day)
	k.paths("run.read", r.Read)
	for _, port := range r.TCPPorts {
		k.between("run.tcp_ports", float64(port), 1, 65535)
	}
}

func (k *checker) acp(a *Agent) {
	if c := a.Capabilities; len(c.ApprovalRequiredTools)+len(c.ScopedTools) > 0 || c.Tools != nil {
		k.fail("capabilities", "a coding agent brings its own tools, so tools, approval_required_tools and scoped_tools would hold it to nothing")
	}
	k.command("acp.command", a.ACP.Command)
	k.between("acp.timeout_secs", a.ACP.TimeoutSecs, 0.1, day)
	for _, name := range slices.Sorted(maps.Keys(a.ACP.Env)) {
		var err error
		if a.ACP.Env[name], err = k.readSecret(a.ACP.Env[name]); !variableName.MatchString(name) {
			k.fail("acp.env."+name, "is not a variable's name")
		} else if err != nil {
			k.fail("acp.env."+name, "must say where its value is: %v", err)
		}
	}
}
