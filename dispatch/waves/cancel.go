package waves

import (
	"context"
	"slices"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/journal"
	"goalpost/store"
)

// Cancel stops a family's waves, and returns how many tasks that cuts off. Each closes
// once its tasks have really ended.
func (p *Pool) Cancel(tx *store.Tx, family Family) (cut int) {
	return p.cancel(tx, family, false, func(string) bool { return true })
}

// CancelBelow stops the waves that descend from one turn, and no others.
func (p *Pool) CancelBelow(tx *store.Tx, family Family, turn journal.ID) {
	p.cancel(tx, family, false, func(id string) bool { return strings.HasPrefix(id, under(turn)) })
}

// Dismiss stops the waves that an agent has handed out, anywhere, and wakes its own tasks.
func (p *Pool) Dismiss(tx *store.Tx, agent agents.ID) {
	for _, ids := range open.Scan(tx, store.Query{}) {
		for _, id := range ids {
			w, _ := waves.Get(tx, id)
			if w.Parent.Agent == agent && w.ParentKeepsWork() {
				p.cancel(tx, w.Cause.Family(), true, func(other string) bool { return strings.HasPrefix(other+".", string(id)+".") })
			}
			for _, t := range w.Tasks(tx) {
				if t.Agent == agent && t.State == Parked {
					store.Wake(tx, store.QueueName(runs), store.Lane(t.ID))
				}
			}
		}
	}
}

func (p *Pool) cancel(tx *store.Tx, family Family, dismissed bool, meant func(id string) bool) (cut int) {
	for _, w := range Unfinished(tx, family) {
		if w.Cancelled || !meant(string(w.ID)) {
			continue
		}
		w.Cancelled, w.Dismissed = true, dismissed
		waves.Put(tx, w.ID, w)
		for i := range w.Seen {
			if t, _ := tasks.Get(tx, w.task(i)); !t.State.Ended() {
				cut++
				p.halt(tx, &w, &t, Stopped)
				tasks.Put(tx, t.ID, t)
				if driver, driven := p.Uses[w.Kind].(Driver); driven && t.State == Stopping {
					driver.Halt(tx, w, t)
				}
			}
		}
		if requestTally(tx, w.ID); w.Proposed {
			cut++
		}
	}
	return cut
}

// halt ends a task that has not begun, as given, and tells any other to stop.
func (p *Pool) halt(tx *store.Tx, w *Wave, t *Task, as State) {
	switch {
	case t.State == Pending || t.State == Queued:
		t.leaveQueue(tx)
		t.State = as
	case w.Cancelled && !t.State.Ended():
		t.leaveQueue(tx)
		t.State = Stopping
		store.Wake(tx, store.QueueName(runs), store.Lane(t.ID))
	}
}

// Quiesce cancels a family's waves, and returns once the last of their tasks has ended.
func (p *Pool) Quiesce(ctx context.Context, task store.Task, family Family) error {
	changed, unwatch := store.Watch(p.Store, open.Key(family))
	defer unwatch()
	for {
		var busy bool
		if err := task.Update(func(tx *store.Tx) {
			if _, busy = open.Get(tx, family); busy {
				p.Cancel(tx, family)
			}
		}); err != nil || !busy {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// A conversation's waves are kept this long after they close: their parent may be slow
// to read them. A goal's are its evidence, and stay with it.
const keptFor = 7 * 24 * time.Hour

const sweeps store.Queue[ID] = "wave-sweep"

func (p *Pool) retire(tx *store.Tx, w *Wave) {
	family := w.Cause.Family()
	ids, _ := open.Get(tx, family)
	if ids = slices.DeleteFunc(ids, func(id ID) bool { return id == w.ID }); len(ids) == 0 {
		open.Delete(tx, family)
	} else {
		open.Put(tx, family, ids)
	}
	if w.Cause.Goal == "" {
		sweeps.AddAt(tx, store.Lane(w.ID), tx.Now().Add(keptFor), w.ID)
	}
}

// Sweeper is a use that keeps records of its own about a wave, and deletes them with it.
type Sweeper interface{ Sweep(*store.Tx, Wave) }

// Erase deletes the waves below each journal whose id starts with another.
func (p *Pool) Erase(tx *store.Tx, start journal.ID) {
	for _, w := range waves.Scan(tx, store.Query{Prefix: string(start)}) {
		p.sweep(tx, w.ID)
	}
}

func (p *Pool) sweep(tx *store.Tx, id ID) {
	w, found := waves.Get(tx, id)
	if !found {
		return
	}
	for i := range w.Seen {
		tasks.Delete(tx, w.task(i))
		messages.Delete(tx, w.task(i))
		answers.Delete(tx, w.task(i))
		lookups.Delete(tx, w.task(i))
	}
	if sweeper, keeps := p.Uses[w.Kind].(Sweeper); keeps {
		sweeper.Sweep(tx, w)
	}
	w.Cause.Budget.Forget(tx)
	spawned.Delete(tx, w.Cause.Budget.ID)
	waves.Delete(tx, id)
}
