package main

import (
	"cmp"
	"errors"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch"
	"goalpost/dispatch/proactive"
	"goalpost/dispatch/schedules"
	"goalpost/internal/admin"
	"goalpost/internal/config"
)

// agenda returns that of c, for the agents that are running.
func (s setup) agenda(c config.Config) dispatch.Agenda {
	all := dispatch.Agenda{Proactive: map[agents.ID]proactive.Settings{}, Schedules: map[agents.ID][]schedules.Definition{}}
	probe := func(p config.Probe) schedules.Probe {
		return schedules.Probe{Args: p.Command.Args(), Signal: p.Signal, Timeout: seconds(p.TimeoutSecs)}
	}
	for _, id := range s.roster.IDs() {
		a := c.Agents[string(id)]
		all.Proactive[id] = proactive.Settings{Channel: address(a.Proactive.Place), Zone: a.Proactive.Zone, Quiet: a.Proactive.Quiet}
		for _, d := range a.Schedules {
			all.Schedules[id] = append(all.Schedules[id], schedules.Definition{
				Name: d.Name, Rule: d.Rule, Zone: a.Proactive.Zone,
				Request: s.secrets.Hide(cmp.Or(d.Request, d.Goal)), Goal: d.Goal != "", Criteria: s.secrets.Hide(strings.Join(d.Criteria, "\n")),
				Precheck: probe(d.Precheck), Acceptance: probe(d.Acceptance), Attempts: d.MaxAttempts,
				ApprovePlans: d.AutoApprovePlans, History: schedules.History(d.Conversation), Urgent: d.Urgent,
			})
		}
	}
	return all
}

// checkAgenda holds the schedules of c to its own checks and guards, and changes nothing.
func (s setup) checkAgenda(c config.Config) (err error) {
	all, settings := s.agenda(c).Schedules, s.goals(c)
	for _, id := range s.roster.IDs() {
		err = errors.Join(err, schedules.Check(s.language(), id, all[id], settings, guards(c.Agents[string(id)].Capabilities)))
	}
	return err
}

func address(p config.Place) channels.Address {
	name := channels.Name(p.Channel)
	if name == admin.ChannelName {
		return admin.Chat{}.Direct(admin.Operator)
	}
	return channels.Address{Channel: name, Chat: channels.ChatID(p.Chat), Thread: channels.ThreadID(p.Thread), Group: p.Group}
}
