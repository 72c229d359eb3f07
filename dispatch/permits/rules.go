package permits

import (
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/goal"
	"goalpost/internal/digest"
	"goalpost/store"
)

// Rule is an Always allow: one exact command, for one agent.
type Rule struct {
	Agent agents.ID        `json:"agent"`
	What  string           `json:"what"`
	By    channels.Account `json:"by"`
	At    time.Time        `json:"at"`
}

const rules store.Table[string, Rule] = "permit-rule"

func (r Rule) key() string { return digest.Of([]byte(string(r.Agent) + "\n" + r.What)).SHA256 }

// ID is what people type to revoke it.
func (r Rule) ID() string { return r.key()[:8] }

// Allow stores one.
func Allow(tx *store.Tx, r Rule) { rules.Put(tx, r.key(), r) }

// Allowed reports whether there is one for that agent and that command.
func Allowed(tx *store.Tx, r Rule) bool {
	_, found := rules.Get(tx, r.key())
	return found
}

// Rules returns them all.
func Rules(tx *store.Tx) []Rule { return rules.Scan(tx, store.Query{}) }

// Forget revokes a rule, and reports whether there was one.
func Forget(tx *store.Tx, id string) bool {
	id = strings.ToLower(strings.TrimSpace(id))
	return len(id) == len(Rule{}.ID()) && rules.DeleteAll(tx, store.Query{Prefix: id}) > 0
}

// grants holds, for each goal, until when it may use each scoped tool.
const grants store.Table[goal.ID, map[string]time.Time] = "permit-grant"

// Grant lets a goal use scoped tools.
func Grant(tx *store.Tx, id goal.ID, ttl time.Duration, tools ...string) {
	held, found := grants.Get(tx, id)
	if !found {
		held = map[string]time.Time{}
	}
	for _, tool := range tools {
		held[strings.ToLower(tool)] = tx.Now().Add(ttl)
	}
	grants.Put(tx, id, held)
}

// Revoke takes back all of a goal's grants, and reports whether it had any.
func Revoke(tx *store.Tx, id goal.ID) (found bool) {
	if _, found = grants.Get(tx, id); found {
		grants.Delete(tx, id)
	}
	return found
}

func granted(tx *store.Tx, id goal.ID, tool string) bool {
	held, _ := grants.Get(tx, id)
	return tx.Now().Before(held[strings.ToLower(tool)])
}
