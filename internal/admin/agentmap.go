package admin

import (
	"fmt"
	"slices"

	"goalpost/agents"
)

// In pixels: an agent's box, and the room that one takes in its row and in its column.
const boxWidth, boxHeight, rowStep, columnStep = 132, 36, 92, 148

// agentMap draws who may ask whom. Each agent stands one row below the first that may ask it.
type agentMap struct {
	Width, Height int
	Boxes         []box
	// Arrows are SVG paths.
	Arrows []string
}

type box struct {
	employee
	// X and Y are its centre.
	X, Y int
}

func drawMap(all []employee) (m agentMap) {
	rows := rank(all)
	widest := 0
	for _, row := range rows {
		widest = max(widest, len(row))
	}
	m.Width, m.Height = widest*columnStep, len(rows)*rowStep
	at := map[agents.ID]box{}
	for y, row := range rows {
		for x, e := range row {
			at[e.ID] = box{e, (widest - len(row) + 2*x + 1) * columnStep / 2, y*rowStep + boxHeight}
			m.Boxes = append(m.Boxes, at[e.ID])
		}
	}
	for _, from := range m.Boxes {
		for _, id := range from.Team.Connections {
			m.Arrows = append(m.Arrows, arrow(from, at[id]))
		}
	}
	return m
}

// rank leaves out the agents that neither have nor are a connection.
func rank(all []employee) (rows [][]employee) {
	asked, unplaced := map[agents.ID]bool{}, map[agents.ID]employee{}
	for _, e := range all {
		for _, id := range e.Team.Connections {
			asked[id] = true
		}
		unplaced[e.ID] = e
	}
	// Those whom nobody asks come first. What is left after them is circles.
	starts := slices.DeleteFunc(slices.Clone(all), func(e employee) bool { return len(e.Team.Connections) == 0 })
	for _, circles := range []bool{false, true} {
		for _, start := range starts {
			for depth, next := 0, []agents.ID{start.ID}; asked[start.ID] == circles && next != nil; depth++ {
				level := next
				next = nil
				for _, id := range level {
					if e, free := unplaced[id]; free {
						if delete(unplaced, id); depth == len(rows) {
							rows = append(rows, nil)
						}
						rows[depth], next = append(rows[depth], e), append(next, e.Team.Connections...)
					}
				}
			}
		}
	}
	return rows
}

// arrow keeps those that go back clear of those that go forth.
func arrow(from, to box) string {
	const half, bend, aside = boxHeight / 2, rowStep / 3, boxWidth / 4
	x, y, toX, toY, leaves, arrives := from.X, from.Y+half, to.X, to.Y-half, bend, -bend
	switch {
	case to.Y < from.Y:
		x, y, toX, toY, leaves, arrives = x+aside, from.Y-half, toX+aside, to.Y+half, -bend, bend
	case to.Y == from.Y && to.X > from.X:
		x, toX, toY, leaves, arrives = x+aside, toX-aside, y, half, half
	case to.Y == from.Y:
		x, toX, toY, leaves, arrives = x-aside/2, toX+aside/2, y, rowStep/2, rowStep/2
	}
	return fmt.Sprintf("M%d %dC%[1]d %[3]d %d %d %[4]d %[6]d", x, y, y+leaves, toX, toY+arrives, toY)
}
