package admin

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"runtime/metrics"
	"slices"
	"strings"

	"goalpost/dispatch/approvals"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/health"
	"goalpost/dispatch/spend"
	"goalpost/store"
)

// exposition is in Prometheus's text format.
type exposition struct{ strings.Builder }

var labelValue = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// family begins a metric, and returns what adds a sample with values for its labels.
func (e *exposition) family(name, kind, help string, labels ...string) func(value float64, values ...string) {
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	return func(value float64, values ...string) {
		pairs := make([]string, len(labels))
		for i, label := range labels {
			pairs[i] = label + `="` + labelValue.Replace(values[i]) + `"`
		}
		fmt.Fprintln(e, strings.TrimSuffix(name+"{"+strings.Join(pairs, ",")+"}", "{}"), value)
	}
}

func (h *Handler) metrics(w http.ResponseWriter, r *http.Request) error {
	var e exposition
	counts := h.Inbox.Goals.Counters.Read()
	for _, counter := range [][2]string{
		{"judge_parse_shadow_total", "Judges' replies, by whether the lenient and the strict reading agreed."},
		{"goal_loop_bail_pattern_total", "Submissions that ended as work that stopped early does."},
	} {
		e.family(counter[0], "counter", counter[1])
		for _, series := range slices.Sorted(maps.Keys(counts)) {
			if strings.HasPrefix(string(series), counter[0]) {
				fmt.Fprintln(&e, series, counts[series])
			}
		}
	}
	if err := store.View(r.Context(), h.Chat.Store, e.gauges); err != nil {
		return err
	}
	process := []metrics.Sample{{Name: "/sched/goroutines:goroutines"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(process)
	e.family("go_goroutines", "gauge", "Goroutines that exist.")(float64(process[0].Value.Uint64()))
	e.family("go_gc_heap_live_bytes", "gauge", "Heap that the last collection found in use.")(float64(process[1].Value.Uint64()))
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, err := io.WriteString(w, e.String())
	return err
}

func (e *exposition) gauges(tx *store.Tx) {
	add := e.family("goalpost_goals", "gauge", "Goals that have not ended.", "state")
	for _, state := range goals.Columns {
		if !state.Final() {
			add(float64(goals.Count(tx, state, maxCounted)), string(state))
		}
	}
	e.family("goalpost_requests_waiting", "gauge", "Cards that wait for a person.")(float64(approvals.Count(tx, maxCounted)))
	add = e.family("goalpost_channel_state", "gauge", "1 for the state that a channel is in.", "channel", "state")
	for _, c := range health.Read(tx).Channels {
		for _, state := range []health.State{health.Connecting, health.Connected, health.Degraded, health.Down} {
			add(map[bool]float64{true: 1}[c.State == state], string(c.Name), string(state))
		}
	}
	e.family("goalpost_failed_sends", "gauge", "Failed sends that nobody has dealt with.")(float64(health.CountUnsent(tx, maxCounted)))
	today := spend.Since(tx, spend.DayOf(tx.Now()))
	add = e.family("goalpost_tokens_today", "gauge", "Tokens since midnight. The cached ones are part of the input.", "agent", "model", "kind")
	for _, entry := range today {
		for model, u := range entry.Models {
			add(float64(u.Input), string(entry.Agent), model, "input")
			add(float64(u.Cached), string(entry.Agent), model, "cached")
			add(float64(u.Output), string(entry.Agent), model, "output")
		}
	}
	add = e.family("goalpost_cost_today_usd", "gauge", "Cost since midnight, of the models that have a price.", "agent")
	for _, entry := range today {
		add(float64(entry.Models.Sum().Cost)/1e6, string(entry.Agent))
	}
}
