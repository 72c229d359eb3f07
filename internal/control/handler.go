package control

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/dispatch"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/health"
	"goalpost/dispatch/pairing"
	"goalpost/dispatch/permits"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// Handler serves the operations. servers returns the status's lines on MCP servers.
func Handler(gateway *dispatch.Gateway, lang i18n.Language, servers func() []string) http.Handler {
	s := server{gateway, lang, servers}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+string(Export), func(w http.ResponseWriter, r *http.Request) {
		if err := gateway.Export(r.Context(), w); err != nil {
			zerolog.Ctx(r.Context()).Error().Err(err).Msg("an export failed")
			panic(http.ErrAbortHandler) // so that what was sent does not pass for all of it
		}
	})
	for op, run := range map[Operation]func(context.Context, url.Values) ([]string, error){
		Status: s.status, Audit: s.audit, Allowed: s.allowed, Agents: s.agents, Pairings: s.pairings, Pair: s.pair, Revoke: s.revoke,
	} {
		mux.HandleFunc("POST "+string(op), func(w http.ResponseWriter, r *http.Request) {
			lines, err := run(r.Context(), r.URL.Query())
			if err != nil {
				http.Error(w, lang.Explain(err), http.StatusBadRequest)
				return
			}
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, strings.Join(lines, "\n")+"\n")
		})
	}
	return mux
}

type server struct {
	gateway *dispatch.Gateway
	lang    i18n.Language
	servers func() []string
}

func (s server) status(ctx context.Context, _ url.Values) (lines []string, err error) {
	report, err := s.gateway.Health(ctx)
	for _, channel := range report.Channels {
		lines = append(lines, channel.Describe(s.lang))
	}
	return slices.Concat(lines, s.servers(), section(s, s.lang.Text(i18n.HealthFailedSends)+":", report.FailedSends, health.FailedSend.String)), err
}

func (s server) allowed(ctx context.Context, arguments url.Values) ([]string, error) {
	if id := arguments.Get("revoke"); id != "" {
		return []string{s.lang.Text(i18n.AllowedRevoked, id)}, s.gateway.Disallow(ctx, id)
	}
	rules, err := s.gateway.Allowed(ctx)
	return section(s, s.lang.Text(i18n.AllowedTitle), rules, func(r permits.Rule) string {
		return fmt.Sprintf("%s  %s  %s  %s  %s", r.ID(), r.At.Format(time.DateOnly), r.By, r.Agent, r.What)
	}), err
}

func (s server) agents(ctx context.Context, arguments url.Values) ([]string, error) {
	answer, err := s.gateway.Roster(ctx)
	if len(arguments) > 0 {
		answer, err = s.gateway.Switch(ctx, arguments.Get("start")+arguments.Get("stop"), arguments.Has("start"))
	}
	return []string{answer}, err
}

const maxAudited = 200

func (s server) audit(ctx context.Context, _ url.Values) ([]string, error) {
	entries, counts, err := s.gateway.Audit(ctx, maxAudited)
	return slices.Concat(
		section(s, s.lang.Text(i18n.AuditEntries, maxAudited), entries, func(e audit.Entry) string {
			return fmt.Sprintf("%s  %-6s  %s  %s", e.At.Format(time.RFC3339), e.Goal, e.Kind, text.Printable(e.Text))
		}),
		section(s, s.lang.Text(i18n.AuditCounters), slices.Sorted(maps.Keys(counts)), func(name audit.Series) string {
			return fmt.Sprint(name, " ", counts[name])
		}),
	), err
}

func (s server) pairings(ctx context.Context, _ url.Values) ([]string, error) {
	waiting, paired, err := s.gateway.Pairings(ctx)
	return slices.Concat(
		section(s, s.lang.Text(i18n.PairWaiting), waiting, func(v pairing.Visitor) string {
			line := fmt.Sprintf("%s  %s  %s", v.Code, v.Person.Account(), v.Person.Name)
			if v.Where.Group {
				line += "  " + s.lang.Text(i18n.PairingGroup, v.Where.Chat)
			}
			return line
		}),
		section(s, s.lang.Text(i18n.PairPaired), paired, func(g access.Grant) string {
			role := map[access.Role]i18n.Phrase{access.Owner: i18n.RoleOwner, access.Member: i18n.RoleMember}[g.Role]
			return fmt.Sprintf("%-8s  %s  %s", s.lang.Text(role), g.Person.Account(), g.Person.Name)
		}),
	), err
}

func (s server) pair(ctx context.Context, arguments url.Values) ([]string, error) {
	who, made, err := s.gateway.Pair(ctx, arguments.Get("code"), approvals.Choice(arguments.Get("choice")))
	if err != nil {
		return nil, err
	}
	outcome := map[approvals.Choice]i18n.Phrase{pairing.AsMember: i18n.PairMadeMember, pairing.AsOwner: i18n.PairMadeOwner, pairing.Deny: i18n.PairDenied}
	return []string{s.lang.Text(outcome[made], who.Name, who.Account())}, nil
}

func (s server) revoke(ctx context.Context, arguments url.Values) ([]string, error) {
	account := channels.Account(strings.TrimSpace(arguments.Get("account")))
	return []string{s.lang.Text(i18n.PairRevoked, account)}, s.gateway.Revoke(ctx, account)
}

func section[V any](s server, heading string, items []V, line func(V) string) []string {
	if len(items) == 0 {
		return []string{heading + " " + s.lang.Text(i18n.None)}
	}
	lines := []string{heading}
	for _, item := range items {
		lines = append(lines, "  "+line(item))
	}
	return lines
}
