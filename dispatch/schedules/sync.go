package schedules

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"goalpost/agents"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/turns"
	"goalpost/internal/digest"
	"goalpost/internal/i18n"
	"goalpost/internal/schedule"
	"goalpost/store"
)

// synced holds a digest of the configured schedules as they were last stored, so that a start
// with no change reads none of them.
const synced store.Table[string, string] = "schedule-synced"

// syncBatch bounds the schedules that one commit changes.
const syncBatch = 500

func configuredID(agent agents.ID, name string) ID { return ID(string(agent) + "/" + name) }

// Check returns the fault that [Keeper.Sync] would find in an agent's schedules, once these settings and guards hold.
func Check(lang i18n.Language, agent agents.ID, definitions []Definition, s goals.Settings, guards agents.Guards) error {
	return checkGoals(agent, definitions, func(c command.Command, _ agents.ID) (*turns.Errand, error) { return s.DraftOf(lang, c, guards) })
}

// checkGoals returns the fault of the first scheduled goal that cannot be drafted.
func checkGoals(agent agents.ID, definitions []Definition, draft func(command.Command, agents.ID) (*turns.Errand, error)) error {
	for _, d := range definitions {
		if !d.Goal {
			continue
		}
		if _, err := draft(command.Contract(d.Request, d.Criteria), agent); err != nil {
			return fmt.Errorf("the schedule %s: %w", configuredID(agent, d.Name), err)
		}
	}
	return nil
}

// Sync makes the stored schedules that came from the config those that it has now, and gives
// the others their agents' time zones. If one is at fault, none changes. An agent's are left to
// the nodes that have its folder.
func (k *Keeper) Sync(ctx context.Context, configured map[agents.ID][]Definition) error {
	elsewhere, err := k.Router.Waves.Folders.Elsewhere(ctx)
	if err != nil {
		return err
	}
	wanted := map[ID]record{}
	for agent, definitions := range configured {
		if elsewhere(agent) {
			continue
		}
		if err := checkGoals(agent, definitions, k.Goals.DraftOf); err != nil {
			return err
		}
		for _, d := range definitions {
			id := configuredID(agent, d.Name)
			wanted[id] = record{ID: id, Agent: agent, Definition: d}
		}
	}
	zones := map[agents.ID]schedule.Zone{}
	for _, agent := range k.Router.Agents.IDs() {
		if !elsewhere(agent) {
			zones[agent] = k.Proactive.Of(agent).Zone
		}
	}
	encoded, err := json.Marshal([]any{wanted, zones})
	mark, current := digest.Of(encoded).SHA256, false
	if err == nil {
		err = store.View(ctx, k.Store, func(tx *store.Tx) {
			last, _ := synced.Peek(tx, "all")
			ticked, _ := latest.Peek(tx, "all")
			current = last == mark && !ticked.After(tx.Now())
		})
	}
	if err != nil || current {
		return err
	}
	ids := slices.Collect(maps.Keys(wanted))
	// A question about commands goes with the last schedule that has them.
	asked, kept := map[ID]string{}, map[string]bool{}
	if err := records.Each(ctx, k.Store, func(id ID, r record) error {
		if elsewhere(r.Agent) {
			return nil
		}
		_, asked[id] = r.question()
		if _, listed := wanted[id]; !listed {
			ids = append(ids, id)
		}
		if r.Author != nil {
			r.Zone = k.Proactive.Of(r.Agent).Zone
			wanted[id] = r
		}
		return nil
	}); err != nil {
		return err
	}
	for _, r := range wanted {
		_, question := r.question()
		kept[question] = true
	}
	slices.Sort(ids)
	for batch := range slices.Chunk(ids, syncBatch) {
		if err := store.Update(ctx, k.Store, func(tx *store.Tx) {
			synced.Put(tx, "all", "partly")
			for _, id := range batch {
				if question, stored := asked[id]; stored && !kept[question] {
					k.unask(tx, question)
				}
				k.syncOne(tx, id, wanted[id])
			}
		}); err != nil {
			return err
		}
	}
	return store.Update(ctx, k.Store, func(tx *store.Tx) {
		synced.Put(tx, "all", mark)
		latest.Delete(tx, "all")
	})
}

func (k *Keeper) syncOne(tx *store.Tx, id ID, wanted record) {
	r, found := records.Get(tx, id)
	switch {
	case wanted.ID == "":
		k.remove(tx, &r)
		return
	case found && reflect.DeepEqual(r.Definition, wanted.Definition) && !r.stranded(tx.Now()), !found && wanted.Author != nil:
		return
	case !found:
		r = wanted
	case r.Paused != "" && r.PausedBy == access.Stranger && r.Author == nil: // it kept failing, and the change may be the mending
		r.Paused, r.Failures = "", 0
	}
	moved := r.Rule != wanted.Rule || r.Zone != wanted.Zone && r.Rule.Every == 0 || r.stranded(tx.Now())
	if r.Definition = wanted.Definition; r.Paused == "" && (moved || r.Next.IsZero()) {
		r.arm(tx, tx.Now())
	}
	k.approved(tx, &r, false) // so that an owner can answer before it is due
	records.Put(tx, id, r)
}

func (k *Keeper) remove(tx *store.Tx, r *record) {
	k.cutOff(tx, r)
	r.disarm(tx)
	turns.Trim(tx, r.aside(k.destination(tx, r)).Conversation(), true)
	if records.Delete(tx, r.ID); r.Author != nil {
		changeInChat(tx, r.Author.Where, func(ids []ID) []ID { return slices.DeleteFunc(ids, func(id ID) bool { return id == r.ID }) })
	}
}
