package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"goalpost/internal/llm/wires"
)

// DefaultModel names the model that an agent uses unless it names another.
const DefaultModel = "default"

// Model is [models.<name>].
type Model struct {
	Protocol string `koanf:"protocol"`
	BaseURL  string `koanf:"base_url"`
	Model    string `koanf:"model"`
	// APIKey is where to find the key in the file, and the key itself after Load.
	APIKey          string   `koanf:"api_key"`
	MaxOutputTokens int      `koanf:"max_output_tokens"`
	ContextTokens   int      `koanf:"context_tokens"`
	ProviderTools   []string `koanf:"provider_tools"`
	Fallback        string   `koanf:"fallback"`
	Price           Price    `koanf:"price"`
	needs           string
}

// Price is US dollars for a million tokens.
type Price struct {
	Input       float64 `koanf:"input"`
	CachedInput float64 `koanf:"cached_input"`
	CacheWrite  float64 `koanf:"cache_write"`
	Output      float64 `koanf:"output"`
}

// Needs names the environment variable without which the model cannot be used,
// or is empty.
func (m Model) Needs() string { return m.needs }

// vendors can stand in for a config file with <prefix>_API_KEY, _BASE_URL and _MODEL.
// The first that has a key or a URL counts.
var vendors = []struct{ prefix, protocol, model string }{
	{"OPENAI", "openai", "gpt-5.4-mini"}, {"ANTHROPIC", "anthropic", "claude-sonnet-5"}, {"GEMINI", "gemini", "gemini-3.6-flash"},
}

func (k *checker) modelFromEnvironment() Model {
	vendor := vendors[0]
	for _, v := range slices.Backward(vendors) {
		if env(v.prefix+"_API_KEY")+env(v.prefix+"_BASE_URL") != "" {
			vendor = v
		}
	}
	key, baseURL, model := vendor.prefix+"_API_KEY", vendor.prefix+"_BASE_URL", vendor.prefix+"_MODEL"
	k.variables["models.default.base_url"], k.variables["models.default.api_key"] = baseURL, key
	m := Model{Protocol: vendor.protocol, BaseURL: env(baseURL), Model: cmp.Or(env(model), vendor.model)}
	if env(key) != "" {
		m.APIKey = "env:" + key
	}
	if env(model) == "" && m.BaseURL != "" {
		m.needs = model // there is no telling what another server offers
	}
	return m
}

func (k *checker) models(c *Config) {
	c.Models = k.each("models", c.Models, k.model)
	for _, name := range slices.Sorted(maps.Keys(c.Models)) {
		if m := c.Models[name]; m.Fallback == name {
			k.fail("models."+name+".fallback", "is the model itself")
		} else if m.Fallback != "" {
			k.modelName("models."+name+".fallback", &m.Fallback, c.Models)
		}
	}
}

func (k *checker) model(key string, m Model) Model {
	m.Protocol, m.Fallback = cmp.Or(m.Protocol, "openai"), strings.ToLower(m.Fallback)
	k.oneOf(key+".protocol", &m.Protocol, slices.Sorted(maps.Keys(wires.Protocols))...)
	protocol := wires.Protocols[m.Protocol]
	for _, endpoint := range []string{"/chat/completions", "/responses"} {
		m.BaseURL = strings.TrimSuffix(strings.TrimRight(m.BaseURL, "/"), endpoint)
	}
	k.baseURL(key+".base_url", m.BaseURL)
	if m.Model == "" {
		k.fail(key+".model", "is missing: name the model to use")
	}
	// A vendor's key is never sent to another server unless the config says so.
	if m.BaseURL = cmp.Or(m.BaseURL, protocol.BaseURL); m.APIKey == "" && m.BaseURL == protocol.BaseURL && protocol.KeyVariable != "" {
		m.APIKey = "env:" + protocol.KeyVariable
	}
	var err error
	m.APIKey, err = k.readSecret(cmp.Or(m.APIKey, "none"))
	if unset, ok := errors.AsType[unsetVariable](err); ok {
		m.needs = string(unset)
	} else if err != nil {
		k.fail(key+".api_key", "%v", err)
	}
	k.between(key+".max_output_tokens", float64(m.MaxOutputTokens), 0, 1e7)
	k.between(key+".context_tokens", float64(m.ContextTokens), 0, 1e9)
	var offered []string
	for _, tool := range protocol.Tools {
		offered = append(offered, string(tool))
	}
	if offered == nil && len(m.ProviderTools) > 0 {
		k.fail(key+".provider_tools", "the protocol %q has none", m.Protocol)
		m.ProviderTools = nil
	}
	for i := range m.ProviderTools {
		k.oneOf(key+".provider_tools", &m.ProviderTools[i], offered...)
	}
	m.ProviderTools, m.Price = slices.Compact(slices.Sorted(slices.Values(m.ProviderTools))), k.price(key+".price", m.Price)
	return m
}

// price errs on the high side for what is left out.
func (k *checker) price(key string, p Price) Price {
	if p != (Price{}) && (p.Input == 0 || p.Output == 0) {
		k.fail(key, "needs both input and output, in US dollars for a million tokens")
	}
	const dearest = 1e5
	k.between(key+".input", p.Input, 0, dearest)
	k.between(key+".cached_input", p.CachedInput, 0, dearest)
	k.between(key+".cache_write", p.CacheWrite, 0, dearest)
	k.between(key+".output", p.Output, 0, dearest)
	p.CachedInput, p.CacheWrite = cmp.Or(p.CachedInput, p.Input), cmp.Or(p.CacheWrite, 2*p.Input)
	return p
}
