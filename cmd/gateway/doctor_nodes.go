package main

import (
	"context"
	"errors"
	"slices"

	"goalpost/agents"
	"goalpost/dispatch/folders"
	"goalpost/internal/doctor"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// checkDatabase covers a store in PostgreSQL, its nodes, and which agents' jobs this one takes.
func (s setup) checkDatabase(ctx context.Context) (findings []doctor.Finding) {
	if err := checkBackend(s.home, s.settings.Store); err != nil {
		return doctor.Unusable.Says("%v", err).Alone()
	}
	db, err := visitStore(ctx, s.home, s.settings.Store)
	if err != nil {
		return doctor.Unusable.Says("%v", err).Remedy("Check the URL in %s, that the server runs, and that the role owns the database.", s.settings.Store.Reference).Alone()
	}
	defer db.Close()
	s.use(db)
	nodes, err := s.fleet.Nodes(ctx)
	register, unread := folders.Registered(ctx, db)
	findings = doctor.Fine.Says("PostgreSQL answers. This node is %s, and running nodes: %d", s.settings.Store.Node, len(nodes)).Alone()
	for _, n := range nodes {
		findings = append(findings, doctor.Fine.Says("node %s: %s", n.Name, folders.Describe(i18n.English, n)))
	}
	if err = errors.Join(err, unread, s.checkMounted(ctx), store.View(ctx, db, func(tx *store.Tx) {
		if drift := folders.Drift(tx, nodes); drift != nil {
			findings = append(findings, doctor.Faulty.Says("%v", drift).Remedy("Make them the same, and restart the node that was wrong."))
		}
	})); err != nil {
		return append(findings, doctor.Unusable.Says("%v", err))
	}
	for _, id := range sortedKeys(s.settings.Agents) {
		findings = append(findings, s.checkFolder(register, agents.ID(id), nodes))
	}
	return findings
}

func (s setup) checkFolder(register folders.Register, id agents.ID, nodes []store.Node) doctor.Finding {
	agent, own := s.settings.Agents[string(id)], s.settings.Store.Node
	objection := register.Objection(own, id, agent.Folder, agent.Nodes)
	served := slices.ContainsFunc(nodes, func(n store.Node) bool { return n.Offers(store.Site(id)) })
	idle := slices.ContainsFunc(nodes, func(n store.Node) bool { return n.Name == own && !slices.Contains(n.Sites, store.Site(id)) })
	switch pinned := errors.As(objection, new(*folders.Pinned)); {
	case pinned && !served && len(nodes) > 0:
		return doctor.Faulty.Says("%v, and no running node has its folder, so its jobs wait", objection).Remedy("Start such a node, or correct nodes in its agent.toml.")
	case pinned:
		return doctor.Fine.Says("%v, so this node does not take its jobs", objection)
	case objection != nil:
		return doctor.Faulty.Says("%v", objection).Remedy("If that node has the right folder, share or move it here, or pin the agent to that node. If this one is right, run `gateway agent adopt %s`. Then restart this node.", id)
	case idle:
		return doctor.Faulty.Says("this node has the folder of %s now, but does not take its jobs", id).Remedy("Restart it. Its log says what it found at its start.")
	}
	return doctor.Fine.Says("this node has the folder of %s", id)
}
