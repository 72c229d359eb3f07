// Package spend counts what models use, and holds it to the caps.
//
// A call's expected use is set aside before it is made, so that calls side by side
// cannot pass a cap together. What it did use is stored in the commit of whatever
// comes of it. Each conversation, goal and task has a record of its own for the day, so
// that none contends with another; an agent's total is their sum.
package spend

import (
	"context"
	"maps"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/store"
)

// Cap is the most that may be spent. A field that is 0 sets no limit.
type Cap struct {
	// Tokens are effective ones.
	Tokens int64
	Cost   llm.Money
}

// Caps are the operator's.
type Caps struct{ Request, Goal, Day Cap }

func (c Caps) of(span Span) Cap {
	switch span {
	case PerRequest:
		return c.Request
	case PerGoal:
		return c.Goal
	default:
		return c.Day
	}
}

// Span is what a cap is for.
type Span string

// The spans. Their values start the caps' config keys.
const (
	PerRequest Span = "request"
	PerGoal    Span = "goal"
	PerDay     Span = "agent_day"
)

// Exhausted is the error of a call that would pass a cap.
type Exhausted struct {
	Span Span
	// Cap has only the limit that was met.
	Cap Cap
}

func (e *Exhausted) Error() string { return e.Explain(i18n.English) }

// Explain implements [i18n.Explainer].
func (e *Exhausted) Explain(l i18n.Language) string {
	amount, key := l.Text(i18n.SpendTokens, l.Number(e.Cap.Tokens)), e.Span+"_tokens"
	if e.Cap.Cost > 0 {
		amount, key = dollars(e.Cap.Cost), e.Span+"_usd"
	}
	return l.Text(map[Span]i18n.Phrase{PerRequest: i18n.SpendRequestCap, PerGoal: i18n.SpendGoalCap, PerDay: i18n.SpendDayCap}[e.Span], amount, key)
}

func (c Cap) check(span Span, u llm.Usage) error {
	switch {
	case c.Cost > 0 && u.Cost > c.Cost:
		return &Exhausted{span, Cap{Cost: c.Cost}}
	case c.Tokens > 0 && u.Effective() > c.Tokens:
		return &Exhausted{span, Cap{Tokens: c.Tokens}}
	}
	return nil
}

// Day is a date in the gateway's time zone.
type Day string

// DayOf returns the day of a moment.
func DayOf(t time.Time) Day { return Day(t.Local().Format(time.DateOnly)) }

// ByModel is usage under each model's name.
type ByModel map[string]llm.Usage

func (b ByModel) add(more ByModel) {
	for model, u := range more {
		b[model] = b[model].Plus(u)
	}
}

// Sum returns all of it together.
func (b ByModel) Sum() (sum llm.Usage) {
	for u := range maps.Values(b) {
		sum = sum.Plus(u)
	}
	return sum
}

// entries are under day/agent/payer.
const entries store.Table[string, ByModel] = "spend"

func prefix(day Day, agent agents.ID) string { return string(day) + "/" + string(agent) + "/" }

// On returns what an agent has spent on a day.
func On(tx *store.Tx, day Day, agent agents.ID) ByModel {
	total := ByModel{}
	for _, entry := range entries.Scan(tx, store.Query{Prefix: prefix(day, agent)}) {
		total.add(entry)
	}
	return total
}

// Entry is what one conversation, goal or task spent on one day.
type Entry struct {
	Day    Day       `json:"day"`
	Agent  agents.ID `json:"agent"`
	Payer  string    `json:"payer"`
	Models ByModel   `json:"models"`
}

// Each visits every entry.
func Each(ctx context.Context, db store.Store, visit func(Entry) error) error {
	return entries.Each(ctx, db, func(key string, models ByModel) error {
		parts := strings.SplitN(key, "/", 3)
		return visit(Entry{Day(parts[0]), agents.ID(parts[1]), parts[2], models})
	})
}
