package linematch

import (
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// maxCache bounds an automaton's states, in bytes. Past it they are made afresh.
	maxCache    = 4 << 20
	pointerSize = 8
	// lineEdge is the character before a line and after it, as package syntax has it.
	lineEdge rune = -1
)

// automaton is a DFA whose states are worked out when the text first leads to them.
type automaton struct {
	ctx       context.Context
	cancelled bool
	program   *syntax.Prog
	edges     []rune
	start     *state
	states    map[string]*state
	size      int
	visited   []bool // by instruction
}

// state is all that matters about the part of a line that has been read.
type state struct {
	// The states that follow. Each is nil until it has been worked out.
	ascii [utf8.RuneSelf]*state
	other []*state // by the number of edges up to the character
	end   *state

	threads  []uint32 // the instructions that matches in progress have reached
	previous rune     // the kind of character before, for \b and ^
}

// matched follows a state in which a match has just ended.
var matched = new(state)

func newAutomaton(ctx context.Context, program *syntax.Prog, edges []rune) automaton {
	a := automaton{ctx: ctx, program: program, edges: edges, visited: make([]bool, len(program.Inst))}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.start, a.states, a.size = &state{previous: lineEdge}, map[string]*state{}, 0
}

// edges divides the characters beyond ASCII into ranges within which program sees no difference.
func edges(program *syntax.Prog) []rune {
	found := map[rune]bool{}
	for _, inst := range program.Inst {
		if len(inst.Rune) == 1 { // a character, perhaps in any case
			for r := inst.Rune[0]; ; {
				found[r], found[r+1] = true, true
				if r = unicode.SimpleFold(r); r == inst.Rune[0] {
					break
				}
			}
			continue
		}
		for bounds := range slices.Chunk(inst.Rune, 2) {
			found[bounds[0]], found[bounds[1]+1] = true, true
		}
	}
	var sorted []rune
	for r := range found {
		if r >= utf8.RuneSelf {
			sorted = append(sorted, r)
		}
	}
	slices.Sort(sorted)
	return sorted
}

// match returns the earliest place in line where a match ends, or -1.
func (a *automaton) match(line []byte) int {
	s := a.start
	for at := 0; ; {
		s, at = s.run(line, at)
		next, r, size := &s.end, lineEdge, 0
		if at < len(line) {
			r, size = utf8.DecodeRune(line[at:])
			next = a.after(s, r)
		}
		if *next == nil {
			if a.cancelled = a.ctx.Err() != nil; a.cancelled {
				return -1
			}
			*next = a.step(s, r)
		}
		if s = *next; s == matched {
			return at
		}
		if size == 0 {
			return -1
		}
		at += size
	}
}

// run follows ASCII for as long as the way is known and leads to no match.
func (s *state) run(line []byte, at int) (*state, int) {
	for stop := matched; at < len(line) && line[at] < utf8.RuneSelf; at++ {
		next := s.ascii[line[at]]
		if next == nil || next == stop {
			break
		}
		s = next
	}
	return s, at
}

// after returns where s keeps the state that r leads to.
func (a *automaton) after(s *state, r rune) **state {
	if r < utf8.RuneSelf {
		return &s.ascii[r]
	}
	if s.other == nil {
		s.other = make([]*state, len(a.edges)+1)
		a.size += pointerSize * len(s.other)
	}
	passed, _ := slices.BinarySearch(a.edges, r+1)
	return &s.other[passed]
}

// step advances each thread of s, and a new one, over r.
func (a *automaton) step(s *state, r rune) *state {
	clear(a.visited)
	holds := syntax.EmptyOpContext(s.previous, r)
	var threads []uint32
	for todo := append([]uint32{uint32(a.program.Start)}, s.threads...); len(todo) > 0; {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; a.visited[pc] {
			continue
		}
		a.visited[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				todo = append(todo, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(r) {
				threads = append(threads, inst.Out)
			}
		case syntax.InstFail:
		}
	}
	slices.Sort(threads)
	if syntax.IsWordChar(r) {
		return a.intern(slices.Compact(threads), 'a')
	}
	return a.intern(slices.Compact(threads), ' ')
}

func (a *automaton) intern(threads []uint32, previous rune) *state {
	key := []byte{byte(previous)}
	for _, pc := range threads {
		key = binary.LittleEndian.AppendUint32(key, pc)
	}
	if known := a.states[string(key)]; known != nil {
		return known
	}
	if a.size > maxCache {
		a.reset()
	}
	s := &state{threads: threads, previous: previous}
	a.states[string(key)] = s
	a.size += pointerSize*len(s.ascii) + 2*len(key)
	return s
}
