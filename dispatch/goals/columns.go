package goals

import (
	"math"
	"strings"

	"goalpost/channels"
	"goalpost/goal"
	"goalpost/store"
)

// Columns are the states that goals are listed under. All that run count as working.
var Columns = []goal.State{goal.Queued, goal.Working, goal.NeedsHuman, goal.Done, goal.Cancelled}

// Cursor is a place in a column.
type Cursor string

// columns lists all goals but sub-goals, the last to enter each column first.
const columns store.Table[Cursor, goal.ID] = "goal-column"

func (r *record) save(tx *store.Tx) {
	column := string(r.State) + "/"
	if r.State.Running() {
		column = string(goal.Working) + "/"
	}
	if r.Parent == "" && !strings.HasPrefix(string(r.Listed), column) {
		if r.Listed != "" {
			columns.Delete(tx, r.Listed)
		}
		r.Listed = Cursor(column + store.Ordinal(math.MaxInt64-tx.Now().UnixNano()) + string(r.ID))
		columns.Put(tx, r.Listed, r.ID)
	}
	records.Put(tx, r.ID, *r)
}

// Column returns up to limit of a column's goals from a place on, and where any more begin.
func (d *Driver) Column(tx *store.Tx, column goal.State, from Cursor, limit int) (listed []Summary, more Cursor) {
	for i, id := range columns.Scan(tx, store.Query{Prefix: string(column) + "/", From: string(from), Limit: limit + 1}) {
		if r, _ := records.Peek(tx, id); i < limit {
			listed = append(listed, d.summary(r))
		} else {
			more = r.Listed
		}
	}
	return listed, more
}

// Count returns how many goals a column has, up to a limit.
func Count(tx *store.Tx, column goal.State, limit int) int {
	return columns.Count(tx, store.Query{Prefix: string(column) + "/", Limit: limit})
}

// Newest returns the last goal that was set in a place.
func Newest(tx *store.Tx, where channels.Address) goal.ID {
	id, _ := newest.Peek(tx, where.Conversation())
	return id
}
