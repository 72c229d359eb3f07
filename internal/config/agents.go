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
)

// DefaultAgent answers wherever the config names no other.
const DefaultAgent = "assistant"

// maxPersona bounds Construct.md, in characters. Every request pays for it.
const maxPersona = 50_000

// Agent is a folder under agents/: its agent.toml and its Construct.md.
type Agent struct {
	Model        string       `koanf:"model"`
	Description  string       `koanf:"description"`
	Effort       string       `koanf:"effort"`
	Capabilities Capabilities `koanf:"capabilities"`
	Persona      string
	// Workspace is the work folder's path.
	Workspace string
}

// Capabilities is [capabilities] in agent.toml.
type Capabilities struct {
	AutonomyLevel string `koanf:"autonomy_level"`
}

// NewAgent returns the agent of a folder that has no files.
func NewAgent(home, folder string) Agent {
	return Agent{Model: DefaultModel, Capabilities: Capabilities{AutonomyLevel: "approver"}, Workspace: filepath.Join(home, "agents", folder, "workspace")}
}

// Binding is one of [[bindings]]. After Load, exactly one has no Channel.
type Binding struct {
	Agent   string `koanf:"agent"`
	Channel string `koanf:"channel"`
	Chat    ID     `koanf:"chat"`
	Thread  ID     `koanf:"thread"`
}

var agentID = regexp.MustCompile(`^[\pL\d][\pL\pM\d_-]{0,39}$`)

func readAgents(home string) (map[string]Agent, error) {
	dir := filepath.Join(home, "agents")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	agents := map[string]Agent{}
	for _, entry := range entries {
		folder, id := filepath.Join(dir, entry.Name()), strings.ToLower(entry.Name())
		if info, err := os.Stat(folder); err == nil && !info.IsDir() || strings.HasPrefix(id, ".") {
			continue
		}
		if _, taken := agents[id]; taken || !agentID.MatchString(id) {
			return nil, fmt.Errorf("%s: an agent's folder needs a name of its own, of up to 40 letters, digits, - and _", folder)
		}
		if agents[id], err = readAgent(folder, NewAgent(home, entry.Name())); err != nil {
			return nil, err
		}
	}
	return agents, nil
}

// inAnyCase returns the path of a folder's file, however its name was typed.
func inAnyCase(folder, name string) string {
	entries, _ := os.ReadDir(folder) // reading the file then gives the error
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
		name = entries[i].Name()
	}
	return filepath.Join(folder, name)
}

func readAgent(folder string, agent Agent) (Agent, error) {
	path := inAnyCase(folder, "agent.toml")
	if err := decodeFile(path, &agent); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return agent, fmt.Errorf("%s: %w", path, err)
	}
	var k checker
	k.oneOf("effort", &agent.Effort, efforts...)
	k.oneOf("capabilities.autonomy_level", &agent.Capabilities.AutonomyLevel, "operator", "collaborator", "consultant", "approver", "observer")
	if len(k.problems) > 0 {
		return agent, fmt.Errorf("%s: %w", path, errors.Join(k.problems...))
	}
	path = inAnyCase(folder, "Construct.md")
	persona, err := readText(path)
	if err == nil && utf8.RuneCount(persona) > maxPersona {
		err = fmt.Errorf("the file is over the limit of %d characters", maxPersona)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return agent, fmt.Errorf("%s: %w", path, err)
	}
	agent.Model, agent.Persona = strings.ToLower(agent.Model), strings.TrimSpace(strings.ReplaceAll(string(persona), "\r\n", "\n"))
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
		if name := c.Agents[id].Model; c.Models[name] == (Model{}) {
			k.fail("models", "the agent %q uses [models.%s], and there are only %q", id, name, slices.Sorted(maps.Keys(c.Models)))
		}
	}
}
