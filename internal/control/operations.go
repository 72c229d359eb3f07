package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/folders"
	"goalpost/dispatch/health"
	"goalpost/dispatch/pairing"
	"goalpost/dispatch/permits"
	"goalpost/dispatch/turns"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// Service carries out the operations, in a running gateway or in the command line's own process.
type Service struct {
	Gateway *dispatch.Gateway
	// Dump writes the whole store, for a backup.
	Dump func(context.Context, io.Writer) error
	// Lacking returns the agents whose folders are on other nodes, and so in no backup of this one.
	Lacking func(context.Context) ([]agents.ID, error)
	// Adopt makes an agent's folder in this home the one in which it works, and returns its path.
	Adopt func(context.Context, agents.ID) (string, error)
	// Running is false for a gateway from [dispatch.Offline].
	Running bool
	// Caveat says why a model in use cannot be called, if it is running.
	Caveat error
	// Servers returns the status's lines on MCP servers, if it is running.
	Servers func() []string
	// Login returns a link to the admin page. It is nil while that is not served.
	Login func(context.Context) (string, error)
}

// Do writes an operation's answer to out. An error may follow a part of it, or all.
func (s Service) Do(ctx context.Context, op Operation, arguments url.Values, out io.Writer) error {
	err := server{s, s.Gateway.Language()}.do(ctx, op, arguments, out)
	if i18n.Explained(err) {
		return errors.New(s.Gateway.Language().Explain(err))
	}
	return err
}

type server struct {
	Service
	lang i18n.Language
}

func (s server) do(ctx context.Context, op Operation, arguments url.Values, out io.Writer) error {
	if stream, found := map[Operation]func(context.Context, io.Writer) error{
		Status: s.status, Export: s.Gateway.Export, Dump: s.Dump, Language: s.language, Lacking: s.lacking,
	}[op]; found {
		return stream(ctx, out)
	}
	run, found := map[Operation]func(context.Context, url.Values) ([]string, error){
		Audit: s.audit, Allowed: s.allowed, Agents: s.agents, Pairings: s.pairings, Pair: s.pair, Revoke: s.revoke, Login: s.login, Owned: s.owned, Adopt: s.adopt,
	}[op]
	if !found {
		return i18n.Error(i18n.ControlUnknown, op)
	}
	lines, err := run(ctx, arguments)
	if err != nil {
		return err
	}
	return writeLines(out, lines)
}

func (s server) login(ctx context.Context, _ url.Values) ([]string, error) {
	if s.Login == nil {
		return nil, i18n.Error(i18n.Page["notServed"])
	}
	link, err := s.Login(ctx)
	return []string{link}, err
}

func writeLines(out io.Writer, lines []string) error {
	_, err := io.WriteString(out, strings.Join(lines, "\n")+"\n")
	return err
}

func (s server) language(_ context.Context, out io.Writer) error {
	_, err := io.WriteString(out, string(s.lang))
	return err
}

func (s server) adopt(ctx context.Context, arguments url.Values) ([]string, error) {
	id := agents.ID(strings.ToLower(arguments.Get("agent")))
	folder, err := s.Adopt(ctx, id)
	return []string{s.lang.Text(i18n.FolderAdopted, folder, id)}, err
}

func (s server) lacking(ctx context.Context, out io.Writer) error {
	ids, err := s.Lacking(ctx)
	for _, id := range ids {
		err = cmp.Or(err, writeLines(out, []string{s.lang.Text(i18n.BackupLacksFolder, id)}))
	}
	return err
}

// status fails, after its answer, unless the gateway runs, has its models, and nothing is
// wrong with its nodes or down.
func (s server) status(ctx context.Context, out io.Writer) error {
	report, err := s.Gateway.Health(ctx)
	if err != nil {
		return err
	}
	failures := s.section(s.lang.Text(i18n.HealthFailedSends)+":", report.FailedSends, health.FailedSend.String)
	deployment, err := s.Gateway.Deployment(ctx)
	var nodes []string
	for _, n := range deployment.Nodes {
		nodes = append(nodes, s.lang.Text(i18n.NodeLine, n.Name, folders.Describe(s.lang, n)))
	}
	switch {
	case err != nil:
		return err
	case !s.Running && nodes != nil:
		return cmp.Or(writeLines(out, append(nodes, failures...)), i18n.Error(i18n.StatusNotHere))
	case !s.Running:
		return cmp.Or(writeLines(out, failures), i18n.Error(i18n.StatusNotRunning))
	}
	var lines, own, down []string
	for _, channel := range report.Channels {
		if channel.Name == turns.ExternalChannel {
			own = []string{s.lang.Text(i18n.StatusOwnServer)}
			continue
		}
		if lines = append(lines, channel.Describe(s.lang)); channel.State == health.Down {
			down = append(down, string(channel.Name))
		}
	}
	var fault error
	for _, fault = range deployment.Faults() {
		nodes = append(nodes, s.lang.Explain(fault))
	}
	if s.Caveat != nil {
		lines = append(lines, s.lang.Text(i18n.StatusModels, s.lang.Text(i18n.HealthDown)+": "+s.lang.Explain(s.Caveat)))
		fault = i18n.Error(i18n.StatusNoModel)
	}
	if down != nil {
		fault = i18n.Error(i18n.StatusDown, s.lang.List(down))
	}
	return cmp.Or(writeLines(out, slices.Concat(lines, nodes, own, s.Servers(), failures)), fault)
}

func (s server) allowed(ctx context.Context, arguments url.Values) ([]string, error) {
	if id := arguments.Get("revoke"); id != "" {
		return []string{s.lang.Text(i18n.AllowedRevoked, id)}, s.Gateway.Disallow(ctx, id)
	}
	rules, err := s.Gateway.Allowed(ctx)
	return s.section(s.lang.Text(i18n.AllowedTitle), rules, func(r permits.Rule) string {
		return fmt.Sprintf("%s  %s  %s  %s  %s", r.ID(), r.At.Format(time.DateOnly), r.By, r.Agent, r.What)
	}), err
}

func (s server) agents(ctx context.Context, arguments url.Values) ([]string, error) {
	if len(arguments) == 0 {
		roster, err := s.Gateway.Roster(ctx)
		return []string{roster}, err
	}
	answer, err := s.Gateway.Switch(ctx, arguments.Get("start")+arguments.Get("stop"), arguments.Has("start"))
	return []string{answer}, err
}

const maxAudited = 200

func (s server) audit(ctx context.Context, _ url.Values) ([]string, error) {
	entries, counts, err := s.Gateway.Audit(ctx, maxAudited)
	lines := s.section(s.lang.Text(i18n.AuditEntries, maxAudited), entries, func(e audit.Entry) string {
		return fmt.Sprintf("%s  %-6s  %s  %s", e.At.Format(time.RFC3339), e.Goal, e.Kind, text.Printable(e.Text))
	})
	if !s.Running {
		return lines, err // the counters ended with the process
	}
	return append(lines, s.section(s.lang.Text(i18n.AuditCounters), slices.Sorted(maps.Keys(counts)), func(name audit.Series) string {
		return fmt.Sprint(name, " ", counts[name])
	})...), err
}

func (s server) pairings(ctx context.Context, _ url.Values) ([]string, error) {
	waiting, paired, err := s.Gateway.Pairings(ctx)
	return slices.Concat(
		s.section(s.lang.Text(i18n.PairWaiting), waiting, func(v pairing.Visitor) string {
			line := fmt.Sprintf("%s  %s  %s", v.Code, v.Person.Account(), v.Person.Name)
			if v.Where.Group {
				line += "  " + s.lang.Text(i18n.PairingGroup, v.Where.Chat)
			}
			return line
		}),
		s.section(s.lang.Text(i18n.PairPaired), paired, func(g access.Grant) string {
			role := map[access.Role]i18n.Phrase{access.Owner: i18n.RoleOwner, access.Member: i18n.RoleMember}[g.Role]
			return fmt.Sprintf("%-8s  %s  %s", s.lang.Text(role), g.Person.Account(), g.Person.Name)
		}),
	), err
}

// owned answers "true" if the channel has an owner.
func (s server) owned(ctx context.Context, arguments url.Values) ([]string, error) {
	owned, err := s.Gateway.HasOwner(ctx, channels.Name(arguments.Get("channel")))
	return []string{strconv.FormatBool(owned)}, err
}

func (s server) pair(ctx context.Context, arguments url.Values) ([]string, error) {
	who, made, err := s.Gateway.Pair(ctx, arguments.Get("code"), approvals.Choice(arguments.Get("choice")))
	if err != nil {
		return nil, err
	}
	outcome := map[approvals.Choice]i18n.Phrase{pairing.AsMember: i18n.PairMadeMember, pairing.AsOwner: i18n.PairMadeOwner, pairing.Deny: i18n.PairDenied}
	return []string{s.lang.Text(outcome[made], who.Name, who.Account())}, nil
}

func (s server) revoke(ctx context.Context, arguments url.Values) ([]string, error) {
	account := channels.Account(strings.TrimSpace(arguments.Get("account")))
	return []string{s.lang.Text(i18n.PairRevoked, account)}, s.Gateway.Revoke(ctx, account)
}

func (s server) section[V any](heading string, items []V, line func(V) string) []string {
	if len(items) == 0 {
		return []string{heading + " " + s.lang.Text(i18n.None)}
	}
	lines := []string{heading}
	for _, item := range items {
		lines = append(lines, "  "+line(item))
	}
	return lines
}
