package spend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/store"
)

// Dollars writes an amount, with four decimals if it is small.
func Dollars(m llm.Money) string {
	if m%10_000 != 0 && m < 100_000 {
		return fmt.Sprintf("$%.4f", float64(m)/1e6)
	}
	return fmt.Sprintf("$%.2f", float64(m)/1e6)
}

// Describe sums up usage in one line of plain text.
func Describe(l i18n.Language, u llm.Usage) string {
	line := l.Text(i18n.SpendLine, l.Number(u.Effective()), l.Number(u.Input), 100*u.Cached/max(1, u.Input), l.Number(u.Output))
	if u.Cost > 0 {
		return Dollars(u.Cost) + " · " + line
	}
	return line
}

// Brief is the tokens in and out, and their cost if they have one.
func Brief(l i18n.Language, u llm.Usage) string {
	if u.Cost > 0 {
		return l.Number(u.Total()) + " · " + Dollars(u.Cost)
	}
	return l.Number(u.Total())
}

func (c Cap) describe(l i18n.Language) string {
	var limits []string
	if c.Tokens > 0 {
		limits = append(limits, l.Number(c.Tokens))
	}
	if c.Cost > 0 {
		limits = append(limits, Dollars(c.Cost))
	}
	return cmp.Or(strings.Join(limits, " / "), l.Text(i18n.None))
}

// Report returns an agent's day, and the caps.
func (l *Ledger) Report(tx *store.Tx, lang i18n.Language, agent agents.ID) channels.Markdown {
	today, caps := On(tx, DayOf(tx.Now()), agent), l.Caps()
	lines := []channels.Markdown{channels.Say(lang, i18n.UsageToday, agent, Describe(lang, today.Sum()))}
	for _, model := range slices.Sorted(maps.Keys(today)) {
		if len(today) > 1 {
			lines = append(lines, channels.Escape("• "+model+": "+Describe(lang, today[model])))
		}
	}
	return channels.Paragraphs(channels.Lines(lines...),
		channels.Say(lang, i18n.UsageCaps, caps.Request.describe(lang), caps.Goal.describe(lang), caps.Day.describe(lang)))
}
