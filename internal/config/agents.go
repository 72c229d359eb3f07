package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/agents/handbook"
	"goalpost/internal/tools/mcp/mcpfile"
)

// DefaultAgent answers wherever the config names no other.
const DefaultAgent = "assistant"

// Agent is a folder under agents/: its agent.toml and its mcp.json.
type Agent struct {
	Model             string       `koanf:"model"`
	Description       string       `koanf:"description"`
	Effort            string       `koanf:"effort"`
	ShowThinking      bool         `koanf:"show_thinking"`
	MaxToolIterations int          `koanf:"max_tool_iterations"`
	RAGFolders        []string     `koanf:"rag_folders"`
	Nodes             []string     `koanf:"nodes"`
	Runtime           string       `koanf:"runtime"`
	Capabilities      Capabilities `koanf:"capabilities"`
	Run               Run          `koanf:"run"`
	ACP               ACP          `koanf:"acp"`

	Connections      []string `koanf:"connections"`
	PlanReview       bool     `koanf:"plan_review"`
	HearsRoomLog     bool     `koanf:"hears_room_log"`
	WritesBlackboard *bool    `koanf:"writes_blackboard"`
	Group            string   `koanf:"group"`
	Role             string   `koanf:"role"`
	Team             Team     `koanf:"team"`

	Proactive Proactive  `koanf:"proactive"`
	Schedules []Schedule `koanf:"schedules"`

	hasFile bool
	// RoleName is empty if the role has been deleted.
	RoleName string
	MCP      []mcpfile.Server
	Folder   string
}

// Workspace returns the work folder's path.
func (a Agent) Workspace() string { return filepath.Join(a.Folder, "workspace") }

// NewAgent returns the agent of a folder that has no files.
func NewAgent(home, folder string) Agent {
	return Agent{
		Model: DefaultModel, MaxToolIterations: agents.DefaultToolRounds, Runtime: "model", HearsRoomLog: true, Folder: filepath.Join(home, "agents", folder),
		Capabilities: Capabilities{AutonomyLevel: "approver", GrantTTLSecs: 3600}, Run: Run{TimeoutSecs: 120, Sandbox: true}, ACP: ACP{TimeoutSecs: 3600},
	}
}

// Binding is one of [[bindings]]. After Load, exactly one has no Channel.
type Binding struct {
	Agent   string `koanf:"agent"`
	Channel string `koanf:"channel"`
	Chat    ID     `koanf:"chat"`
	Thread  ID     `koanf:"thread"`
}

// Fallback returns the agent that answers wherever no binding names another.
func (c Config) Fallback() string {
	if i := slices.IndexFunc(c.Bindings, func(b Binding) bool { return b.Channel == "" }); i >= 0 {
		return c.Bindings[i].Agent
	}
	return ""
}

var agentID = regexp.MustCompile(`^[\pL\d][\pL\pM\d_-]*$`)

// isName keeps the length out of the pattern, where it would cost megabytes at each start.
func isName(pattern *regexp.Regexp, name string) bool {
	return utf8.RuneCountInString(name) <= 40 && pattern.MatchString(name)
}

func (k *checker) readAgents(home string, shared []mcpfile.Server) (map[string]Agent, error) {
	folders, err := AgentFolders(home)
	if err != nil {
		return nil, err
	}
	found := map[string]Agent{}
	for _, id := range slices.Sorted(maps.Keys(folders)) {
		if found[id], err = k.readAgent(home, NewAgent(home, filepath.Base(folders[id])), shared); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// AgentFolders returns the path of each agent's folder in a home, by its id. One that is
// misnamed is an error, and leaves the others in.
func AgentFolders(home string) (_ map[string]string, misnamed error) {
	dir := filepath.Join(home, "agents")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := map[string]string{}
	for _, entry := range entries {
		folder, id := filepath.Join(dir, entry.Name()), strings.ToLower(entry.Name())
		if info, err := os.Stat(folder); err == nil && !info.IsDir() || strings.HasPrefix(id, ".") {
			continue
		}
		if _, taken := found[id]; taken || !isName(agentID, id) {
			misnamed = fmt.Errorf("%s: an agent's folder needs a name of its own, of up to 40 letters, digits, - and _", folder)
		} else {
			found[id] = folder
		}
	}
	return found, misnamed
}

func (k *checker) readMCP(folder string) ([]mcpfile.Server, error) {
	path := handbook.InAnyCase(folder, "mcp.json")
	content, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var servers []mcpfile.Server
	if err == nil {
		servers, err = mcpfile.Parse(content, folder, func(name string) (string, bool) {
			value, set := os.LookupEnv(name)
			if k.blind && !set {
				return "https://unread.invalid", true // which also fits where a URL is wanted
			}
			return value, set
		})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return servers, nil
}

func (k *checker) readAgent(home string, agent Agent, shared []mcpfile.Server) (_ Agent, err error) {
	if agent.MCP, err = k.readMCP(agent.Folder); err != nil {
		return agent, err
	}
	path := handbook.InAnyCase(agent.Folder, "agent.toml")
	if err := decodeFile(path, &agent); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return agent, fmt.Errorf("%s: %w", path, err)
	}
	info, missing := os.Stat(path)
	agent.hasFile = missing == nil && info.Size() > 0
	own := checker{dir: agent.Folder, blind: k.blind}
	if agent.Role != "" {
		role, err := readRole(home, agent.Role)
		if agent.RoleName = role.Name; err != nil && !errors.Is(err, fs.ErrNotExist) {
			own.fail("role", "%v", err)
		}
	}
	if own.agent(&agent, slices.Concat(shared, agent.MCP)); len(own.problems) > 0 {
		return agent, fmt.Errorf("%s: %w", path, errors.Join(own.problems...))
	}
	k.secretFiles = append(k.secretFiles, own.secretFiles...)
	return agent, nil
}

func (k *checker) agents(c *Config, home string) {
	if !slices.ContainsFunc(c.Bindings, func(b Binding) bool { return b.Channel == "" }) {
		// An agent that is bound somewhere is meant for there, and not for everywhere.
		fallback := DefaultAgent
		if len(c.Agents) == 1 && len(c.Bindings) == 0 {
			fallback = slices.Collect(maps.Keys(c.Agents))[0]
		}
		c.Bindings = append(c.Bindings, Binding{Agent: fallback})
	}
	seen := map[Binding]bool{}
	for i := range c.Bindings {
		b, key := &c.Bindings[i], fmt.Sprintf("bindings[%d]", i)
		b.Agent, b.Channel = strings.ToLower(b.Agent), strings.ToLower(b.Channel)
		if _, found := c.Agents[b.Agent]; !found && b.Agent == DefaultAgent {
			c.Agents[b.Agent] = NewAgent(home, b.Agent)
		} else if !found {
			k.fail(key+".agent", "%q is not a folder in %s; those are %q", b.Agent, filepath.Join(home, "agents"), slices.Sorted(maps.Keys(c.Agents)))
		}
		channel, found := c.Channels[b.Channel]
		written := b.Chat
		if p, known := platforms[channel.Platform]; known {
			b.Chat = ID(p.clean(string(b.Chat)))
		}
		place := Binding{Channel: b.Channel, Chat: b.Chat, Thread: b.Thread}
		switch {
		case !found && b.Channel != "" && b.Channel != WebChannel:
			k.fail(key+".channel", "%q is neither %q nor a name under [channels]; those are %q", b.Channel, WebChannel, slices.Sorted(maps.Keys(c.Channels)))
		case b.Chat != "" && b.Channel == "" || b.Thread != "" && b.Chat == "":
			k.fail(key, "a thread needs its chat, and a chat its channel")
		case strings.ContainsAny(string(b.Chat), "#@/: "):
			k.fail(key+".chat", "%q is not a chat's id. An owner's /agent in the chat shows it", written)
		case seen[place]:
			k.fail(key, "binds the same place as an earlier one")
		}
		seen[place] = true
	}
	for _, id := range slices.Sorted(maps.Keys(c.Agents)) {
		if name := c.Agents[id].Model; c.Models[name].Protocol == "" {
			k.fail("models", "the agent %q uses [models.%s], and there are only %q", id, name, slices.Sorted(maps.Keys(c.Models)))
		}
	}
}
