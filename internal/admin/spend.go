package admin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"goalpost/dispatch/spend"
	"goalpost/internal/llm"
)

// colours is how many series the style sheet tells apart. The last stands for all the rest.
const colours = 6

var spans = []int{7, 30, 90}

type spendPage struct {
	Span  int
	Spans []int
	// ByModel stacks the bars by model and not by agent. InMoney draws cost and not tokens.
	ByModel, InMoney     bool
	Total                share
	Days, Agents, Models []share
	// Top is what a bar of full height stands for.
	Top  string
	Bars []bar
}

// share is a part of what was spent.
type share struct {
	Name string
	llm.Usage
	Colour int
}

// CacheRate is the percentage of the input that came from a cache.
func (s share) CacheRate() int64 { return 100 * s.Cached / max(1, s.Input) }

// bar is one series on one day, in percentages of the chart.
type bar struct {
	share
	Day                 spend.Day
	X, Y, Width, Height string
}

type tally map[string]llm.Usage

func (t tally) add(name string, u llm.Usage) { t[name] = t[name].Plus(u) }

func (h *Handler) spend(v *visit) any {
	p := spendPage{Spans: spans, ByModel: v.query("by") == "model"}
	if p.Span, _ = strconv.Atoi(v.query("days")); !slices.Contains(spans, p.Span) {
		p.Span = spans[1]
	}
	dayAt := func(i int) spend.Day { return spend.DayOf(v.tx.Now().AddDate(0, 0, i+1-p.Span)) }
	days, agents, models, stacks := tally{}, tally{}, tally{}, map[spend.Day]tally{}
	p.InMoney = true
	for _, e := range spend.Since(v.tx, dayAt(0)) {
		if stacks[e.Day] == nil {
			stacks[e.Day] = tally{}
		}
		for model, u := range e.Models {
			days.add(string(e.Day), u)
			agents.add(string(e.Agent), u)
			models.add(model, u)
			stacks[e.Day].add(map[bool]string{false: string(e.Agent), true: model}[p.ByModel], u)
			p.Total.Usage = p.Total.Plus(u)
		}
	}
	for _, u := range models { // one with no price would vanish from a chart of money
		p.InMoney = p.InMoney && u.Cost > 0
	}
	p.Agents, p.Models = p.ranked(agents), p.ranked(models)
	var top llm.Usage
	for i := range p.Span {
		day := share{Name: string(dayAt(i)), Usage: days[string(dayAt(i))]}
		if p.Days = append(p.Days, day); p.size(day.Usage) > p.size(top) {
			top = day.Usage
		}
	}
	if p.Top = h.word("tokenCount", h.Chat.Language.Number(top.Total())); p.InMoney {
		p.Top = spend.Dollars(top.Cost)
	}
	for i := range p.Span {
		p.stack(i, dayAt(i), stacks[dayAt(i)], p.size(top))
	}
	return p
}

func (p *spendPage) size(u llm.Usage) float64 {
	if p.InMoney {
		return float64(u.Cost)
	}
	return float64(u.Total())
}

func (p *spendPage) ranked(t tally) (all []share) {
	names := slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(cmp.Compare(p.size(t[b]), p.size(t[a])), cmp.Compare(a, b)) })
	for i, name := range names {
		all = append(all, share{name, t[name], min(i+1, colours)})
	}
	return all
}

// Series are what the bars are stacked of.
func (p spendPage) Series() []share {
	if p.ByModel {
		return p.Models
	}
	return p.Agents
}

// Newest returns the days on which something was spent, the last first.
func (p spendPage) Newest() []share {
	days := slices.DeleteFunc(slices.Clone(p.Days), func(s share) bool { return s.Total() == 0 })
	slices.Reverse(days)
	return days
}

// Last is the chart's last day.
func (p spendPage) Last() share { return p.Days[len(p.Days)-1] }

func (p *spendPage) stack(position int, day spend.Day, spent tally, top float64) {
	percent := func(f float64) string { return fmt.Sprintf("%.2f%%", 100*f) }
	y, width := 1.0, 1/float64(p.Span)
	var stacked [colours]share
	for _, s := range p.Series() {
		same := &stacked[s.Colour-1]
		*same = share{cmp.Or(map[bool]string{true: "…"}[same.Name != ""], s.Name), same.Plus(spent[s.Name]), s.Colour}
	}
	for _, s := range stacked {
		if p.size(s.Usage) > 0 {
			height := p.size(s.Usage) / top
			y -= height
			p.Bars = append(p.Bars, bar{s, day, percent((float64(position) + 0.1) * width), percent(max(0, y)), percent(0.8 * width), percent(height)})
		}
	}
}
