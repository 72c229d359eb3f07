package llm

import "net/http"

// Config says which model a wire calls, and where.
type Config struct {
	BaseURL, Model string
	// APIKey is empty for a server that needs none.
	APIKey string
	Client *http.Client
	// MaxOutputTokens bounds one reply, reasoning included. Zero leaves it to the
	// server, or to the wire where the protocol demands a number.
	MaxOutputTokens int64
	// Tools are offered with each request that has Research set.
	Tools []ProviderTool
}

// ProviderTool is a tool that the provider runs on its own side, and bills for.
type ProviderTool string

// The provider tools. No protocol has them all.
const (
	WebSearch     ProviderTool = "web_search"
	URLFetch      ProviderTool = "url_fetch"
	XSearch       ProviderTool = "x_search"
	FinanceSearch ProviderTool = "finance_search"
	PeopleSearch  ProviderTool = "people_search"
)

// ToolsFor returns the provider tools that go with a request.
func (c Config) ToolsFor(req Request) []ProviderTool {
	if req.Research {
		return c.Tools
	}
	return nil
}
