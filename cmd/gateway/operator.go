package main

import (
	"context"
	"errors"
	"net/url"

	"goalpost/dispatch/approvals"
	"goalpost/dispatch/pairing"
	"goalpost/internal/control"
)

// operatorCommands are those that need the store. They work whether or not the gateway runs.
type operatorCommands struct {
	Pair    pairCommand    `cmd:"" help:"Let someone in by their code, or list who waits and who is paired."`
	Login   loginCommand   `cmd:"" help:"Print a link that logs one browser in to the admin page, within 15 minutes."`
	Status  statusCommand  `cmd:"" help:"Show the health of each channel and MCP server, and the messages that could not be sent. Fails if the gateway is not running, lacks a model's key, a channel is down, or the nodes differ or lack an agent's folder."`
	Audit   auditCommand   `cmd:"" help:"Show what goals and judges did that an operator should know, and the counters."`
	Agent   agentCommand   `cmd:"" help:"List, make, start or stop agents."`
	Allowed allowedCommand `cmd:"" help:"List the commands that owners have allowed for good, or take one back."`
	Export  exportCommand  `cmd:"" help:"Write conversations, goals, timelines and spend to standard output, as JSON Lines."`
	Backup  backupCommand  `cmd:"" help:"Write the store and the rest of the home to one archive. The gateway may be running."`
	Restore restoreCommand `cmd:"" help:"Unpack a backup into a home that is new or empty."`
}

type pairCommand struct {
	Code   string `arg:"" optional:"" help:"The code that the bot gave. A channel's first person becomes its owner, later ones members."`
	Owner  bool   `xor:"action" help:"Make them an owner."`
	Member bool   `xor:"action" help:"Make them a member, even if they are the first."`
	Deny   bool   `xor:"action" help:"Turn the request down."`
	Revoke string `xor:"action" placeholder:"ACCOUNT" help:"Shut out someone who was paired, such as telegram:1001."`
}

func (c pairCommand) Run(ctx context.Context) error {
	var choice approvals.Choice
	switch {
	case c.Owner:
		choice = pairing.AsOwner
	case c.Member:
		choice = pairing.AsMember
	case c.Deny:
		choice = pairing.Deny
	}
	switch {
	case c.Code != "" && c.Revoke != "":
		return errors.New("give a code or --revoke, not both")
	case c.Code != "":
		return call(ctx, control.Pair, url.Values{"code": {c.Code}, "choice": {string(choice)}})
	case choice != "":
		return errors.New("give the code of the request; `gateway pair` lists them")
	case c.Revoke != "":
		return call(ctx, control.Revoke, url.Values{"account": {c.Revoke}})
	}
	return call(ctx, control.Pairings, nil)
}

type loginCommand struct{}

func (loginCommand) Run(ctx context.Context) error { return call(ctx, control.Login, nil) }

type statusCommand struct{}

func (statusCommand) Run(ctx context.Context) error { return call(ctx, control.Status, nil) }

type auditCommand struct{}

func (auditCommand) Run(ctx context.Context) error { return call(ctx, control.Audit, nil) }

type allowedCommand struct {
	Revoke string `placeholder:"ID" help:"Ask about this one again."`
}

func (c allowedCommand) Run(ctx context.Context) error {
	return call(ctx, control.Allowed, url.Values{"revoke": {c.Revoke}})
}

type exportCommand struct{}

func (exportCommand) Run(ctx context.Context) error { return call(ctx, control.Export, nil) }
