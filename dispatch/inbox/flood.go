package inbox

import (
	"time"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/outbox"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// A group's threads share one lane of sends, which a platform may hold to one in three seconds.
// So a member may write there in bursts of floodBurst, and over time at half that rate.
const (
	floodBurst = 20
	floodCost  = 6 * time.Second
	floodPause = time.Minute
)

// allowance is what a member has written in a channel's groups.
type allowance struct {
	// Paid is when the cost of all so far will have passed.
	Paid time.Time `json:"paid"`
	// Paused is when their messages were last refused.
	Paused time.Time `json:"paused,omitzero"`
}

const (
	allowances store.Table[channels.Account, allowance] = "flood"
	// lapses has a timer for each allowance.
	lapses store.Queue[channels.Account] = "flood-lapse"
)

func awaitLapse(tx *store.Tx, who channels.Account) {
	lapses.AddAt(tx, store.Lane(who), tx.Now().Add(floodBurst*floodCost), who)
}

// lapse deletes an allowance that is whole again.
func lapse(tx *store.Tx, who channels.Account) {
	if a, _ := allowances.Get(tx, who); tx.Now().Before(a.Paid) {
		awaitLapse(tx, who)
	} else {
		allowances.Delete(tx, who)
	}
}

// floods counts a message, and reports whether it is one too many. It says so once for each pause,
// since a reply to each would be the flood itself.
func (m *message) floods() bool {
	if paced := m.limits.GroupGap > 0 || m.limits.PerSecond > 0; !paced || !m.Where.Group || m.actor.Role == access.Owner {
		return false
	}
	now := m.tx.Now()
	a, known := allowances.Get(m.tx, m.actor.Account())
	if !known {
		awaitLapse(m.tx, m.actor.Account())
	} else if now.Sub(a.Paused).Abs() < floodPause {
		return true
	}
	owed := min(max(0, a.Paid.Sub(now)), floodBurst*floodCost) // any more, and a clock was set back
	over := owed > (floodBurst-1)*floodCost
	if over {
		a = allowance{Paid: now.Add(owed), Paused: now}
		outbox.Say(m.tx, m.Where, m.say(i18n.Flooding, m.From.Name, int(floodPause.Seconds())))
	} else {
		a = allowance{Paid: now.Add(owed + floodCost)}
	}
	allowances.Put(m.tx, m.actor.Account(), a)
	return over
}

// stops reports whether the message only ends work, which must be possible at any time.
func (m *message) stops() bool {
	return m.command.Kind == command.Stop || m.command.Kind == command.GoalStop || m.command.Kind == command.GoalStopAll
}
